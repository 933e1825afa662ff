import { type Asked, PERMITS, type Responders } from "@planmesh/bus";
import { InputError, NotFoundError, type ReplyOf, ROUTES, type RouteName, TransientError } from "@planmesh/contracts";
import type { Redis } from "ioredis";
import { accept, answer, approve, cancelRun, once, resume } from "../rules/commands.ts";
import type { Rule } from "../rules/decide.ts";
import { reportOf } from "../rules/ending.ts";
import { lookUp } from "../rules/look-ups.ts";
import { queueOf } from "../rules/project.ts";
import { currentTask } from "../rules/schedule.ts";
import { eventsAfter } from "./events.ts";
import type { RunFiles } from "./files/run-files.ts";
import type { Parts } from "./inbox.ts";
import { shareLessons } from "./lessons.ts";
import { mayActOn } from "./roles.ts";

const LISTED_HASHES = 10_000;
const LISTED_LETTERS = 200;
const LISTED_CHARACTERS = 300;

/**
 * A request that waited for Redis would take effect long after its sender was told that it failed.
 * Permits do wait, since their workers do, and the queues' depths are not in Redis.
 */
export function requireRedis(problem: string | undefined, name: RouteName): void {
  if (problem && name !== "queues" && !ROUTES[name].subject.startsWith(PERMITS)) throw new TransientError(problem);
}

export function createResponders(
  { runs, submissions, projects, letters }: Parts,
  { redis, files }: { redis: Redis; files: RunFiles },
  queues: () => Promise<ReplyOf<"queues">>,
): Responders {
  async function command({ run, id }: Asked, rule: Rule<void>): Promise<{ run: string }> {
    await runs.apply(run, id, (draft) => once(draft, () => rule(draft)));
    return told(run);
  }

  /** Whoever asks next finds the change's project up to date. */
  async function told(run: string): Promise<{ run: string }> {
    await projects.exchange(run);
    return { run };
  }

  return {
    async submit(submission, { id }) {
      const run = await submissions.submit(submission, id);
      return submission.project ? told(run) : { run };
    },
    async push(request, { run, id }) {
      await projects.push(run, request, id);
      return { run };
    },
    answer: ({ answers, round }, asked) => command(asked, (draft) => answer(draft, answers, round)),
    approve: (_request, asked) => command(asked, approve),
    accept: ({ note }, asked) => command(asked, (draft) => accept(draft, note)),
    cancel: (_request, asked) => command(asked, cancelRun),
    async change({ text, component, ...options }, { run, id }) {
      return { run: await submissions.continueFrom(run, options, { change: { text, component } }, id) };
    },
    async regen({ component, note, ...options }, { run, id }) {
      return { run: await submissions.continueFrom(run, options, { regen: { component, note } }, id) };
    },
    async resume(request, { run, id }) {
      await runs.activate(run, id, (draft) => once(draft, () => resume(draft, request, submissions.budget)), {
        create: false,
      });
      return told(run);
    },
    async replay({ letter }, { run, id }) {
      await letters.settle("replay", { run, letter }, id);
      return { run };
    },
    replayLetters: async (choice, { id }) => ({ letters: await letters.settle("replay", choice, id) }),
    dropLetters: async (choice, { id }) => ({ letters: await letters.settle("drop", choice, id) }),

    runs: async ({ offset, limit }) => ({ runs: await runs.list(offset, limit) }),
    status: ({ run }) => runs.summary(run),
    async events({ run, after }) {
      await runs.summary(run);
      return eventsAfter(redis, run, after);
    },
    report: ({ run }, { id }) =>
      runs.apply(run, id, (draft) => {
        if (!draft.find("plan")) throw new InputError(`Run ${run} has no plan yet, so there is nothing to report.`);
        return reportOf(draft);
      }),
    async files({ run }) {
      const { result } = await runs.summary(run);
      return { files: result ? await files.manifest(run, result.files) : {} };
    },
    queue: ({ run }, { id }) => runs.apply(run, id, queueOf),
    async letters(choice) {
      const found = await letters.list(choice);
      if (choice.letter) return { letters: found };
      return {
        letters: found
          .slice(0, LISTED_LETTERS)
          .map((letter) => ({ ...letter, message: letter.message.slice(0, LISTED_CHARACTERS) })),
      };
    },
    queues,

    getChunks: async ({ run, wanted }) => ({ chunks: await files.getChunks(run, wanted) }),
    async putChunks({ run, chunks, snapshot }) {
      await files.putChunks(run, chunks);
      return snapshot ? { run, missing: (await files.claim(run, snapshot)).slice(0, LISTED_HASHES) } : { run };
    },

    acquirePermit: (request, { id, role }) => projects.acquirePermit(request, role, id),
    lessons: async ({ model, learned }) => ({ lessons: await shareLessons(redis, model, learned) }),
    lookUp: (request, { id, role }) =>
      runs.apply(request.run, id, (draft) =>
        mayActOn(draft, role, request) ? lookUp(draft, request) : { answer: "withdrawn" as const },
      ),
    checkTask: async (task, { id }) => ({
      wanted: await runs
        .apply(task.run, id, (draft) => currentTask(draft, task) !== undefined)
        .catch((error: unknown) => (error instanceof NotFoundError ? false : Promise.reject(error))),
    }),
    renewPermit: async ({ run, permit }, { id }) => ({ wanted: await projects.renewPermit(run, permit, id) }),
    async settlePermit(settlement, { id }) {
      await projects.settlePermit(settlement, id);
      return { run: settlement.run };
    },
  };
}

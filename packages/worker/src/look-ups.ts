import { setTimeout as delay } from "node:timers/promises";
import { type TaskContext, TaskWithdrawn } from "@planmesh/bus";
import { NotFoundError, RunnerLookUp } from "@planmesh/contracts";
import { findLookUps, type LookUp, type LookUps, shorten } from "@planmesh/model";
import type { Briefing } from "@planmesh/prompts";
import { read } from "./read.ts";
import { search } from "./search.ts";

const LONGEST_POLL_MS = 500;
const OUTPUT_BYTES = 8_000;
/** How much of a look-up the events keep. */
const NOTED_BYTES = 600;

/** What a role may do besides what every role may. */
export interface Rights {
  mayRun?: boolean;
  /** Finds look-ups that are written in another form than tags. */
  otherLookUps?(reply: string): LookUp[];
}

/** A task's look-ups. Files come from its briefing's tree alone, and whatever must run goes to the runner. */
export function lookUpsFor(context: TaskContext, briefing: Briefing, { mayRun, otherLookUps }: Rights): LookUps {
  async function answer({ verb, argument }: LookUp, key: string): Promise<string> {
    switch (verb) {
      case "read":
        return read(briefing, argument);
      case "search":
        return search(briefing.tree, argument);
      case "words":
        return briefing.words.read(argument);
      case "contract":
        return briefing.contract?.(argument) ?? "There is no such component for this task to see.";
      case "docs":
        return askRunner(context, key, { verb, about: argument });
      default:
        return mayRun ? askRunner(context, key, { verb: "run", command: argument }) : "This task can run nothing.";
    }
  }
  return {
    find(reply) {
      const tagged = findLookUps(reply);
      return tagged.length > 0 ? tagged : (otherLookUps?.(reply) ?? []);
    },
    async serve(lookUp, key) {
      const found = await answer(lookUp, key);
      const noted = (text: string): string => shorten(text, NOTED_BYTES, "\n[…]\n");
      context.onLookedUp({ verb: lookUp.verb, argument: noted(lookUp.argument), found: noted(found) });
      return found;
    },
  };
}

/** The orchestrator keeps the output under `key`, so a redelivered task runs nothing twice. */
export async function askRunner({ task, bus, signal }: TaskContext, key: string, asked: RunnerLookUp): Promise<string> {
  const request = RunnerLookUp.safeParse(asked).data;
  if (!request) return "That is empty, or too long.";
  const { run, attempt } = task;
  for (let pollMs = 20; ; pollMs = Math.min(pollMs * 2, LONGEST_POLL_MS)) {
    const reply = await bus
      .request("lookUp", { run, task: task.task, attempt, key, request }, { run, signal, retryForMs: 60_000 })
      .catch((error: unknown) => {
        throw error instanceof NotFoundError ? new TaskWithdrawn() : error;
      });
    if (reply.answer === "withdrawn") throw new TaskWithdrawn();
    if (reply.answer === "stored") {
      return shorten(new TextDecoder().decode(await bus.files.read(run, reply.output)), OUTPUT_BYTES, "\n[…]\n");
    }
    await delay(pollMs, undefined, { signal });
  }
}

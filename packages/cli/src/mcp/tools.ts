import { setTimeout as delay } from "node:timers/promises";
import { changeEach } from "@planmesh/app/backlog";
import { checkedItems } from "@planmesh/app/backlog-items";
import { build, revise } from "@planmesh/app/build";
import { check } from "@planmesh/app/check";
import { diff, undo } from "@planmesh/app/commits";
import { answer, approve, cancel, resume } from "@planmesh/app/decide";
import { graphOf, statusOf } from "@planmesh/app/look";
import { InputError, LIMITS, RequestText, RunId, RunLimits } from "@planmesh/contracts";
import { z } from "zod";
import type { Context } from "../context.ts";
import { describeView, type Jobs, type Transcript } from "./jobs.ts";

const LONGEST_WAIT_SECONDS = 600;

/** One call of a tool. Its context has the tool's arguments as options. */
export interface Call {
  context: Context & { output: Transcript };
  jobs: Jobs;
  /** Aborts when the client gives up on this call. */
  signal: AbortSignal;
  progress(line: string): void;
}

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  description: string;
  input: Shape;
  onlyLooks?: boolean;
  use(input: z.output<z.ZodObject<Shape>>, call: Call): Promise<object>;
}

const tool = <Shape extends z.ZodRawShape>(definition: Tool<Shape>): Tool => definition as unknown as Tool;

const AT_ONCE = "Answers at once with the run. Follow it with status.";
const run = RunId.optional().describe("By default, the folder's last run.");
const running = {
  yes: z.boolean().optional().describe("Ask nothing: record assumptions, and approve the plan."),
  ...RunLimits.pick({ maxTokens: true, maxCost: true }).shape,
};
const commands = {
  install: z.string().optional().describe("A command, in place of the one that is found."),
  test: z.string().optional().describe("A command, in place of the one that is found."),
  check: z.array(z.string()).optional().describe("Lint and type commands, in place of those that are found."),
};

async function status(
  { run: named, wait }: { run?: string; wait: number },
  { context, jobs, signal, progress }: Call,
): Promise<object> {
  const job = jobs.find(context.folder, named);
  if (!job) {
    const { view, ...found } = await statusOf(context, named);
    return { ...(view && describeView(view)), ...found };
  }
  const over = new AbortController();
  job.on("progress", progress);
  const timeUp = delay(wait * 1_000, undefined, { signal: AbortSignal.any([signal, over.signal]) }).catch(() => {});
  await Promise.race([job.ended, timeUp]);
  over.abort();
  job.off("progress", progress);
  return job.report();
}

export const TOOLS: Record<string, Tool> = {
  change: tool({
    description: `Makes a feature or a fix in a git repository, proves it with new and old tests, and commits it. Without yes, it pauses for answers and for approval of its plan. ${AT_ONCE}`,
    input: {
      text: RequestText.optional().describe("The request, in plain words."),
      items: z
        .array(z.string())
        .max(LIMITS.queuedChanges)
        .optional()
        .describe("In place of text: several requests, made at once, with a commit for each."),
      branch: z.string().optional().describe("Commit there, and leave the working tree alone."),
      dryRun: z.boolean().optional().describe("Stop at the plan."),
      ...running,
      ...commands,
    },
    use({ text, items }, { context, jobs }) {
      if (text !== undefined && !items) return jobs.start(context, (it) => revise(it, { change: { text } }));
      if (text !== undefined || !items) throw new InputError('Give "text" or "items", and not both.');
      const texts = checkedItems(
        items.map((item, place) => [`Item ${place + 1}`, item]),
        '"items"',
      );
      return jobs.start(context, (it) => changeEach(it, texts));
    },
  }),
  build: tool({
    description: `Builds a new project from a requirement. Without text, continues it or rebuilds what is stale. ${AT_ONCE}`,
    input: {
      text: RequestText.optional().describe("The requirement, in plain words."),
      target: z.string().optional().describe("The language."),
      ...running,
    },
    use: ({ text }, { context, jobs }) => jobs.start(context, (it) => build(it, text)),
  }),
  status: tool({
    description: "Where a run stands: its questions, its plan, or its commit and the evidence for it.",
    input: {
      run,
      wait: z.number().min(0).max(LONGEST_WAIT_SECONDS).default(0).describe("Seconds to wait for it to pause or end."),
    },
    onlyLooks: true,
    use: status,
  }),
  answer: tool({
    description: `Answers a paused run's questions, in order. An empty answer takes the suggestion. ${AT_ONCE}`,
    input: { answers: z.array(z.string()).default([]), run, ...running },
    use: ({ answers }, { context, jobs }) =>
      jobs.start(context, (it) => answer(it, answers.length > 0 ? answers : [""])),
  }),
  approve: tool({
    description: `Approves the plan of a paused change. ${AT_ONCE}`,
    input: { run, ...running },
    use: (_input, { context, jobs }) => jobs.start(context, approve),
  }),
  resume: tool({
    description: `Continues a run that was interrupted, has failed, or has spent its budget. ${AT_ONCE}`,
    input: { run, ...running },
    use: (_input, { context, jobs }) => jobs.start(context, resume),
  }),
  cancel: tool({
    description: "Stops a run for good.",
    input: { run },
    async use(input, { context, jobs }) {
      const cancelled = await cancel(context, input.run);
      const job = jobs.find(context.folder, cancelled.run);
      await job?.ended;
      if (job) jobs.forget(job);
      return cancelled;
    },
  }),
  diff: tool({
    description: "The commit of a run, as a patch.",
    input: { run },
    onlyLooks: true,
    use: (input, { context }) => diff(context, input.run),
  }),
  undo: tool({
    description: "Commits the reverse of a run's changes.",
    input: { run },
    use: (input, { context }) => undo(context, input.run),
  }),
  graph: tool({
    description: "A repository's modules and their imports, or a built project's components. No model is asked.",
    input: {},
    onlyLooks: true,
    use: async (_input, { context }) => (await graphOf(context)).graph,
  }),
  check: tool({
    description: "Runs the tests and checks in a sandbox, and gives what fails. No model is asked.",
    input: commands,
    onlyLooks: true,
    use: (_input, { context, signal }) => check({ ...context, signal: AbortSignal.any([signal, context.signal]) }),
  }),
};

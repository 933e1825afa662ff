import { z } from "zod";
import { Commands, Overlay } from "./changes.ts";
import { Hash, RunId } from "./names.ts";
import { Pause, RunLimits, Submission } from "./runs.ts";
import { Spending } from "./usage.ts";

/** `waiting` is for another change. `queued` is for the merge queue, and `merging` is being tested there. */
export const ChangeState = z.enum([
  "waiting",
  "planning",
  "working",
  "paused",
  "queued",
  "merging",
  "landed",
  "failed",
  "cancelled",
]);
export type ChangeState = z.infer<typeof ChangeState>;

/** One change to a project, as its queue has it. */
export const QueueEntry = z.object({
  run: RunId,
  /** Counts the project's changes, from 1. */
  number: z.number().int().positive(),
  title: z.string(),
  state: ChangeState,
  /** What it waits for, why it failed, or the subject of its commit. */
  detail: z.string(),
  pause: Pause.shape.reason.optional(),
  /** How often the queue has sent it back. */
  returns: z.number().int().nonnegative(),
  /** Once landed: what was asked for and not done, or could not be checked. */
  unmet: z.array(z.string()),
  /** As of its last move. */
  spending: Spending,
});
export type QueueEntry = z.infer<typeof QueueEntry>;

/** A change that has landed: the files that it revised, as they were and as they became. */
export const Landing = z.object({
  run: RunId,
  /** Counts the project's landings, from 1. */
  number: z.number().int().positive(),
  time: z.iso.datetime(),
  message: z.string(),
  before: Overlay,
  after: Overlay,
});
export type Landing = z.infer<typeof Landing>;

export const Push = z.strictObject({
  ...RunLimits.shape,
  files: Hash.describe("The new head: a manifest stored, with its files, under the project's name."),
  commands: Commands.optional().describe("In place of the commands that are found."),
  history: Submission.shape.history,
  name: Submission.shape.name,
  pulled: z.number().int().nonnegative().default(0).describe("The number of the last landing that these files have."),
  force: z.boolean().optional().describe("Drop the landings after `pulled`."),
});
export type Push = z.infer<typeof Push>;

export const ProjectQueue = z.object({
  /** The stored manifest of the head. */
  head: Hash,
  /** Oldest first: all unfinished changes, and the latest of the others. */
  changes: z.array(QueueEntry),
  /** Since the last push, oldest first. */
  landings: z.array(Landing),
});
export type ProjectQueue = z.infer<typeof ProjectQueue>;

/** Whether it moves on with no help from a person or another change. */
export function isUnderWay({ state }: Pick<QueueEntry, "state">): boolean {
  return ["planning", "working", "queued", "merging"].includes(state);
}

export function isFinished({ state }: Pick<QueueEntry, "state">): boolean {
  return state === "landed" || state === "failed" || state === "cancelled";
}

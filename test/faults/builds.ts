import { setTimeout as delay } from "node:timers/promises";
import type { Bus } from "@planmesh/bus";
import { type Client, isRest, type RunEvent, SUBJECTS, type Submission, TransientError } from "@planmesh/client";
import { REQUEST, tallyProject } from "../support/projects.ts";
import type { Call, ScriptedReply } from "../support/scripted-model.ts";

/** Between them these need every role. */
export const SHAPES = [
  { project: tallyProject({ size: 2 }), planned: true, repaired: false },
  { project: tallyProject({ size: 1 }), planned: false, repaired: false },
  { project: tallyProject({ size: 1 }), planned: true, repaired: false },
  { project: tallyProject({ size: 1 }), planned: false, repaired: true },
];

const SILENCE_LIMIT_MS = 300_000;

/** A run's name ends in its number, which chooses its shape. */
export const shapeOf = (run: string): number => Number(/\d+$/.exec(run)?.[0]) % SHAPES.length;

/** A function of the prompt alone, so that asking twice gives the same files. */
export function replyTo(call: Call): ScriptedReply | Promise<ScriptedReply> {
  const { project, repaired } = SHAPES[shapeOf(call.run)];
  const isFirstTry = call.task === "code" && !call.prompt.includes("gives the wrong number");
  return repaired && isFirstTry ? project.code(call, { number: 99 }) : project.reply(call);
}

export async function persist<Value>(ask: () => Promise<Value>): Promise<Value> {
  const deadline = Date.now() + SILENCE_LIMIT_MS;
  for (;;) {
    try {
      return await ask();
    } catch (error) {
      if (!(error instanceof TransientError) || Date.now() > deadline) throw error;
    }
  }
}

/** A bare publish is safe only once the run has started, so it is repeated until then. */
async function publish(client: Client, bus: Bus, submission: Submission & { run: string }): Promise<void> {
  bus.connection.publish(SUBJECTS.submitted, JSON.stringify(submission));
  await delay(500);
  await client.query("status", { run: submission.run }).catch(() => {
    throw new TransientError(`${submission.run} has not started`);
  });
}

/** Builds one project, by request or by a bare publish, and gives what a subscriber saw and the files' hashes. */
export async function build(client: Client, run: string, bare?: Bus) {
  const { project, planned } = SHAPES[shapeOf(run)];
  const submission = { run, yes: true, ...(planned ? { text: REQUEST } : { graph: project.yaml }) };
  await persist<unknown>(() => (bare ? publish(client, bare, submission) : client.submit(submission)));

  const events: RunEvent[] = [];
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), SILENCE_LIMIT_MS);
  for await (const event of client.follow(run, { signal: silence.signal })) {
    timer.refresh();
    events.push(event);
    if (isRest(event)) break;
  }
  clearTimeout(timer);
  const last = events.at(-1);
  if (last?.type !== "planmesh.run.succeeded") throw new Error(`it got no further than ${JSON.stringify(last)}`);
  // Reading checks each file against its hash.
  await persist(() => client.result(run));
  return { events, files: (await persist(() => client.query("files", { run }))).files };
}

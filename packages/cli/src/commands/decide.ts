import type { Client } from "@planmesh/client";
import { InputError } from "@planmesh/contracts";
import { Journal } from "@planmesh/repository";
import { findOwner } from "@planmesh/servers";
import { canAsk } from "../building/ask.ts";
import { drive, limitsOf } from "../building/drive.ts";
import { type Context, commandLine } from "../context.ts";
import { EXIT } from "../exit.ts";
import { withSystem } from "../system/system.ts";

/** Sends a decision. If the run is this folder's, and no other command is following it, this one does so to its end. */
async function decide(context: Context, send: (client: Client, run: string) => Promise<unknown>): Promise<number> {
  const journal = new Journal(context.folder);
  const last = journal.last();
  const run = context.flags.run ?? (last?.closed ? undefined : last?.run);
  if (!run) throw new InputError("No run here waits for you. Name a project with -C, or a run with --run.");
  const owner = await findOwner(journal.folder);
  if (run === last?.run && (!owner || owner.command === "up"))
    return drive(context, { continued: last, needsModel: false, decide: send });
  await withSystem(context, "joining", ({ client }) => send(client, run));
  context.output.say(`Run ${run} goes on. Follow it with: ${commandLine(context, `watch ${run}`)}`);
  return EXIT.done;
}

export function answer(context: Context, answers: string[]): Promise<number> {
  const given = answers.length > 0 || context.flags.yes;
  if (!given && !canAsk()) {
    throw new InputError(
      `Give one answer for each question, or --yes for the suggestions. See them with: ${commandLine(context, "status")}`,
    );
  }
  return decide(context, async (client, run) => given && client.command(run, "answer", { answers }));
}

export function approve(context: Context): Promise<number> {
  return decide(context, (client, run) => client.command(run, "approve", {}));
}

export function resume(context: Context): Promise<number> {
  const { yes, model } = context.flags;
  const request = { ...limitsOf(context), yes, model: context.environment.NATS_URL ? model : undefined };
  return decide(context, (client, run) => client.command(run, "resume", request));
}

export async function cancel(context: Context, [named]: string[]): Promise<number> {
  const journal = new Journal(context.folder);
  const last = journal.last();
  const run = named ?? (last?.closed ? undefined : last?.run);
  if (!run) throw new InputError("No run here is unfinished. Name a project with -C, or a run.");
  await withSystem(context, "joining", async ({ client, isOwn }) => {
    const undelivered =
      run === last?.run && !last.closed && (await client.query("status", { run })).status === "succeeded";
    if (!undelivered) await client.command(run, "cancel", {});
    if (run !== last?.run) return;
    await journal.remember({ ...last, closed: true });
    // A command that is following the run records its end, and then stops the servers.
    if (!isOwn && !context.environment.NATS_URL && (await findOwner(journal.folder))?.command !== "up") return;
    const record = journal.recorder(run);
    for await (const event of client.followToRest(run)) record(event);
  });
  context.output.answer({ run }, () => [`Run ${run} is cancelled.`]);
  return EXIT.done;
}

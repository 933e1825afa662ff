import * as app from "@planmesh/app/decide";
import type { Context } from "../context.ts";
import { showOutcome } from "../display/outcome.ts";

export async function decide(context: Context, answers: string[]): Promise<number> {
  const send = context.command === "answer" ? app.answer : context.command === "approve" ? app.approve : app.resume;
  return showOutcome(context, await send(context, answers));
}

export async function cancel(context: Context, [named]: string[]): Promise<void> {
  const { run } = await app.cancel(context, named);
  context.output.answer({ run }, () => [`Run ${run} is cancelled.`]);
}

export async function accept(context: Context, [named]: string[]): Promise<void> {
  const { run, tag } = await app.accept(context, named);
  const line = tag ? `Accepted, as the git tag ${tag}.` : `Run ${run} is accepted.`;
  context.output.answer({ accepted: true, run, tag }, () => [line]);
}

import * as app from "@planmesh/app/build";
import { requestText } from "@planmesh/app/user-files";
import { InputError } from "@planmesh/contracts";
import type { Context } from "../context.ts";
import { showOutcome } from "../display/outcome.ts";

async function requiredText(context: Context, words: string[]): Promise<string> {
  const [text, verb] = [await requestText(context, words), context.command];
  if (text === undefined)
    throw new InputError(`Say what to ${verb}: planmesh ${verb} "what you want", or --file PATH.`);
  return text;
}

export async function build(context: Context, words: string[]): Promise<number> {
  const text = await (context.command === "plan" ? requiredText : requestText)(context, words);
  return showOutcome(context, await app.build(context, text));
}

export async function change(context: Context, words: string[]): Promise<number> {
  const { each } = context.options;
  if (each !== undefined) {
    if (words.length > 0) throw new InputError("Give the text or --each, not both.");
    const [{ changeEach }, { readBacklog }] = await Promise.all([
      import("@planmesh/app/backlog"),
      import("@planmesh/app/backlog-items"),
    ]);
    return showOutcome(context, await changeEach(context, await readBacklog(each)));
  }
  const change = { text: await requiredText(context, words), component: context.options.component };
  return showOutcome(context, await app.revise(context, { change }));
}

export async function regen(context: Context, [component = ""]: string[]): Promise<number> {
  return showOutcome(context, await app.revise(context, { regen: { component, note: context.options.note } }));
}

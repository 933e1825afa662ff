import { BadReply } from "../asking.ts";

/** Ends a model's reasoning. Some chat templates hold the opening tag, so a reply may have only this one. */
export const REASONING_END = /<\/(?:think|thinking|reasoning)>/;

/** Drops reasoning that the reply itself opens. The same tags further on may be content. */
export function dropOpenedReasoning(text: string): string {
  const tag = /^\s*<(think|thinking|reasoning)>/.exec(text)?.[1];
  if (!tag) return text;
  const end = text.indexOf(`</${tag}>`);
  if (end < 0) throw new BadReply(`The reply never closes its <${tag}>. Think briefly, then give the answer.`);
  return text.slice(end + `</${tag}>`.length);
}

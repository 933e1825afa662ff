import { confirm, isCancel, text } from "@clack/prompts";
import type { Decision } from "@planmesh/app/request";
import type { RunView } from "@planmesh/client/view";
import { type Output, printable } from "./output.ts";
import { proposalLines } from "./summary.ts";

/** Puts a run's questions, or its plan, to the person at the terminal. */
export async function askPerson(output: Output, view: RunView, signal: AbortSignal): Promise<Decision | undefined> {
  const terminal = { output: process.stderr, signal };
  if (view.proposal) {
    output.note(...proposalLines(view.proposal), "");
    const approved = await confirm({ ...terminal, message: "Make this change?" });
    return isCancel(approved) ? undefined : { approved };
  }
  const answers: string[] = [];
  for (const { question, suggestion } of view.questions) {
    const placeholder = printable(suggestion);
    const given = await text({ ...terminal, message: printable(question), placeholder, defaultValue: placeholder });
    if (isCancel(given)) return undefined;
    answers.push(given);
  }
  return { answers };
}

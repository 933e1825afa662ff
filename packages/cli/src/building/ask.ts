import { confirm, isCancel, text } from "@clack/prompts";
import type { Client, RunView } from "@planmesh/client";
import type { Context } from "../context.ts";
import { printable } from "../display/output.ts";
import { proposalLines } from "../display/summary.ts";

export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Puts a run's questions, or its plan, to the person at the terminal. False if they broke off. */
export async function askPerson(
  { output, signal: interrupted }: Context,
  client: Client,
  view: RunView,
): Promise<boolean> {
  const { run, proposal, questions } = view;
  // Somebody may decide elsewhere first, such as in the dashboard.
  const over = new AbortController();
  const signal = AbortSignal.any([interrupted, over.signal]);
  const watching = (async (): Promise<void> => {
    for await (const event of client.follow(run, { after: view.sequence, signal })) {
      if (event.type === "planmesh.run.resumed" || event.type === "planmesh.run.cancelled") over.abort();
    }
  })();
  const terminal = { output: process.stderr, signal };
  try {
    if (proposal) {
      output.tell(...proposalLines(proposal), "");
      const approved = await confirm({ ...terminal, message: "Make this change?" });
      if (isCancel(approved)) return over.signal.aborted;
      await client.command(run, approved ? "approve" : "cancel", {});
      return true;
    }
    const answers: string[] = [];
    for (const { question, suggestion } of questions) {
      const suggested = printable(suggestion);
      const given = await text({
        ...terminal,
        message: printable(question),
        placeholder: suggested,
        defaultValue: suggested,
      });
      if (isCancel(given)) return over.signal.aborted;
      answers.push(given);
    }
    await client.command(run, "answer", { answers });
    return true;
  } finally {
    over.abort();
    await watching;
  }
}

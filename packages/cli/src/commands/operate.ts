import * as app from "@planmesh/app/named-runs";
import { continuingCommand } from "@planmesh/app/project";
import * as projects from "@planmesh/app/projects";
import { InputError } from "@planmesh/contracts";
import { withSystem } from "@planmesh/host/system";
import { type Context, commandLine } from "../context.ts";
import { exitOf, exitOfResult } from "../display/outcome.ts";
import { pulledLines } from "../display/queue.ts";
import { blockedLines, costLine, stoppedLines } from "../display/summary.ts";
import { counted, describeSpending, firstLine, indented } from "../display/words.ts";
import { EXIT } from "../exit.ts";

export async function runs(context: Context): Promise<void> {
  const listed = await withSystem(context, "joining", ({ client }) => client.query("runs", { limit: 200 }));
  const width = Math.max(0, ...listed.runs.map(({ run }) => run.length));
  const lines = listed.runs.map(({ run, kind, status, pause, components, spending, title }) => {
    const state = pause?.reason ?? (kind === "plan" && status === "succeeded" ? "planned" : status);
    const columns = [run.padEnd(width), state.padEnd(13), `${components.accepted}/${components.total}`.padStart(7)];
    return `${columns.join("  ")}  ${title.slice(0, 40).padEnd(40)}  ${describeSpending(spending)}`;
  });
  context.output.answer(listed, () => (lines.length > 0 ? lines : ["There are no runs."]));
}

export async function watch(context: Context, [named]: string[]): Promise<number> {
  const view = await app.watch(context, named);
  const succeeded = `Run ${view.run} succeeded: ${costLine(view)}. Get it with: ${commandLine(context, `pull ${view.run}`)}`;
  context.output.print(...(view.status === "succeeded" ? ["", succeeded] : stoppedLines(context, view)));
  return exitOf(view);
}

export async function push(context: Context, [name = ""]: string[]): Promise<void> {
  const pushed = await projects.push(context, name);
  context.output.answer(pushed, () => [
    `${name} has this repository's ${counted(pushed.files, "file")} as its head. A submission with "project": "${name}" changes it.`,
    `Get the commits with: ${commandLine(context, `pull ${name}`)}`,
  ]);
}

export async function pull(context: Context, [run = ""]: string[]): Promise<number> {
  const pulled = await app.pull(context, run);
  if ("queue" in pulled) {
    const { queue, notes, ...made } = pulled;
    context.output.answer({ project: run, ...made, notes }, () => [...pulledLines(run, made, queue.changes), ...notes]);
    return made.commits.at(-1)?.branch ? EXIT.waiting : EXIT.done;
  }
  const { folder, result, succeeded, delivered } = pulled;
  const written = `${result.name} is in ${folder}, ${result.verified ? "verified" : "not verified"}.`;
  context.output.answer({ run, folder, verified: result.verified, ...delivered }, () =>
    delivered.branch ? blockedLines(delivered, []) : [written],
  );
  if (!succeeded) return EXIT.failed;
  return delivered.branch ? EXIT.waiting : exitOfResult(result);
}

const ACTIONS = ["list", "show", "replay", "drop"] as const;

export function dlq(context: Context, [word, letter]: string[]): Promise<void> {
  const { output } = context;
  const { run, all } = context.options;
  const action = ACTIONS.find((known) => known === word);
  if (!action) throw new InputError(`dlq can ${ACTIONS.join(", ")}; not "${word}".`);
  if (action === "show" && !letter) throw new InputError("Name the letter to show. List them with: planmesh dlq list");
  if (action === "drop" && !letter && !run && !all)
    throw new InputError("Name a letter to drop, or give --run RUN or --all.");
  return withSystem(context, "joining", async ({ client, isOwn }) => {
    if (action === "replay" || action === "drop") {
      const letters = await client.settleLetters(action, { letter, run, all: !letter && !run });
      const next =
        isOwn && letters.length > 0 ? [`Continue with: ${commandLine(context, continuingCommand(context))}`] : [];
      const done = `${action === "replay" ? "Replayed" : "Dropped"} ${counted(letters.length, "dead letter")}.`;
      return output.answer({ letters }, () => [done, ...next]);
    }
    const { letters } = await client.query("letters", { letter, run });
    const [first] = letters;
    const lines = letters.map(({ id, subject, error }) => `${id}  ${subject}  ${firstLine(error)}`);
    if (!letter || !first) return output.answer({ letters }, () => (first ? lines : ["There are no dead letters."]));
    const origin = `${first.subject}, at ${first.time}, on delivery ${first.deliveries}`;
    output.answer(first, () => [[["bold", first.id]], origin, "", first.error, "", indented(first.message)]);
  });
}

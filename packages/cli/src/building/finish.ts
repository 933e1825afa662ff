import type { Client, RunView } from "@planmesh/client";
import { GRAPH_FILE, LOCK_FILE, type Manifest, type RunResult } from "@planmesh/contracts";
import { type Delivered, deliver, type Journal, type LastRun } from "@planmesh/repository";
import { type Context, commandLine, shownFolder } from "../context.ts";
import type { Line } from "../display/output.ts";
import { costLine, listing, restLines, verifiedLines } from "../display/summary.ts";
import { counted } from "../display/words.ts";
import { EXIT } from "../exit.ts";
import { mergeCommand } from "../standing.ts";
import { exitOf } from "./follow.ts";

export async function deliverResult(
  context: Context,
  client: Client,
  run: string,
  result: RunResult,
  base: Manifest,
): Promise<Delivered> {
  return deliver({
    folder: context.folder,
    base,
    readFound: (hash) => client.file(run, hash),
    result: await client.result(run),
    message: result.commitMessage,
    branch: `planmesh/${run}`,
    // A first build keeps what it has. A later one that fails leaves the last tree in place.
    branchOnly: !result.verified && base[LOCK_FILE] !== undefined,
  });
}

export function blockedLines(delivered: Delivered, next: string[]): Line[] {
  const { branch, obstacles } = delivered;
  return [
    ...listing(`The result is on the branch ${branch}, and your files are untouched, because`, obstacles),
    ...listing("Next", [...next, mergeCommand(delivered)]),
  ];
}

async function successLines(
  context: Context,
  client: Client,
  view: RunView,
  { commit, uncommitted }: Delivered,
): Promise<Line[]> {
  const { name, testsPassed } = view.result as RunResult;
  const components = counted(view.components.size, "component");
  if (view.kind === "plan") {
    const path = [shownFolder(context), GRAPH_FILE].filter(Boolean).join("/");
    const next = [
      `${commandLine(context, "graph")}`,
      `${commandLine(context, "build")}   # when you have read and edited ${path}`,
    ];
    return [
      "",
      [["green", `✓ Planned ${name}:`], ` ${components}, in ${path}. ${costLine(view)}.`],
      ...listing("Next", next),
    ];
  }
  const committed = commit ? ` Commit ${commit.slice(0, 7)}.` : "";
  return [
    "",
    [
      ["green", `✓ ${name} is built and verified:`],
      ` ${components}, ${counted(testsPassed, "test")} passing.${committed}`,
    ],
    `${costLine(view)}.`,
    ...verifiedLines(context, await client.query("report", { run: view.run })),
    ...listing("Part of this build, and still yours to commit", uncommitted),
  ];
}

/** Writes what a resting run has produced, says where things stand, and gives the exit status. */
export async function finish(
  context: Context,
  client: Client,
  view: RunView,
  journal: Journal,
  last: LastRun,
): Promise<number> {
  const { output } = context;
  const { run, status, result } = view;
  const again = commandLine(context, "build");
  if (status === "running") {
    output.say("", `Interrupted. Nothing that was finished is lost. Continue with: ${again}`);
    return exitOf(view);
  }
  const delivered = result && (await deliverResult(context, client, run, result, last.base));
  const isInTree = delivered !== undefined && !delivered.branch;
  if (isInTree || status === "cancelled" || view.failure?.cause === "input")
    await journal.remember({ ...last, closed: true });

  if (status === "succeeded" && delivered) {
    if (!isInTree) await journal.remember({ ...last, branch: delivered.branch });
    const rebuild = `${again}   # writes it here, once your edits are committed and if you have made no more; or:`;
    const next = delivered.overtaken ? [] : [rebuild];
    output.say(...(isInTree ? await successLines(context, client, view, delivered) : blockedLines(delivered, next)));
    return isInTree ? EXIT.done : EXIT.waiting;
  }
  output.say(...restLines(context, view), ...listing("Warnings", view.warnings));
  if (status === "failed") {
    const kept = isInTree
      ? "What was built is kept in the project."
      : `Your files are as they were; what was built is on the branch ${delivered?.branch}.`;
    const failed = [...view.components.values()].find(({ state }) => state === "failed");
    const next = [...(failed ? [commandLine(context, `show ${failed.id}`)] : []), `${again}   # tries again`];
    if (delivered?.branch)
      next.push(
        `${mergeCommand(delivered)}   # takes the attempt, for you to correct`,
        `${commandLine(context, "cancel")}   # gives it up`,
      );
    output.say(...(delivered ? [kept] : []), ...listing("Next", next));
  }
  return exitOf(view);
}

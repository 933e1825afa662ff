import { adopt as adoptAdditions } from "@planmesh/app/adopt";
import { check as checkProject } from "@planmesh/app/check";
import { type Commands, GRAPH_FILE } from "@planmesh/contracts";
import { type Context, commandLine } from "../context.ts";
import { listing } from "../display/summary.ts";
import { counted } from "../display/words.ts";
import { EXIT } from "../exit.ts";

function commandsListed({ install, test, checks = [] }: Commands = {}): string[] {
  const rows = [["install", install], ["test", test], ...checks.map((command) => ["check", command])];
  return rows.flatMap(([role = "", command]) => (command ? [`${role.padEnd(8)} ${command}`] : []));
}

export async function init(context: Context): Promise<void> {
  const written = await (await import("@planmesh/app/setup")).init(context);
  const untested = written.commands.test ? [] : [`No way to run tests was found. Add commands.test to ${GRAPH_FILE}.`];
  context.output.answer(written, () => [
    `Wrote ${written.path}. Read it, and commit it.`,
    ...untested,
    ...listing("Commands", commandsListed(written.commands)),
    ...listing("Next", [commandLine(context, "check"), commandLine(context, 'change "…"')]),
  ]);
}

export async function check(context: Context): Promise<number> {
  const { name, ...found } = await checkProject(context);
  const { commands, unchecked = [] } = found;
  const tests = `${counted(found.testsPassed, "test")} ${found.testsPassed === 1 ? "passes" : "pass"}`;
  const good = commands
    ? `: nothing fails${found.testsPassed > 0 ? `, and ${tests}` : ""}`
    : ` matches its graph, and ${tests}`;
  context.output.answer(found, () => [
    found.passed ? [["green", `✓ ${name}${good}.`]] : [["red", `✗ ${name} does not pass.`]],
    ...listing("Commands", commandsListed(commands)),
    ...listing("Not checked", unchecked),
    ...listing(`Behind the graph (${commandLine(context, "build")} brings them up to date)`, found.behind, 100),
    ...listing("Problems", found.problems, 100),
    ...listing("Warnings", found.warnings, 100),
  ]);
  if (!found.passed) return EXIT.failed;
  return unchecked.length > 0 ? EXIT.partial : EXIT.done;
}

export async function adopt(context: Context): Promise<void> {
  const { edits, left, unlisted } = await adoptAdditions(context);
  const next =
    edits.length > 0 ? [`${commandLine(context, "build")}   # tests it; no model is asked if it passes`] : [];
  context.output.answer({ edits, left, unlisted }, () => [
    edits.length > 0
      ? `${GRAPH_FILE} now has your additions. Commit it with them.`
      : "The graph has all that the code has.",
    ...listing("Adopted", edits, 100),
    ...listing(`New exports for you to declare in ${GRAPH_FILE}`, left),
    ...listing("Imports that no listed package provides; add the right ones to packages", unlisted),
    ...listing("Next", next),
  ]);
}

import { adopt as adoptAdditions } from "@planmesh/app/adopt";
import { check as checkProject } from "@planmesh/app/check";
import { GRAPH_FILE } from "@planmesh/contracts";
import { type Context, commandLine } from "../context.ts";
import { listing } from "../display/summary.ts";
import { counted } from "../display/words.ts";
import { EXIT } from "../exit.ts";

export async function check(context: Context): Promise<number> {
  const { name, ...found } = await checkProject(context);
  context.output.answer(found, () => [
    found.passed
      ? [["green", `✓ ${name} matches its graph, and ${counted(found.testsPassed, "test")} pass.`]]
      : [["red", `✗ ${name} does not pass.`]],
    ...listing(`Behind the graph (${commandLine(context, "build")} brings them up to date)`, found.behind, 100),
    ...listing("Problems", found.problems, 100),
    ...listing("Warnings", found.warnings, 100),
  ]);
  return found.passed ? EXIT.done : EXIT.failed;
}

export async function adopt(context: Context): Promise<void> {
  const { edits, left } = await adoptAdditions(context);
  const next =
    edits.length > 0 ? [`${commandLine(context, "build")}   # tests it; no model is asked if it passes`] : [];
  context.output.answer({ edits, left }, () => [
    edits.length > 0
      ? `${GRAPH_FILE} now has your additions. Commit it with them.`
      : "The graph has all that the code has.",
    ...listing("Adopted", edits, 100),
    ...listing(`New exports for you to declare in ${GRAPH_FILE}`, left),
    ...listing("Next", next),
  ]);
}

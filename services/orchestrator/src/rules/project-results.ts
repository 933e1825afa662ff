import { type FinalResult, GRAPH_FILE, type PrepareResult } from "@planmesh/contracts";
import { canonical } from "@planmesh/contracts/hash";
import { fileClaim, parseGraph } from "@planmesh/graph";
import type { Draft } from "./draft.ts";
import { fail, succeed } from "./ending.ts";
import { askForExamples } from "./examples.ts";
import { noteFailures } from "./flaky.ts";
import { isNew, verifyKey } from "./freshness.ts";
import { setShared, touchAll } from "./graph-state.ts";
import { repair } from "./repair.ts";

const MAX_PACKAGE_CHOICES = 2;

/** A package that can't be had goes back to whoever chose it: the planner, or the person who wrote the graph. */
export function onPrepared(draft: Draft, key: string, { files, problems }: PrepareResult): void {
  if (problems.length === 0) {
    setShared(draft, { ...draft.get("shared").files, ...files });
    draft.patchWorkflow({ prepared: key, scaffold: { ...draft.workflow.scaffold, ...files } });
    touchAll(draft);
    return;
  }
  const { graphText } = draft.get("source");
  const { packageChoices } = draft.workflow;
  const [given, now] = [graphText === undefined ? undefined : parseGraph(graphText), draft.plan].map((plan) =>
    canonical([plan?.packages, plan?.devPackages]),
  );
  const reason = `The packages can't be installed.\n${problems.join("\n")}`;
  if (given === now) fail(draft, `${reason}\nCorrect them in ${GRAPH_FILE} or in the project's manifest.`, "input");
  else if (packageChoices >= MAX_PACKAGE_CHOICES) fail(draft, reason);
  else draft.patchWorkflow({ packageProblems: problems, packageChoices: packageChoices + 1 });
}

export function onFinalRun(draft: Draft, result: FinalResult): void {
  const { passed, testsPassed, failures, account, screenshot, unchecked } = result;
  draft.patchWorkflow({ screenshot, unchecked });
  draft.emit("suite.ran", { passed, testsPassed, account });
  for (const message of result.warnings ?? []) draft.emit("warning.raised", { message });
  if (passed) {
    const { root } = draft.plan;
    const request = askForExamples(draft, draft.get("work", root).tests?.author === "model", result.untested);
    if (request) repair(draft, root, { details: request, blame: "tests" });
    else succeed(draft, testsPassed);
    return;
  }
  const owners = new Set(failures.flatMap(({ file }) => draft.find("claim", fileClaim(file)) ?? []));
  if (owners.size === 0) fail(draft, `Every component passes, but the whole project does not.\n${account}`);
  const details = `It passes alone, but not when the whole project is checked at once.\n${account}`;
  for (const id of owners) {
    const own = failures.filter(
      ({ file, name }) => file === draft.get("contract", id).tests && name !== "(static check)",
    );
    noteFailures(draft, id, verifyKey(draft, id), own, !isNew(draft, id, "tests"));
    repair(draft, id, { details, failedFiles: failures.map(({ file }) => file) });
  }
}

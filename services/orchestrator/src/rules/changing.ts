import type { Graph, GraphEdit, Manifest, Proposal, Spending, StepPlan } from "@planmesh/contracts";
import { fileClaim, parseGraph } from "@planmesh/graph";
import { reportBug } from "./bug-reports.ts";
import { describeSteps } from "./commit-message.ts";
import type { Draft } from "./draft.ts";
import { describeGraphEdit, install, tryEdit } from "./editing.ts";
import { changedFiles, fail, succeed } from "./ending.ts";
import { followSteps, withoutDeleted, writtenBySteps } from "./following.ts";
import { graphOf, remove, setPlan, touchAll } from "./graph-state.ts";
import { addParts } from "./split-parts.ts";
import { load } from "./start.ts";
import { pause } from "./status.ts";
import { beginSteps, nameSteps, problemsOfSteps } from "./step-planning.ts";
import { hasGraph, stepsOf } from "./steps.ts";
import { splitInput, tidyingOf } from "./tidying.ts";

/** A typical reply with an edit or a few tests. */
const REPLY_TOKENS = 500;
const OUTPUT_WEIGHT = 5;

/** Later calls start with the same text as the planner's, and so are about its size. */
function estimateOf({ calls, inputTokens, outputTokens, costUsd }: Spending, coming: number): Proposal["estimate"] {
  const estimate = {
    inputTokens: Math.round((inputTokens / (calls || 1)) * coming),
    outputTokens: coming * REPLY_TOKENS,
  };
  const weight = (input: number, output: number): number => input + OUTPUT_WEIGHT * output;
  const share = weight(estimate.inputTokens, estimate.outputTokens) / (weight(inputTokens, outputTokens) || 1);
  return { ...estimate, costUsd: costUsd === null ? null : costUsd * share };
}

/** Shows the plan of a change for approval, or gives the reasons for which it is refused. */
export function proposeChange(
  draft: Draft,
  edit: GraphEdit | undefined,
  plan: StepPlan | undefined,
  unmet?: string[],
): string[] {
  const { submission } = draft.get("source");
  if (!plan && (!edit || !hasGraph(draft))) return ['Plan the change as "steps".'];
  const tried = edit && hasGraph(draft) ? tryEdit(draft, edit) : undefined;
  if (tried && "problems" in tried) return tried.problems;
  const problems = plan ? problemsOfSteps(draft, plan) : [];
  if (problems.length > 0) return problems;
  const { repository } = draft.workflow;
  if (repository && !repository.commands.test && plan?.steps.some(({ tests }) => tests.length > 0)) {
    fail(
      draft,
      "This change needs tests, and no way to run this repository's was found. Give one with --test.",
      "input",
    );
    return [];
  }
  const described = tried && edit && describeGraphEdit(draft, tried, edit);
  const { edits = [], contracts, rewrites: stale = [] } = described ?? {};
  const inSteps = plan?.steps.flatMap(({ files, tests }) => [...files, ...tests]) ?? [];
  const rewrites = stale.filter(({ id }) => !inSteps.some((path) => draft.find("claim", fileClaim(path)) === id));
  if (!plan && rewrites.length === 0 && !edits.some((line) => /^. ((dev)?package|need): /i.test(line))) {
    return ['This would change no code. Change the contract of the component concerned, or name it under "bugs".'];
  }

  const writers = plan?.steps.reduce((sum, { tests }) => sum + (tests.length > 0 ? 2 : 1), 1) ?? 0;
  const proposal: Proposal = {
    unmet,
    ...(plan && { ...plan, steps: nameSteps(draft, plan) }),
    summary: (edit ?? plan)?.summary ?? "",
    edits,
    contracts,
    rewrites,
    estimate: estimateOf(draft.run.spending, writers + 3 * rewrites.length),
  };
  draft.patchWorkflow({ phase: "approving", edit: tried && edit, steps: plan, unmet });
  draft.patchRun({ proposal });
  draft.emit("plan.proposed", proposal);
  if (draft.run.yes && !submission.planOnly) approveChange(draft);
  else pause(draft, { reason: "approval", message: "The plan waits for approval. Give it with: planmesh approve" });
  return [];
}

/** Records the request in the graph, makes the edit if there is one, and builds what that leaves stale. */
function changeGraph(draft: Draft, summary: string[]): void {
  const { edit } = draft.workflow;
  const text = draft.get("source").submission.change?.text ?? "";
  const withRequest = (graph: Graph): Graph =>
    tidyingOf(draft) ? graph : { ...graph, changes: [...graph.changes, text], unmet: draft.workflow.unmet };
  const tried = edit && tryEdit(draft, edit);
  if (tried && "problems" in tried) {
    fail(draft, `The steps leave no room for the edit of the graph. ${tried.problems.join(" ")}`);
    return;
  }
  draft.patchWorkflow({ phase: "building", edit: undefined, summary });
  if (!edit || !tried) {
    const { components: _components, ...plan } = withRequest(graphOf(draft));
    setPlan(draft, plan);
    return;
  }
  const { edits } = describeGraphEdit(draft, tried, edit);
  draft.patchWorkflow({ summary: [edit.summary, ...summary.slice(1), `Asked for: ${text}`, edits.join("\n")] });
  install(draft, withRequest(tried.after), edit);
  for (const { component, report } of edit.bugs) {
    if (draft.get("work", component).code) reportBug(draft, component, "user", [report]);
  }
  touchAll(draft);
}

export function approveChange(draft: Draft): void {
  const { steps } = draft.workflow;
  draft.emit("plan.approved", {});
  draft.patchRun({ proposal: undefined });
  draft.patchWorkflow({ steps: undefined });
  if (steps) beginSteps(draft, steps);
  else changeGraph(draft, []);
}

/** The steps are proven and reviewed. In a built project the graph then follows them, and a build tests their files. */
export function finishSteps(draft: Draft): void {
  const { plan, evidence, unmet: found } = draft.get("change");
  const source = draft.get("source");
  const unmet = [...new Set([...plan.unmet, ...found])];
  const summary = describeSteps(plan, source.submission.history ?? [], evidence?.retired ?? []);
  draft.patch("change", "", { unmet });
  if (!hasGraph(draft)) {
    draft.patchWorkflow({ summary });
    succeed(draft, evidence?.passed ?? 0);
    return;
  }
  for (const { id } of stepsOf(draft)) remove(draft, id);
  draft.patchWorkflow({ phase: "approving" });
  const files: Manifest = changedFiles(draft);
  draft.patchWorkflow({
    scaffold: { ...draft.get("change").code, ...draft.get("change").derived },
    prepared: undefined,
  });
  const written = writtenBySteps(draft);
  const { parts } = draft.get("change");
  const split = parts && splitInput(draft);
  const graph = withoutDeleted(parseGraph(source.graphText as string), files);
  const needed = Object.values(graph.components).flatMap(({ owner, files: paths }) => (owner ? paths : []));
  const lost = [...needed, ...draft.plan.inputs, ...draft.plan.acceptance].find((it) => source.files[it] && !files[it]);
  if (lost) {
    fail(draft, `The change removes ${lost}, which planmesh.yaml names. Take it off there, and ask again.`, "input");
    return;
  }
  for (const id of draft.ids("contract")) if (!graph.components[id]) remove(draft, id);
  load(draft, graph, { ...source, files });
  changeGraph(draft, summary);
  if (split) addParts(draft, split.module, parts, split.built?.evidence ?? []);
  if (draft.run.status !== "failed") followSteps(draft, written);
}

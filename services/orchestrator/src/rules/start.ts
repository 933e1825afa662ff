import {
  GRAPH_FILE,
  type Graph,
  InputError,
  NO_SPENDING,
  type RunKind,
  RunLimits,
  type Submission,
} from "@planmesh/contracts";
import { canonical, fingerprint } from "@planmesh/contracts/hash";
import { assess, checkGraph, didYouMean, isWithin } from "@planmesh/graph";
import { profileOf } from "@planmesh/targets";
import type { Draft } from "./draft.ts";
import { faultsKey, reviewKey, suiteKey, verifyKey } from "./freshness.ts";
import { currentFiles, define, setPlan } from "./graph-state.ts";
import { closureFingerprint } from "./reconcile.ts";
import { requestFix } from "./requests.ts";
import { LANES, type Run, type Source, type Work } from "./state.ts";

export interface Start extends Source {
  /** Parsed from `graphText`. */
  graph?: Graph | undefined;
}

const NEW_WORKFLOW = { questionRounds: 0, answers: [], summary: [], packageChoices: 0, strongerAvailable: false };

function kindOf({ change, regen, planOnly }: Submission): RunKind {
  return change ? "change" : regen ? "regen" : planOnly ? "plan" : "build";
}

function check({ submission, graph, files }: Start): void {
  const { text, target, change, regen, inputs = [], acceptance = [] } = submission;
  if (target !== undefined) profileOf(target);
  if (text && graph) throw new InputError(`The project has a ${GRAPH_FILE} already. Ask for a change instead.`);
  if (!text && !graph && !(change && submission.files))
    throw new InputError(`The snapshot has no ${GRAPH_FILE}. Give a requirement as "text".`);
  if (graph && target !== undefined && target !== graph.target)
    throw new InputError(`The graph's target is ${graph.target}, not ${target}. Leave out "target".`);
  const absent = [...inputs, ...acceptance].find(
    (given) => !Object.keys(files).some((path) => isWithin(path, [given])),
  );
  if (absent) throw new InputError(`${absent} is not in the snapshot. Store it under the run, and name it in "files".`);
  const named = (change ?? regen)?.component;
  if (!graph && named !== undefined)
    throw new InputError(
      `The repository has no ${GRAPH_FILE} with components, so "${named}" names none. Leave it out.`,
    );
  if (!graph || named === undefined) return;
  const component = graph.components[named];
  if (!component)
    throw new InputError(`There is no component "${named}".${didYouMean(named, Object.keys(graph.components))}`);
  if (regen && component.owner === "code")
    throw new InputError(`"${named}" has no contract to be written from. Ask for a change to it instead.`);
  if (regen && (component.owner || component.kind)) {
    throw new InputError(
      `No model writes "${named}": ${component.owner ? "it is yours" : "its interface is its code"}. Edit it instead.`,
    );
  }
}

/** Takes over what the lock and the files show to be built already. */
export function load(draft: Draft, given: Graph, { lock, files, submission }: Source): void {
  const merged = (key: "inputs" | "acceptance"): string[] => [...new Set([...given[key], ...(submission[key] ?? [])])];
  const graph = { ...given, inputs: merged("inputs"), acceptance: merged("acceptance") };
  const problems =
    graph.inputs.length + graph.acceptance.length > given.inputs.length + given.acceptance.length
      ? checkGraph(graph)
      : [];
  if (problems.length > 0) throw new InputError(`Give only files that no component owns.\n${problems[0]?.message}`);
  const { components, ...plan } = graph;
  const assessment = assess(graph, lock, files);
  setPlan(draft, plan, assessment.shared);
  const stale: string[] = [];
  for (const [
    id,
    { code, tests, suite, passed, reviewed, warnings = [], faults, rewrite, recheck },
  ] of assessment.components) {
    const locked = lock?.components[id];
    const sameTests = canonical(tests?.files) === canonical(locked?.tests?.files);
    const baseline =
      sameTests && locked?.suite && tests ? { names: locked.suite.names, inputs: tests.inputs } : undefined;
    define(draft, id, components[id] as Graph["components"][string], { code, tests, warnings, baseline });
    draft.patch("rollup", id, { closure: closureFingerprint(draft, id) });
    draft.patchWork(id, {
      suite: suite && { ...suite, key: suiteKey(draft, id) },
      faults: faults && { ...faults, survivors: [], key: faultsKey(draft, id) },
      passedKey: passed ? verifyKey(draft, id) : undefined,
      reviewedKey: reviewed ? reviewKey(draft, id) : undefined,
    });
    if (rewrite.length > 0) stale.push(`${id}: ${rewrite.join(", ")}`);
    if (code || tests) {
      draft.emit("component.loaded", {
        component: id,
        files: currentFiles(draft, id, "code", "tests"),
        reasons: [...rewrite, ...recheck],
      });
    }
  }
  const rebuilt = stale.length === 1 ? `Rebuild ${stale[0]?.split(":")[0]}` : `Rebuild ${stale.length} components`;
  const again = [stale.length > 0 ? rebuilt : `Verify ${plan.name}`, stale.join("\n")];
  draft.patchWorkflow({ summary: lock ? again : [`Build ${plan.name}`, plan.request] });
}

/** Turns to the change or regeneration that was asked for. Each component's present suite is the one to keep. */
export function beginRevision(draft: Draft): void {
  for (const id of draft.workflow.phase === "catching-up" ? draft.ids("contract") : []) {
    const { suite, tests } = draft.get("work", id);
    draft.patchWork(id, { baseline: suite && tests && { names: suite.names, inputs: tests.inputs } });
  }
  const { regen } = draft.get("source").submission;
  draft.patchWorkflow({ phase: regen ? "building" : "changing" });
  if (!regen) return;
  const { component, note } = regen;
  const contract = draft.get("contract", component);
  if (note) define(draft, component, { ...contract, notes: [...new Set([...contract.notes, note])] });
  requestFix(draft, component, "code", {
    reasons: [note ?? "The user asks for it to be written again."],
    fresh: !note,
  });
  draft.patchWorkflow({ summary: [`Write ${component} again`, note ?? ""] });
}

/** The records that every run has. `submitted` is the fingerprint of what was sent. */
export function createRun(draft: Draft, kind: RunKind, text: string, submission: Submission, submitted: string): void {
  const { run: name, cause, generation } = draft.context;
  const { model, project, earlier } = submission;
  const limits = RunLimits.parse(submission);
  draft.set("run", "", {
    run: name,
    kind,
    project,
    title: text.trim().replaceAll(/\s+/g, " ").slice(0, 120),
    status: "running",
    startedAt: draft.time,
    sequence: 0,
    components: { total: 0, accepted: 0, failed: 0, blocked: 0 },
    limits,
    spending: NO_SPENDING,
    questions: [],
    accepted: false,
    deadLetters: 0,
    submitted,
    commands: [],
    yes: submission.yes ?? false,
    model,
    generation,
    tasksOpened: 0,
    queues: Object.fromEntries(LANES.map((lane) => [lane, { head: 0, tail: 0 }])) as Run["queues"],
    issued: { model: 0, runner: 0 },
    charged: { tokens: 0, costUsd: 0 },
    reserved: { tokens: 0, costUsd: 0, permits: 0 },
    longestReplyTokens: 0,
  });
  draft.set("workflow", "", { ...NEW_WORKFLOW, phase: "building" });
  draft.set("schedule", "", { open: {}, rounds: {} });
  draft.emit("run.started", { submission: cause, kind, text, limits, model, project, earlier });
}

/** Begins the work that was asked for, on these files. */
export function beginWork(draft: Draft, { graph, ...source }: Start): void {
  const { change, regen } = source.submission;
  draft.set("source", "", {
    ...source,
    packages: graph && (source.lock?.planned ?? { packages: graph.packages, devPackages: graph.devPackages }),
  });
  draft.set("workflow", "", { ...NEW_WORKFLOW, phase: graph ? "building" : "planning" });
  if (graph) load(draft, graph, source);
  if (!change && !regen) return;
  // Tests that a person has edited are frozen first, so that a revision can be held to keeping them.
  const isUnfrozen = ({ tests, suite }: Work): boolean => tests?.author === "person" && !suite;
  if (source.lock && draft.ids("contract").some((id) => isUnfrozen(draft.get("work", id))))
    draft.patchWorkflow({ phase: "catching-up" });
  else beginRevision(draft);
}

/** Starts a run. The same submission again changes nothing. */
export function start(draft: Draft, given: Start, submitted = fingerprint(given.submission)): void {
  const { graph, submission } = given;
  const existing = draft.find("run");
  if (existing?.submitted === submitted) return;
  if (existing)
    throw new InputError(
      `A run named ${existing.run} exists, and was started with something else. Choose another name.`,
    );
  check(given);

  const { change, regen, project } = submission;
  const text =
    submission.text ??
    change?.text ??
    (regen && `${regen.component} ${regen.note ?? ""}`) ??
    (graph?.request || graph?.name) ??
    "";
  createRun(draft, kindOf(submission), text, submission, submitted);
  if (project) draft.set("membership", "", { project, granted: [], holds: 0, earlier: [] });
  beginWork(draft, given);
}

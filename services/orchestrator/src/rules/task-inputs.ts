import {
  type ChangeInHand,
  type ChangeTask,
  type Commands,
  type Contract,
  dependenciesOf,
  LIMITS,
  type Manifest,
  type Needs,
  type PlanTask,
  type Repository,
  type ReviewTask,
  type TaskInput,
  type TaskKind,
  type VerifyTask,
} from "@planmesh/contracts";
import {
  acceptanceTests,
  closureOf,
  filesWithin,
  isWithin,
  pick,
  projectOf,
  README,
  type Side,
  underTest,
  visibleFrom,
} from "@planmesh/graph";
import type { Draft } from "./draft.ts";
import { examplesOf } from "./examples.ts";
import { faultsKey, isNew, reasonsToWrite, suiteKey, testsToKeep } from "./freshness.ts";
import { currentFiles, graphOf, parentOf, usersOf } from "./graph-state.ts";
import { rungOf } from "./ladder.ts";
import { fixesOf } from "./lifecycle.ts";
import { batchInput } from "./merge-queue.ts";
import type { TaskRecord } from "./state.ts";
import { hasGraph, stepOf } from "./steps.ts";
import { splitInput } from "./tidying.ts";
import { baseOf, givenCommands, givenNeeds, treeFor, workspaceOf } from "./visibility.ts";

/** A prompt's share of the graph stays bounded however large the graph is. */
const NEIGHBOURS = 16;
const USERS = 6;
const PATHS = 60;

function contractOf(draft: Draft, id: string): Contract {
  const contract = draft.get("contract", id);
  const undeclared = contract.owner && !contract.interface.trim();
  return {
    ...contract,
    id,
    source: undeclared ? draft.get("work", id).code?.files[contract.files[0] as string] : undefined,
  };
}

function changeInHand(draft: Draft): ChangeInHand {
  const { repository, answers } = draft.workflow;
  const text = draft.get("source").submission.change?.text ?? "";
  return { ...draft.get("change").plan, repository: repository as Repository, text, answers };
}

type About = Pick<ReviewTask, "plan" | "component" | "dependencies" | "sees" | "change">;

function about(draft: Draft, id: string, kind: TaskKind): About {
  return {
    sees: treeFor(draft, kind, id),
    change: stepOf(draft, id) && changeInHand(draft),
    plan: draft.get("plan").hash,
    component: contractOf(draft, id),
    dependencies: visibleFrom(id, draft.contract).map((other) => contractOf(draft, other)),
  };
}

/** What its ancestors depend on, nearest first. */
function neighboursOf(draft: Draft, id: string): Contract[] {
  const excluded = new Set([id, ...visibleFrom(id, draft.contract)]);
  const found: string[] = [];
  for (let above = parentOf(draft, id); above; above = parentOf(draft, above)) {
    excluded.add(above);
    found.push(...dependenciesOf(draft.get("contract", above)));
  }
  return [...new Set(found)]
    .filter((other) => !excluded.has(other))
    .slice(0, NEIGHBOURS)
    .map((other) => contractOf(draft, other));
}

function sharedFiles(draft: Draft, filesOrFolders: readonly string[]): Manifest {
  return filesWithin(draft.get("shared").files, filesOrFolders);
}

/** Once a revision has gone wrong, its prompts get the usual context again. */
function isForChange(draft: Draft, id: string): boolean {
  const { repairs, replans } = draft.get("attempts", id);
  return draft.run.kind === "change" && draft.get("work", id).baseline !== undefined && repairs.total + replans === 0;
}

function writing(draft: Draft, id: string, side: Side): Omit<Extract<TaskInput, { kind: "tests" }>, "kind" | "keep"> {
  const { [side]: written } = draft.get("work", id);
  const fix = fixesOf(draft.get("state", id))[side];
  const byPerson = written !== undefined && written.author !== "model";
  const reasons = written ? reasonsToWrite(draft, id, side) : (fix?.reasons ?? []);
  return {
    ...about(draft, id, side),
    forChange: isForChange(draft, id),
    current: (fix?.fresh && !byPerson) || stepOf(draft, id) ? {} : (written?.files ?? {}),
    replaced: fix?.fresh ? written?.files : undefined,
    reasons: byPerson
      ? [...reasons, "A person has edited this by hand: keep what they wrote wherever you can."]
      : reasons,
    docs: fix?.docs ?? "",
    inputs: sharedFiles(draft, draft.plan.inputs),
    stronger: fix?.stronger ?? false,
  };
}

/** Faults are planted once in each version of the code that this run writes. Only a model's tests are held to them. */
function plantingFor(draft: Draft, id: string): VerifyTask["plant"] {
  const { tests, faults } = draft.get("work", id);
  if (!isNew(draft, id, "code") || faults?.key === faultsKey(draft, id)) return undefined;
  const before = pick(draft.get("source").files, draft.get("contract", id).files);
  return { before, required: tests?.author !== "person" && isNew(draft, id, "tests") && !draft.workflow.onlyWarns };
}

/** The project's files, as far as a reviewer needs them to miss one that was asked for. */
function pathsOfProject(draft: Draft): string[] {
  const owned = draft.ids("contract").flatMap((id) => draft.get("contract", id).files);
  const paths = [...new Set([README, ...Object.keys(draft.get("shared").files), ...owned])];
  return paths.sort((a, b) => a.split("/").length - b.split("/").length).slice(0, PATHS);
}

function verifying(draft: Draft, id: string): TaskInput {
  const { code, tests, suite } = draft.get("work", id);
  const { files: shared } = draft.get("shared");
  const below = closureOf(draft.contract, [id]);
  // A person's code may import what the graph does not say yet.
  const byPeople = below.some((other) => draft.get("work", other).code?.author === "person");
  const present = (byPeople ? draft.ids("contract") : below).map((other) => currentFiles(draft, other, "code"));
  return {
    kind: "verify",
    project: projectOf(draft.plan),
    ...workspaceOf(draft, [...present, currentFiles(draft, id, "tests")]),
    subject: {
      ...underTest(id, draft.plan, draft.contract, shared),
      byPerson: code?.author === "person",
      strictTypes: code?.author === "model" && isNew(draft, id, "code") && !draft.workflow.onlyWarns,
      suite: suite?.key === suiteKey(draft, id) ? suite : undefined,
      keep: tests?.author === "person" ? [] : testsToKeep(draft, id),
    },
    plant: plantingFor(draft, id),
  };
}

function componentInput(draft: Draft, kind: TaskKind, id: string): TaskInput {
  const { refusal } = draft.get("schedule", id);
  switch (kind) {
    case "decompose":
      return {
        kind,
        ...about(draft, id, kind),
        neighbours: neighboursOf(draft, id),
        acceptance: sharedFiles(draft, draft.plan.acceptance),
        childrenMaySplit: draft.get("work", id).depth + 2 < LIMITS.decompositionDepth,
        refusal,
      };
    case "replan": {
      const users = usersOf(draft, id)
        .toSorted()
        .slice(0, USERS)
        .map((user) => contractOf(draft, user));
      return { kind, ...about(draft, id, kind), users, ...draft.stateOf(id, "replanning").replan, refusal };
    }
    // Only a run that version 1 stored can have one open.
    case "docs":
      return { kind, project: projectOf(draft.plan), files: {}, about: "" };
    case "code":
      return { kind, ...writing(draft, id, "code"), failure: fixesOf(draft.get("state", id)).code?.failure ?? "" };
    case "tests":
      return { kind, ...writing(draft, id, "tests"), keep: testsToKeep(draft, id) };
    case "diagnose": {
      const { failure } = draft.stateOf(id, "diagnosing");
      return {
        kind,
        ...about(draft, id, kind),
        code: currentFiles(draft, id, "code"),
        tests: currentFiles(draft, id, "tests"),
        acceptance: pick(draft.get("shared").files, failure.failedFiles),
        failure: failure.details,
        docs: failure.docs,
        earlier: draft.get("attempts", id).diagnoses,
        stronger: rungOf(failure.repairs).strategy === "stronger",
      };
    }
    case "review":
      return {
        kind,
        ...about(draft, id, kind),
        forChange: isForChange(draft, id),
        code: currentFiles(draft, id, "code"),
        warnings: draft.get("work", id).warnings,
        tests: currentFiles(draft, id, "tests"),
        survivors: draft.get("work", id).faults?.survivors,
        paths: id === draft.plan.root && !stepOf(draft, id) ? pathsOfProject(draft) : undefined,
        evidence: stepOf(draft, id) && draft.get("change").evidence,
      };
    case "change": {
      const earlier = { plan: draft.get("change").plan, findings: draft.stateOf(id, "replanning").replan.findings };
      return { ...changing(draft), sees: treeFor(draft, kind, id), mayAsk: false, earlier, refusal };
    }
    case "prove": {
      const { plan, code, tests } = draft.get("change");
      const baseline = draft.workflow.baseline as string;
      const { steps, retires } = plan;
      const besides = {
        entry: draft.workflow.edit?.entry ?? draft.plan.entry,
        examples: examplesOf(draft),
        findImports: hasGraph(draft),
      };
      return { kind, ...snapshotOf(draft), baseline, steps, retires, code, tests, ...besides };
    }
    default:
      return verifying(draft, id);
  }
}

function snapshotOf(draft: Draft): { base: string; commands: Commands; needs: Needs } {
  return { base: baseOf(draft), commands: givenCommands(draft), needs: givenNeeds(draft) };
}

function asking(draft: Draft, kind: TaskKind): Pick<PlanTask, "sees" | "mayAsk" | "answers" | "refusal"> {
  const { answers, questionRounds } = draft.workflow;
  const { refusal } = draft.get("schedule");
  const mayAsk = !draft.run.yes && questionRounds < LIMITS.questionRounds && !refusal;
  return { sees: treeFor(draft, kind, undefined), mayAsk, answers, refusal };
}

function changing(draft: Draft): ChangeTask {
  const { submission } = draft.get("source");
  const isBuilt = hasGraph(draft) && draft.workflow.phase !== "editing";
  const graph = isBuilt ? draft.store(JSON.stringify(graphOf(draft))) : undefined;
  const { repository } = draft.workflow;
  return { kind: "change", graph, repository, text: "", ...submission.change, ...asking(draft, "change") };
}

function lookingUp(draft: Draft, { task, request }: NonNullable<TaskRecord["askedBy"]>): TaskInput {
  const { kind, component } = draft.get("task", task);
  const isBuilt = component !== undefined && !stepOf(draft, component);
  const tree = treeFor(draft, kind, component, isBuilt ? closureOf(draft.contract, [component]) : []);
  const project = isBuilt ? projectOf(draft.plan) : undefined;
  return { kind: "look-up", tree, commands: givenCommands(draft), needs: givenNeeds(draft), project, request };
}

function planning(draft: Draft): TaskInput {
  const { submission, files } = draft.get("source");
  const { inputs = [], acceptance = [] } = submission;
  return {
    kind: "plan",
    request: submission.text ?? "",
    target: submission.target,
    ...asking(draft, "plan"),
    inputs: filesWithin(files, inputs),
    acceptance: filesWithin(files, acceptance),
    taken: Object.keys(files).filter((path) => !isWithin(path, [...inputs, ...acceptance])),
  };
}

function projectInput(draft: Draft, kind: TaskKind): TaskInput {
  if (kind === "plan") return planning(draft);
  if (kind === "change") return { ...changing(draft), queued: draft.find("membership")?.earlier };
  if (kind === "split") return splitInput(draft);
  if (kind === "integrate") return { kind, ...snapshotOf(draft), ...batchInput(draft) };
  if (kind === "survey" || kind === "baseline") return { kind, ...snapshotOf(draft) };
  const { packageProblems = [] } = draft.workflow;
  const { refusal } = draft.get("schedule");
  const { files: shared } = draft.get("shared");
  const project = { ...projectOf(draft.plan), rootModule: draft.contract(draft.plan.root)?.files[0] };
  if (kind === "packages") return { kind, plan: draft.get("plan").hash, problems: packageProblems, refusal };
  if (kind === "prepare") return { kind, project, ...workspaceOf(draft, []), earlier: draft.get("source").packages };
  const ids = draft.ids("contract");
  const suites = ids.map((id) => [draft.get("contract", id).tests, draft.get("work", id).suite?.names]);
  return {
    kind: "final",
    project,
    ...workspaceOf(
      draft,
      ids.map((id) => currentFiles(draft, id, "code", "tests")),
    ),
    frozen: Object.fromEntries(suites.filter(([file, names]) => file && names)),
    acceptance: acceptanceTests(draft.plan, shared),
    examples: examplesOf(draft),
    lenient: draft.workflow.onlyWarns,
  };
}

/** Assembled when a task is issued, so a queued task costs no more than its id. */
export function inputOf(draft: Draft, { kind, component, askedBy }: TaskRecord): TaskInput {
  if (askedBy) return lookingUp(draft, askedBy);
  return component === undefined ? projectInput(draft, kind) : componentInput(draft, kind, component);
}

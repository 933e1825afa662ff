import { type CodeMap, outline } from "@planmesh/code-map";
import type { Answered, ChangeInHand, Plan, Repository, Tree } from "@planmesh/contracts";
import { CACHE_POINT, type Section } from "@planmesh/model";
import { kindOfPath } from "@planmesh/targets";
import { LRUCache } from "lru-cache";
import { type Briefing, type PromptContext, planSections, startBriefing } from "./briefing.ts";
import { diffOf } from "./diff.ts";
import { needsFacts } from "./needs.ts";
import { type SharedCode, sharedCode } from "./shared-code.ts";
import SYSTEM_TEXT from "./system.md?raw";
import { bullets, labelled } from "./text.ts";
import type { Breadth } from "./user-words.ts";

const OUTLINE_CHARACTERS = 1_200;
const DIFF_CHARACTERS = 120_000;

export interface RepositoryBriefing extends Briefing, Omit<SharedCode, "code"> {
  map: CodeMap;
}

const maps = new LRUCache<string, CodeMap>({ max: 4 });

export async function readMap({ bus, task }: PromptContext, hash: string): Promise<CodeMap> {
  const map = maps.get(hash) ?? JSON.parse(new TextDecoder().decode(await bus.files.read(task.run, hash)));
  maps.set(hash, map);
  return map;
}

function repositorySection({ commands }: Repository, map: CodeMap, request: string): Section {
  const text = [
    ...labelled("Tested with", commands.test),
    ...labelled("Checked with", commands.checks?.join("; ")),
    outline(map, request, OUTLINE_CHARACTERS),
  ];
  return { title: "The repository", text: text.join("\n"), expendable: 4 };
}

export function answersSection(answers: readonly Answered[], title = "The user's answers"): Section {
  return { title, text: bullets(answers.map(({ question, answer }) => `${question} → ${answer}`)) };
}

interface Request {
  repository: Repository;
  text: string;
  answers: readonly Answered[];
}

/** The start of every call of a change in steps. It is made of the request and the untouched snapshot alone. */
export async function repositoryBriefing(
  context: PromptContext,
  { repository, text, answers }: Request,
  sees: Tree | undefined,
  earlier: readonly string[] = [],
): Promise<RepositoryBriefing> {
  const trees = { base: repository.base, overlay: {}, ...sees };
  const [start, map] = await Promise.all([
    startBriefing(context, trees, [...earlier, text]),
    readMap(context, repository.map),
  ]);
  const opening = [...start.sections, repositorySection(repository, map, text)];
  const length = [SYSTEM_TEXT, ...opening.map((section) => section.text)].join("").length;
  const { code, shown } = await sharedCode(context, start.base, map, text, length);
  const sections = [
    ...opening,
    { title: "Code before the change", text: code, expendable: 3, ifCut: "Look up what you need." },
    answersSection(answers),
    CACHE_POINT,
  ];
  return { ...start, sections, map, shown };
}

async function withPlan(
  context: PromptContext,
  plan: Plan,
  request: Request,
  sees: Tree | undefined,
  earlier: readonly string[],
): Promise<RepositoryBriefing> {
  const start = await repositoryBriefing(context, request, sees, earlier);
  return { ...start, sections: [...start.sections, start.words.recall(), ...planSections(plan, start.words)] };
}

/** For planning a change to a built project. The writers of its steps start with the same text. */
export async function builtBriefing(
  context: PromptContext,
  plan: Plan,
  request: Request,
  sees: Tree | undefined,
): Promise<RepositoryBriefing> {
  const start = await withPlan(context, plan, request, sees, [plan.request, ...plan.changes]);
  return { ...start, sections: [...start.sections, start.words.cited(request.text, "planning")] };
}

/** For a task on a planned change. `citing` is the text whose citations of the user's words it needs. */
export async function changeBriefing(
  context: PromptContext,
  plan: Plan,
  { change, sees }: { change: ChangeInHand; sees?: Tree | undefined },
  citing = change.steps.map(({ intent }) => intent).join("\n"),
): Promise<RepositoryBriefing> {
  const requests = [plan.request, ...plan.changes];
  const isBuilt = [Object.keys(plan.requirements), plan.conventions, plan.request].some(({ length }) => length > 0);
  const start = isBuilt
    ? await withPlan(context, plan, change, sees, requests.slice(0, requests.at(-1) === change.text ? -1 : undefined))
    : await repositoryBriefing(context, change, sees);
  const steps = change.steps.map(({ id, intent, files, refactoring }) => {
    return `${id}${refactoring ? ", a refactoring" : ""} (${files.join(", ")}): ${intent}`;
  });
  const planned = [
    ...labelled("Steps", bullets(steps)),
    ...labelled("Assumptions", bullets(change.assumptions)),
    ...labelled("Not to be done", bullets(change.unmet)),
    ...labelled("Old tests that are overturned, wholly or in part", bullets(change.retires)),
  ];
  const breadth: Breadth = citing.includes("¶") ? "cited" : "latest";
  const sections = [
    ...start.sections,
    { title: "When it runs", text: isBuilt ? "" : needsFacts(plan).join("\n") },
    { title: "The plan", text: planned.join("\n") },
    start.words.cited(citing, breadth),
  ];
  return { ...start, sections };
}

/** The work done so far: what the task sees, against the snapshot. A lock file is only named. */
export async function workSection(
  { tree, base }: Briefing,
  title: string,
  paths: readonly string[] = tree.changedSince(base),
  context = 3,
): Promise<Section> {
  const locks = paths.filter((path) => kindOfPath(path) === "lock");
  const others = paths.filter((path) => !locks.includes(path));
  const diff = diffOf(await base.texts(others), await tree.texts(others), { context, characters: DIFF_CHARACTERS });
  const text = diff + labelled("Lock files that follow", locks.join(", ")).join("");
  return { title, text: text.trimEnd(), expendable: 1, ifCut: "Look up the files for the rest." };
}

import { type CodeMap, outline, relevantCode, type ShownFile } from "@planmesh/code-map";
import type { Answered, ChangeInHand, Plan, Repository, Tree } from "@planmesh/contracts";
import { CACHE_POINT, type Section } from "@planmesh/model";
import { kindOfPath } from "@planmesh/targets";
import { LRUCache } from "lru-cache";
import { type Briefing, type PromptContext, planSections, startBriefing } from "./briefing.ts";
import { diffOf } from "./diff.ts";
import type { FileTree } from "./file-tree.ts";
import SYSTEM_TEXT from "./system.md?raw";
import { bullets, fenced, labelled } from "./text.ts";
import type { Breadth } from "./user-words.ts";

const OUTLINE_CHARACTERS = 1_200;
/** The code in the shared start: this much, and more for a longer request. */
const CODE_CHARACTERS = 8_000;
const MOST_CODE_CHARACTERS = 48_000;
/** Providers cache no start of under 1,024 tokens, so one of this length costs less than one a little shorter. */
const CACHED_CHARACTERS = 4_300;
const SMALL_FILE_LINES = 80;
const DIFF_CHARACTERS = 120_000;

export interface RepositoryBriefing extends Briefing {
  map: CodeMap;
  /** The lines of `base` that the sections hold. */
  shown: readonly ShownFile[];
}

const maps = new LRUCache<string, CodeMap>({ max: 4 });

export async function readMap({ bus, task }: PromptContext, hash: string): Promise<CodeMap> {
  const map = maps.get(hash) ?? JSON.parse(new TextDecoder().decode(await bus.files.read(task.run, hash)));
  maps.set(hash, map);
  return map;
}

/** A longer request touches more code. No share of a prompt takes more than about an eighth of the window. */
export function roomFor({ windowTokens }: PromptContext, request: string, least: number): number {
  return Math.min(least + 2 * request.length, MOST_CODE_CHARACTERS, windowTokens / 2);
}

export function repositorySection({ commands }: Repository, map: CodeMap, request: string): Section {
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
  const read = (paths: string[]): Promise<Map<string, Uint8Array>> => start.base.bytes(paths);
  const code = await relevantCode(map, text, read, roomFor(context, text, CODE_CHARACTERS));
  const opening = [repositorySection(repository, map, text), ...start.sections];
  const length = [SYSTEM_TEXT, code.text, ...opening.map((section) => section.text)].join("").length;
  const more = await filesToFill(start.base, map, code.files, CACHED_CHARACTERS - length);
  const texts = [code.text, ...[...more].map(([path, content]) => fenced(path, content))];
  const sections = [
    ...opening,
    {
      title: "Code before the change",
      text: texts.join("\n\n").trim(),
      expendable: 3,
      ifCut: "Look up what you need.",
    },
    answersSection(answers),
    CACHE_POINT,
  ];
  const shown = [...code.files, ...[...more.keys()].map((path) => ({ path, whole: true, ranges: [] }))];
  return { ...start, sections, map, shown };
}

/** Whole small files, source first, that add at least `wanted` characters. None if there are too few. */
async function filesToFill(
  base: FileTree,
  map: CodeMap,
  shown: readonly ShownFile[],
  wanted: number,
): Promise<Map<string, string>> {
  const small = map.files.filter(
    ({ path, lines }) => lines && lines <= SMALL_FILE_LINES && !shown.some((it) => it.path === path),
  );
  const candidates = ["source", "test", "manifest"].flatMap((kind) => small.filter((file) => file.kind === kind));
  const files = new Map<string, string>();
  let missing = wanted;
  for (const { path } of candidates) {
    if (missing <= 0) break;
    const text = await base.text(path);
    if (!text?.trim() || text.length > CACHED_CHARACTERS) continue;
    files.set(path, text);
    missing -= text.length;
  }
  return missing > 0 ? new Map() : files;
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
  const earlier = isBuilt ? requests.slice(0, requests.at(-1) === change.text ? -1 : undefined) : [];
  const start = await repositoryBriefing(context, change, sees, earlier);
  const steps = change.steps.map(({ id, intent, files, refactoring }) => {
    return `${id}${refactoring ? ", a refactoring" : ""} (${files.join(", ")}): ${intent}`;
  });
  const planned = [
    ...labelled("Steps", bullets(steps)),
    ...labelled("Assumptions", bullets(change.assumptions)),
    ...labelled("Not to be done", bullets(change.unmet)),
    ...labelled("Old tests that need pass no longer", bullets(change.retires)),
  ];
  const breadth: Breadth = citing.includes("¶") ? "cited" : "latest";
  const sections = [
    ...start.sections,
    ...(isBuilt ? planSections(plan, start.words) : []),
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

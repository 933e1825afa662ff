import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { InputError, Plan, type Project, ProjectPath, RequestText } from "@planmesh/contracts";
import { profileOf, TARGET_NAMES } from "@planmesh/targets";
import { nearest } from "@planmesh/text";
import { z } from "zod";
import { type Case, casesAfter } from "./cases.ts";
import { type CommitTask, commitTaskIn } from "./commits/commit-task.ts";
import { checked, readText, readYaml, TASK_FILE } from "./task-files.ts";

const TaskFile = z.strictObject({
  target: z.enum(TARGET_NAMES),
  /** The module whose functions the cases call. */
  module: ProjectPath.optional(),
  /** How the reference solution is started. Each side declares an entry of its own. */
  entry: z.string().optional(),
});

export interface Step {
  request: string;
  /** Every hidden test that holds after this step, those of earlier steps included. */
  cases: Case[];
}

export interface Task extends z.infer<typeof TaskFile> {
  name: string;
  /** The first build, then each change. */
  steps: Step[];
}

/** A project with no packages but those that its manifest already has. */
export function projectOf({ name, target }: Pick<Task, "name" | "target">, entry?: string): Project {
  return { name, target, entry, packages: [], devPackages: [], summary: "" };
}

export async function readTask(folder: string): Promise<Task> {
  const path = join(folder, TASK_FILE);
  const settings = checked(TaskFile, await readYaml(path), path);
  const name = checked(Plan.shape.name, basename(folder), `Rename the folder ${folder}`);
  if (settings.module !== undefined && !profileOf(settings.target).isModule(settings.module)) {
    throw new InputError(`${path}: module must be the path of a ${settings.target} module under src/.`);
  }
  const count = Math.max(1, (await readdir(folder)).filter((entry) => /^\d+$/.test(entry)).length);
  const steps: Step[] = [];
  for (let number = 1; number <= count; number++) {
    const requestPath = join(folder, String(number), "request.md");
    const casesPath = join(folder, String(number), "cases.yaml");
    const request = checked(RequestText, await readText(requestPath), requestPath);
    const cases = casesAfter(steps.at(-1)?.cases ?? [], await readYaml(casesPath), casesPath);
    if (settings.module === undefined && cases.some((each) => "call" in each)) {
      throw new InputError(`${casesPath} calls a function. Name its file as "module" in ${TASK_FILE}.`);
    }
    steps.push({ request, cases });
  }
  return { ...settings, name, steps };
}

const isYaml = (path: string): boolean => /\.ya?ml$/.test(path);

/** A task's folder, a commit's file, or a folder of such files. */
async function tasksAt(path: string): Promise<(Task | CommitTask)[]> {
  if (!(await stat(path)).isDirectory()) return [commitTaskIn(path, await readYaml(path))];
  const names = await readdir(path);
  if (names.includes(TASK_FILE) || !names.some(isYaml)) return [await readTask(path)];
  const files = names.filter(isYaml).sort();
  return Promise.all(files.map(async (name) => commitTaskIn(join(path, name), await readYaml(join(path, name)))));
}

/** Reads tasks given as paths, or as names in the folder `shipped`. With none, its written tasks, which need no clone. */
export async function findTasks(
  wanted: readonly string[],
  cwd: string,
  shipped: string,
): Promise<(Task | CommitTask)[]> {
  const isTask = (folder: string): boolean => existsSync(join(folder, TASK_FILE));
  const inside = async (folder: string) => (await readdir(folder)).sort().map((name) => join(folder, name));
  const commits = await inside(join(shipped, "commits"));
  const named = new Map([...(await inside(shipped)), ...commits].map((path) => [basename(path, ".yaml"), path]));
  const pathOf = (word: string): string => {
    const own = resolve(cwd, word);
    const found = (isTask(own) ? own : named.get(word)) ?? own;
    if (existsSync(found)) return found;
    const names = [...named.keys()];
    const likely = nearest(word, names);
    const hint = likely ? `Did you mean ${likely}?` : `Give a task's folder or file, or one of ${names.join(", ")}.`;
    throw new InputError(`There is no task "${word}". ${hint}`);
  };
  const paths = wanted.length > 0 ? wanted.map(pathOf) : [...named.values()].filter(isTask);
  const tasks = (await Promise.all([...new Set(paths)].map(tasksAt))).flat();
  const twin = tasks.find((task, index) => tasks.findIndex(({ name }) => name === task.name) < index);
  if (twin) throw new InputError(`Two tasks are named ${twin.name}. Give it once, or rename one.`);
  return tasks;
}

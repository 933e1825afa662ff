import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import {
  describeIssues,
  InputError,
  messageOf,
  Plan,
  type Project,
  ProjectPath,
  RequestText,
} from "@planmesh/contracts";
import { profileOf, TARGET_NAMES } from "@planmesh/targets";
import { decodeText, nearest } from "@planmesh/text";
import { parse } from "yaml";
import { z } from "zod";
import { type Case, casesAfter } from "./cases.ts";

const TASK_FILE = "task.yaml";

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

async function readText(path: string): Promise<string> {
  try {
    return decodeText(await readFile(path));
  } catch (error) {
    const layout = `A task has ${TASK_FILE}, and folders 1, 2, … that each hold request.md and cases.yaml.`;
    throw new InputError(
      `${path} ${existsSync(path) ? `can't be read: ${messageOf(error)}` : "is missing"}. ${layout}`,
    );
  }
}

async function readYaml(path: string): Promise<unknown> {
  const text = await readText(path);
  try {
    return parse(text);
  } catch (error) {
    throw new InputError(`${path} is not valid YAML: ${messageOf(error)}`);
  }
}

function checked<Value>(schema: z.ZodType<Value>, value: unknown, path: string): Value {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new InputError(`${path}: ${describeIssues(parsed.error)}.`);
  return parsed.data;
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

/** Reads tasks given as folders or as names in the folder `shipped`; with none given, all that it holds. */
export async function findTasks(wanted: readonly string[], cwd: string, shipped: string): Promise<Task[]> {
  const isTask = (folder: string): boolean => existsSync(join(folder, TASK_FILE));
  const names = (await readdir(shipped)).filter((name) => isTask(join(shipped, name))).sort();
  const folderOf = (word: string): string => {
    const own = resolve(cwd, word);
    if (!isTask(own) && names.includes(word)) return join(shipped, word);
    if (existsSync(own)) return own;
    const likely = nearest(word, names);
    const hint = likely ? `Did you mean ${likely}?` : `Give a task's folder, or one of ${names.join(", ")}.`;
    throw new InputError(`There is no task "${word}". ${hint}`);
  };
  const folders = wanted.length > 0 ? wanted.map(folderOf) : names.map((name) => join(shipped, name));
  const tasks = await Promise.all([...new Set(folders)].map(readTask));
  const twin = tasks.find((task, index) => tasks.findIndex(({ name }) => name === task.name) < index);
  if (twin) throw new InputError(`Two tasks are named ${twin.name}. Rename one of the folders.`);
  return tasks;
}

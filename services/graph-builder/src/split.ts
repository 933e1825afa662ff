import { posix } from "node:path";
import type { CodeMap } from "@planmesh/code-map";
import { lineCount } from "@planmesh/code-map/measures";
import { type OpenModule, openModule, type Split, Unmovable } from "@planmesh/code-map/moving";
import { Component, InputError, type Manifest, SplitPlan, type SplitTask, type TaskResult } from "@planmesh/contracts";
import { BadReply, type FollowUp, jsonReply, type ReplyFormat } from "@planmesh/model";
import { type FileTree, readMap, startBriefing } from "@planmesh/prompts";
import { profileOf } from "@planmesh/targets";
import type { ModelTaskContext } from "@planmesh/worker";
import SPLIT from "./split.md?raw";
import { hasParts, longestUnit, outlineOf, rulesOf } from "./split-outline.ts";
import { divideTests } from "./split-tests.ts";

const NAMES_SHOWN = 60;
const LINT_SETTINGS = ["pyproject.toml", "ruff.toml", ".ruff.toml", ".isort.cfg", "setup.cfg", "tox.ini", ".flake8"];

/** The files that import the module. In Rust, the modules below it see its private names with no import. */
function usersOf({ files }: CodeMap, module: string): string[] {
  const index = files.findIndex(({ path }) => path === module);
  const below = /(^|\/)(mod|lib|main)\.rs$/.test(module) ? `${posix.dirname(module)}/` : module.replace(/\.rs$/, "/");
  const isBelow = (path: string): boolean => module.endsWith(".rs") && path.endsWith(".rs") && path.startsWith(below);
  return files.flatMap(({ path, imports }) =>
    path !== module && (imports?.includes(index) || isBelow(path)) ? path : [],
  );
}

/** A reply is the split that it makes, or is refused with the reasons for which it can't be made. */
function splitReply({ built, module }: SplitTask, opened: OpenModule): ReplyFormat<Split> {
  const wrongPaths = (file: string): string[] =>
    built ? profileOf(built.target).checkPaths(Component.parse({ files: [file] })) : [];
  const format = jsonReply(SplitPlan);
  return {
    ...format,
    parse(reply, refused) {
      const { parts } = format.parse(reply, refused);
      try {
        const problems = parts.flatMap(({ file }) => (file === module ? [] : wrongPaths(file)));
        if (problems.length > 0) throw new Unmovable(problems);
        return opened.split(parts);
      } catch (error) {
        throw error instanceof Unmovable ? new BadReply(error.message, true) : error;
      }
    },
  };
}

/** A split that leaves a file over the limit goes back once, unless one declaration is itself too long. */
function shortening(format: ReplyFormat<Split>, opened: OpenModule, limit: number) {
  const long = ({ files }: Split): [string, number][] =>
    [...files].map(([path, text]): [string, number] => [path, lineCount(text)]).filter(([, lines]) => lines > limit);
  const excess = (split: Split): number => long(split).reduce((sum, [, lines]) => sum + lines - limit, 0);
  return async (first: Split, followUp: FollowUp): Promise<Split> => {
    if (excess(first) === 0 || longestUnit(opened) > limit) return first;
    const figures = long(first).map(([path, lines]) => `${path} would have ${lines} lines`);
    const reply = await followUp(`${figures.join(", and ")}. The limit is ${limit}. Send a whole new answer.`);
    try {
      const second = reply === undefined ? first : format.parse(reply);
      return excess(second) < excess(first) ? second : first;
    } catch (error) {
      if (error instanceof BadReply) return first;
      throw error;
    }
  };
}

/** A new file takes the encoding and the line ends of the one that its lines come from. */
async function save(
  context: ModelTaskContext,
  tree: FileTree,
  origin: string,
  texts: Map<string, string>,
): Promise<Manifest> {
  const source = await tree.source(origin);
  const bytes = [...texts].map(([path, text]) => [path, source?.withText(text) ?? Buffer.from(text)] as const);
  return context.bus.files.write(context.task.run, new Map(bytes));
}

async function divide(input: SplitTask, context: ModelTaskContext): Promise<TaskResult> {
  const { module, limits, built } = input;
  const briefing = await startBriefing(context, input.sees, []);
  const { tree } = briefing;
  const text = await tree.text(module);
  if (text === undefined) throw new Unmovable([`${module} is not a text file of the repository.`]);
  const users = await tree.texts(usersOf(await readMap(context, input.map), module));
  const settings = [...(await tree.texts(LINT_SETTINGS)).values()].join("\n");
  const opened = await openModule({ path: module, text, paths: new Set(tree.paths), users, settings });
  if (!hasParts(opened)) throw new Unmovable([`${module} has fewer than two top-level declarations that can move.`]);
  const format = splitReply(input, opened);
  const split = await context.ask({
    briefing,
    sections: [
      { title: `The declarations of ${module}, with their lines and what they use`, text: outlineOf(opened) },
      { title: "Beside it", text: besideOf(tree, opened.pattern), expendable: 1 },
      {
        title: "Your task",
        text: `It has ${lineCount(text)} lines, and the limit is ${limits.lines}. ${SPLIT.trim()} ${rulesOf(opened)}`,
      },
    ],
    format,
    refine: shortening(format, opened, limits.lines),
  });
  const { texts, parts } = await divideTests(input, split, tree);
  const code = await save(context, tree, module, split.files);
  return { kind: "split", parts, code, tests: built?.tests ? await save(context, tree, built.tests, texts) : {} };
}

function besideOf({ paths }: FileTree, pattern: string): string {
  const beside = paths.filter(
    (path) => posix.dirname(path) === posix.dirname(pattern) && posix.extname(path) === posix.extname(pattern),
  );
  return beside
    .slice(0, NAMES_SHOWN)
    .map((path) => posix.basename(path))
    .join(" ");
}

/** The model names the parts, and code moves the declarations. */
export async function splitModule(input: SplitTask, context: ModelTaskContext): Promise<TaskResult> {
  try {
    return await divide(input, context);
  } catch (error) {
    if (error instanceof Unmovable || error instanceof InputError) return { kind: "unusable", reason: error.message };
    throw error;
  }
}

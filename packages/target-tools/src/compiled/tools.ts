import { posix } from "node:path";
import { findSetup } from "@planmesh/ecosystems";
import type { Sandbox } from "@planmesh/sandbox";
import type { Inspection } from "@planmesh/targets";
import { bytesOf, textOf } from "../files.ts";
import { type Passage, readmePassages } from "../passages.ts";
import type { TargetTools, TestRun, Workspace } from "../tools.ts";
import { check, compile, reading } from "./check.ts";
import { type CompiledLanguage, ENTRY_MARK } from "./language.ts";
import { prepare } from "./prepare.ts";

const LOOKED_UP_NAMES = 4;

async function runTests(
  language: CompiledLanguage,
  workspace: Workspace,
  paths: readonly string[],
  timeMs: number,
): Promise<TestRun> {
  const { hollow = [] } = workspace;
  const files = new Map(language.completed(workspace.files));
  for (const path of hollow.length > 0 ? paths : []) {
    if (language.forHollowRun)
      files.set(path, bytesOf(await reading(language, textOf(files, path) ?? "", language.forHollowRun)));
  }
  const mark = posix.join(posix.dirname(hollow[0] ?? ""), ENTRY_MARK);
  let entryStarted = false;
  const run: Sandbox["run"] = async (command, toolchain) => {
    const result = await workspace.sandbox.run({ ...command, collect: [...(command.collect ?? []), mark] }, toolchain);
    entryStarted ||= result.collected.has(mark);
    return result;
  };
  const checkout = {
    sandbox: { ...workspace.sandbox, run },
    files,
    signal: workspace.signal,
    needs: workspace.project,
    timeMs,
  };
  const suite = await findSetup(files, { install: language.install }).runTests(checkout, paths);
  const errors = [...new Set(suite.unloaded.map(({ message }) => message.trim()))];
  const placeOf = (error: string): string => posix.normalize(/([\w./-]+\.\w+):\d+:\d+/.exec(error)?.[1] ?? "");
  return {
    exitCode: suite.exitCode,
    stoppedBy: suite.stoppedBy,
    reported: suite.named && !suite.stoppedBy,
    tests: suite.tests,
    errors,
    hollowFault: errors.find((error) => hollow.includes(placeOf(error))),
    entryStarted,
    output: suite.output,
  };
}

/** Each package's overview, and what it says of the names that `about` takes from it. */
async function passages(language: CompiledLanguage, workspace: Workspace, about: string): Promise<Passage[]> {
  const files = language.completed(workspace.files);
  const setup = findSetup(files, { install: language.install });
  const docs = (name: string): Promise<string> => setup.docs({ ...workspace, files }, name);
  const mentioned = [...new Set(about.match(/\w+(\.|::)\w+/g))].map((text) => text.split(/\.|::/));
  const found: Passage[] = [];
  for (const source of [...workspace.project.packages, ...workspace.project.devPackages].flatMap(
    (spec) => language.nameOf(spec) ?? [],
  )) {
    const words = source.replaceAll("-", "_").split(/[/.]/);
    found.push(...readmePassages(source, (await docs(source)).replaceAll(/^\/\/! ?/gm, "")));
    for (const [owner, name] of mentioned.filter(([first = ""]) => words.includes(first)).slice(0, LOOKED_UP_NAMES)) {
      const text = await docs(`${source} ${name}`);
      if (text) found.push({ source, symbol: `${owner}.${name}`, text });
    }
  }
  return found;
}

async function inspect(
  language: CompiledLanguage,
  { files }: Workspace,
  paths: readonly string[],
): Promise<Map<string, Inspection>> {
  const { isModule, isTest, definedNames } = language.profile;
  const inspections = new Map<string, Inspection>();
  for (const path of paths.filter((one) => isModule(one) || isTest(one))) {
    await reading(language, textOf(files, path) ?? "", (root) => {
      const { paths: imports, packages } = language.imports(root, path, files, []);
      const declarations = [...language.declarations(root)].filter(([name, text]) =>
        definedNames(path, text).includes(name),
      );
      inspections.set(path, { imports, packages, declarations: new Map(declarations) });
    });
  }
  return inspections;
}

export function compiledTools(language: CompiledLanguage): TargetTools {
  return {
    prepare: (workspace, earlier) => prepare(language, workspace, earlier),
    check: (workspace, component) => check(language, workspace, component),
    runTests: (workspace, paths, timeMs) => runTests(language, workspace, paths, timeMs),
    runCommand(workspace, command, { timeMs, outputBytes }) {
      const files = language.completed(workspace.files);
      const checkout = { ...workspace, files, needs: workspace.project, timeMs };
      return findSetup(files, { install: language.install }).runCommand(checkout, command, outputBytes);
    },
    checkTypes: async (workspace) => [
      ...language.omissions(workspace.files),
      ...(await compile(language, workspace, "all", workspace.project.rootModule ?? language.manifest)),
    ],
    passages: (workspace, about) => passages(language, workspace, about),
    inspect: (workspace, paths) => inspect(language, workspace, paths),
    familyOf: (testName) => testName.replace(/\/.*/s, ""),
  };
}

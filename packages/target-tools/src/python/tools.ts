import { randomUUID } from "node:crypto";
import { type ComponentUnderTest, InputError, PermanentError, TransientError } from "@planmesh/contracts";
import { type Command, type CommandResult, type Files, providing } from "@planmesh/sandbox";
import type { Inspection } from "@planmesh/targets";
import { MANIFEST, nameOf } from "@planmesh/targets/python";
import { z } from "zod";
import { bytesOf, textOf } from "../files.ts";
import { type Passage, readmePassages } from "../passages.ts";
import type { StaticCheck, TargetTools, TestRun, Variant, Workspace } from "../tools.ts";
import { prepare } from "./prepare.ts";
import { mayBeSpoilt, readReport, readVariants, reportFiles } from "./report.ts";
import { declaredBy, toolchainOf } from "./toolchain.ts";

const ANSWER = ".planmesh/answer.json";
const TOOL_TIME_MS = 60_000;
const ONE_TEST_TIME_MS = 30_000;

const Lines = z.array(z.string());
const Checked = z.object({
  faults: z.object({ interface: Lines, code: Lines, tests: Lines }),
  imports: z.record(z.string(), z.object({ paths: Lines, unresolved: Lines })),
  typeErrors: Lines.default([]),
  hollow: z.record(z.string(), z.string()),
});
const Pairs = z.array(z.tuple([z.string(), z.string()]));
const Documented = z.array(z.object({ source: z.string(), readme: z.string(), symbols: Pairs }));
const Surveyed = z.record(
  z.string(),
  z.union([z.object({ fault: z.string() }), z.object({ imports: Lines, packages: Lines, declarations: Pairs })]),
);

interface Invocation extends Pick<Command, "files" | "environment" | "services" | "collect" | "limits"> {
  tool: string;
  request: object;
  /** Python's own options. */
  flags: string[];
}

async function invoke(workspace: Workspace, { tool, request, flags, ...command }: Invocation): Promise<CommandResult> {
  const toolchain = await toolchainOf(workspace);
  return workspace.sandbox.run(
    {
      ...command,
      argv: [`${toolchain.path}/bin/python`, ...flags, `${toolchain.path}/tools`, tool],
      files: new Map([...command.files, [".planmesh/request.json", bytesOf(JSON.stringify(request))]]),
      pathPrefix: [`${toolchain.path}/bin`],
      signal: workspace.signal,
    },
    toolchain,
  );
}

function pythonFiles(files: Files): Files {
  return new Map([...files].filter(([path]) => path.endsWith(".py")));
}

/** Runs a tool that only reads the project's Python files. Isolated and without `site`, it can import none of them. */
async function ask(workspace: Workspace, tool: string, request: object, timeMs = TOOL_TIME_MS): Promise<unknown> {
  const files = pythonFiles(workspace.files);
  const outcome = await invoke(workspace, {
    tool,
    request,
    flags: ["-I", "-S"],
    files,
    collect: [ANSWER],
    limits: { timeMs },
  });
  const answer = textOf(outcome.collected, ANSWER);
  if (outcome.stoppedBy) throw new TransientError(`Reading the Python files reached the ${outcome.stoppedBy} limit.`);
  if (!answer) throw new PermanentError(`The Python files could not be read: ${outcome.stderr.slice(-1_000)}`);
  return JSON.parse(answer);
}

function packagesBeyondPytest(workspace: Workspace): string[] {
  const { packages, devPackages } = declaredBy(workspace);
  return [...packages, ...devPackages].filter((requirement) => nameOf(requirement) !== "pytest");
}

async function check(workspace: Workspace, component: ComponentUnderTest): Promise<StaticCheck> {
  const { faults, typeErrors, imports, hollow } = Checked.parse(
    await ask(workspace, "check", { component, ...declaredBy(workspace) }),
  );
  return {
    faults,
    typeErrors,
    imports: new Map(Object.entries(imports)),
    hollow: new Map(Object.entries(hollow).map(([path, text]) => [path, bytesOf(text)])),
  };
}

async function runTests(
  workspace: Workspace,
  paths: readonly string[],
  timeMs: number,
  wanted: readonly Variant[] = [],
): Promise<TestRun> {
  const { files, hollow = [], project, sandbox } = workspace;
  const confined = sandbox.kind !== "none";
  // Variants share one sandbox, so all that a run can change must be in view there. A database is not.
  const given = confined && !providing(project).services?.length ? wanted : [];
  const secret = randomUUID();
  const sources = [...pythonFiles(files).keys(), MANIFEST];
  const testSeconds = Math.min(ONE_TEST_TIME_MS, timeMs / 2) / 1_000;
  const variants = given.map(({ path, bytes }) => ({ path, content: Buffer.from(bytes).toString("latin1") }));
  const outcome = await invoke(workspace, {
    tool: "run",
    request: { secret, paths, sources, hollow, testSeconds, variants, confined },
    flags: [],
    files,
    ...providing(project, {
      PYTHONHASHSEED: "0",
      PYTHONUTF8: "1",
      ...(packagesBeyondPytest(workspace).length === 0 ? { PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" } : {}),
    }),
    collect: reportFiles(given.length),
    limits: { timeMs },
  });
  const run = readReport(outcome, secret);
  if (given.length === 0) return run;
  if (mayBeSpoilt(run, outcome)) return runTests(workspace, paths, timeMs);
  return { ...run, variants: readVariants(outcome, secret, given.length) };
}

const runCommand: TargetTools["runCommand"] = async (workspace, command, limits) => {
  const { sandbox, project, files, signal } = workspace;
  const toolchain = await toolchainOf(workspace);
  const [argv, pathPrefix] = [["sh", "-c", command], [`${toolchain.path}/bin`]];
  return sandbox.run(
    { argv, files, pathPrefix, limits, signal, ...providing(project, { PYTHONPATH: "src" }) },
    toolchain,
  );
};

async function checkTypes(workspace: Workspace, timeMs: number): Promise<{ path: string; message: string }[]> {
  const paths = [...pythonFiles(workspace.files).keys()].filter((path) => path.startsWith("src/"));
  const answer = await ask(workspace, "syntax", { paths }, timeMs);
  return z.array(z.object({ path: z.string(), message: z.string() })).parse(answer);
}

/** A package that crashes or hangs when imported has no documentation, which is no reason to stop a build. */
async function passages(workspace: Workspace, about: string): Promise<Passage[]> {
  const packages = packagesBeyondPytest(workspace);
  if (packages.length === 0) return [];
  const outcome = await invoke(workspace, {
    tool: "docs",
    request: { packages, about },
    flags: ["-I"],
    files: new Map(),
    collect: [ANSWER],
    limits: { timeMs: TOOL_TIME_MS },
  });
  const answer = outcome.exitCode === 0 ? textOf(outcome.collected, ANSWER) : undefined;
  return Documented.parse(JSON.parse(answer ?? "[]")).flatMap(({ source, readme, symbols }) => [
    ...symbols.map(([symbol, text]) => ({ source, symbol, text })),
    ...readmePassages(source, readme),
  ]);
}

async function inspect(workspace: Workspace, paths: readonly string[]): Promise<Map<string, Inspection>> {
  const request = { paths: paths.filter((path) => path.endsWith(".py")) };
  const surveyed = Surveyed.parse(await ask(workspace, "survey", request));
  return new Map(
    paths.map((path) => {
      const found = surveyed[path] ?? { imports: [], packages: [], declarations: [] };
      if ("fault" in found) throw new InputError(`${found.fault}. Correct the file and try again.`);
      return [path, { ...found, declarations: new Map(found.declarations) }];
    }),
  );
}

export const pythonTools: TargetTools = {
  prepare,
  check,
  runTests,
  runCommand,
  checkTypes,
  passages,
  inspect,
  familyOf: (testName) => testName.replace(/\[.*$/s, ""),
};

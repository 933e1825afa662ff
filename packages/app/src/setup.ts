import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Commands, GRAPH_FILE, GRAPH_VERSION, InputError, needsOf } from "@planmesh/contracts";
import { findSetup, type Setup, type SuiteRun } from "@planmesh/ecosystems";
import { renderSettings } from "@planmesh/graph";
import { withSandbox } from "@planmesh/host/sandbox";
import { allFiles, type Files, hasProject, readRepository, writeProjectFiles } from "@planmesh/repository";
import { runBaseline } from "@planmesh/verify";
import type { Findings } from "./check.ts";
import { givenCommands, plainRepository, readProject } from "./project.ts";
import type { Request } from "./request.ts";
import { withTurn } from "./turns.ts";

const OUTPUT_CHARACTERS = 4_000;

async function readSetup(request: Request): Promise<{ name: string; files: Files; setup: Setup }> {
  const commands = { ...plainRepository(request.folder)?.commands, ...givenCommands(request) };
  const { name, snapshot } = await readRepository(request.folder);
  const files = await allFiles(snapshot);
  return { name, files, setup: findSetup(files, commands) };
}

function failuresOf({ exitCode, tests, unloaded, output }: SuiteRun): string[] {
  const failed = tests.filter(({ status }) => status === "failed");
  const named = [
    ...unloaded.map(({ file, message }) => `${file} does not load: ${message}`),
    ...failed.map(({ file, name }) => `${file ? `${file}: ` : ""}${name} fails`),
  ];
  return exitCode === 0 && named.length === 0 ? [] : [...named, `The tests ended with status ${exitCode}:\n${output}`];
}

/** Runs a repository's own tests and checks in the sandbox, as they are run before a change. */
export async function checkRepository(request: Request): Promise<Findings & { name: string; commands: Commands }> {
  const { name, files, setup } = await readSetup(request);
  const { folder, signal } = request;
  const isBuilt = hasProject(folder) && !plainRepository(folder);
  const needs = needsOf(isBuilt ? (await readProject(request)).graph : plainRepository(folder));
  const ran = await withSandbox(request, (sandbox) => runBaseline(setup, { sandbox, files, needs, signal }));
  if ("problem" in ran) throw new InputError(ran.problem);
  const problems = ran.suite ? failuresOf(ran.suite) : [];
  const unchecked = ran.suite ? [] : ["No way to run tests was found. Give one with --test."];
  for (const { command, passed, findings, unavailable } of ran.checks) {
    if (unavailable) unchecked.push(`${command}: ${unavailable}`);
    else if (!passed) problems.push([`${command} fails:`, ...findings].join("\n").slice(0, OUTPUT_CHARACTERS));
  }
  const testsPassed = ran.suite?.tests.filter(({ status }) => status === "passed").length ?? 0;
  return { name, commands: setup.commands, problems, warnings: [], testsPassed, unchecked };
}

/** Writes a short `planmesh.yaml` with the repository's commands, for the user to read and commit. */
export function init(request: Request): Promise<{ path: string; ecosystem: string; commands: Commands }> {
  const { folder } = request;
  const path = join(folder, GRAPH_FILE);
  return withTurn(request, async () => {
    if (existsSync(path)) throw new InputError(`${path} is there already. Edit it, or delete it to start again.`);
    if (!plainRepository(folder))
      throw new InputError(
        `${folder} is not in a git repository. Make it one with: git init; or name another with -C.`,
      );
    const { name, setup } = await readSetup(request);
    const { ecosystem } = setup;
    // An empty list would switch off the checks that the repository gains later.
    const commands = { ...setup.commands, checks: setup.commands.checks?.length ? setup.commands.checks : undefined };
    const usable =
      name
        .replaceAll(/[^\w.-]+/g, "-")
        .replace(/^[^A-Za-z0-9]+/, "")
        .slice(0, 64) || "repository";
    await writeProjectFiles(folder, {
      [GRAPH_FILE]: renderSettings({ version: GRAPH_VERSION, name: usable, commands }),
    });
    return { path, ecosystem, commands };
  });
}

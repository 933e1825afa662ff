import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Commands, GRAPH_FILE, GRAPH_VERSION, InputError } from "@planmesh/contracts";
import { type Checkout, findSetup, InstallFailure, type Setup } from "@planmesh/ecosystems";
import { renderSettings } from "@planmesh/graph";
import { withSandbox } from "@planmesh/host/sandbox";
import { allFiles, type Files, readRepository, writeWhole } from "@planmesh/repository";
import type { Findings } from "./check.ts";
import { givenCommands, plainRepository } from "./project.ts";
import type { Request } from "./request.ts";
import { withTurn } from "./turns.ts";

const OUTPUT_CHARACTERS = 4_000;

async function readSetup(request: Request): Promise<{ name: string; files: Files; setup: Setup }> {
  const commands = { ...plainRepository(request.folder)?.commands, ...givenCommands(request) };
  const { name, snapshot } = await readRepository(request.folder);
  const files = await allFiles(snapshot);
  return { name, files, setup: findSetup(files, commands) };
}

async function testProblems(setup: Setup, checkout: Checkout): Promise<Pick<Findings, "problems" | "testsPassed">> {
  const { exitCode, stoppedBy, tests, unloaded, output } = await setup.runTests(checkout);
  const problems = [
    ...unloaded.map(({ file, message }) => `${file} does not load: ${message}`),
    ...tests
      .filter(({ status }) => status === "failed")
      .map(({ file, name }) => `${file ? `${file}: ` : ""}${name} fails`),
  ];
  if (stoppedBy || (exitCode !== 0 && problems.length === 0)) {
    const end = stoppedBy ? `was stopped at its limit of ${stoppedBy}` : `ended with status ${exitCode}`;
    problems.push(`${setup.commands.test} ${end}:\n${output.slice(-OUTPUT_CHARACTERS)}`);
  }
  return { problems, testsPassed: tests.filter(({ status }) => status === "passed").length };
}

async function runAll(setup: Setup, checkout: Checkout): Promise<Findings> {
  const missing = await setup.missingTools(checkout);
  if (missing.length > 0) throw new InputError(missing.join("\n"));
  const { test } = setup.commands;
  const { problems, testsPassed } = test ? await testProblems(setup, checkout) : { problems: [], testsPassed: 0 };
  const unchecked = test ? [] : ["No way to run tests was found. Give one with --test."];
  for (const { command, passed, findings, unavailable } of await setup.runChecks(checkout)) {
    if (unavailable) unchecked.push(`${command}: ${unavailable}`);
    else if (!passed) problems.push([`${command} fails:`, ...findings].join("\n").slice(0, OUTPUT_CHARACTERS));
  }
  return { problems, warnings: [], testsPassed, unchecked };
}

/** Runs a repository's own tests and checks in the sandbox, as they are before any change. */
export async function checkRepository(request: Request): Promise<Findings & { name: string; commands: Commands }> {
  const { name, files, setup } = await readSetup(request);
  const findings = await withSandbox(request, (sandbox) =>
    runAll(setup, { sandbox, files, signal: request.signal }),
  ).catch((error: unknown): Findings => {
    if (!(error instanceof InstallFailure)) throw error;
    return { problems: [error.message], warnings: [], testsPassed: 0 };
  });
  return { name, commands: setup.commands, ...findings };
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
    const { ecosystem, commands } = setup;
    const usable =
      name
        .replaceAll(/[^\w.-]+/g, "-")
        .replace(/^[^A-Za-z0-9]+/, "")
        .slice(0, 64) || "repository";
    await writeWhole(path, renderSettings({ version: GRAPH_VERSION, name: usable, commands }));
    return { path, ecosystem, commands };
  });
}

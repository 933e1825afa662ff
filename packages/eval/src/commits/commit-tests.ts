import { InputError } from "@planmesh/contracts";
import { InstallFailure, type Setup } from "@planmesh/ecosystems";
import type { Files, Sandbox } from "@planmesh/sandbox";
import { z } from "zod";
import type { Score } from "../results.ts";
import type { RealCommit } from "./history.ts";

const MAX_FAILURES = 50;
const MESSAGE_CHARACTERS = 600;
/** Stands for every test, where there is only an exit status to go by. */
const WHOLE_SUITE = "the test command";

/** The tests that pass on the commit, by name. */
export const CommitTests = z.object({
  /** Those that fail on its parent. */
  new: z.array(z.string()),
  kept: z.array(z.string()),
});
export type CommitTests = z.infer<typeof CommitTests>;

export interface Suite {
  commit: RealCommit;
  setup: Setup;
  sandbox: Sandbox;
  signal: AbortSignal;
}

/** Runs the tests on this code, as they are written and configured in the commit, or in another tree. */
async function runOn(code: Files, { commit, setup, sandbox, signal }: Suite, written = commit.after) {
  const run = await setup.runTests({ sandbox, files: setup.withOldTests(code, written), signal });
  const tests = run.tests.map((test) => ({ ...test, name: [test.file, test.name].filter(Boolean).join(": ") }));
  const passed = tests.filter(({ status }) => status === "passed").map(({ name }) => name);
  return {
    passed: new Set(run.named || run.exitCode !== 0 ? passed : [WHOLE_SUITE]),
    messages: new Map(tests.map(({ name, message }) => [name, message])),
    loaded: run.unloaded.length === 0,
    otherwise: run.unloaded[0]?.message ?? run.output.slice(-MESSAGE_CHARACTERS),
  };
}

/** Throws `InputError` for a commit whose tests can't tell a solution from the parent. */
export async function findCommitTests(suite: Suite): Promise<CommitTests> {
  const { commit, setup, sandbox, signal } = suite;
  const refuse = (reason: string) => new InputError(`The commit ${commit.id.slice(0, 12)} can't be scored. ${reason}`);
  if (setup.commands.test === undefined) throw refuse("No way to run its tests was found. Give one with --test.");
  const missing = await setup.missingTools({ sandbox, files: commit.after, signal });
  if (missing.length > 0) throw refuse(missing.join(" "));
  const run = (code: Files, written?: Files) =>
    runOn(code, suite, written).catch((error: unknown) => {
      throw error instanceof InstallFailure ? refuse(`Give an --install command that works. ${error.message}`) : error;
    });
  const after = await run(commit.after);
  if (after.passed.size === 0) {
    throw refuse(
      `Its own tests do not pass with \`${setup.commands.test}\`. Give a --test command.\n${after.otherwise}`,
    );
  }
  const before = await run(commit.before);
  const names = [...after.passed].sort();
  const failing = names.filter((name) => !before.passed.has(name));
  if (failing.length === 0)
    throw refuse("None of its tests fails on its parent. Choose a commit that adds such a test.");
  // One new test that does not compile on the parent takes the old ones beside it along.
  const old = before.loaded ? undefined : await run(commit.before, commit.before);
  const truly = failing.filter((name) => before.messages.has(name) || !old?.passed.has(name));
  const added = new Set(truly.length > 0 ? truly : failing);
  return { new: [...added], kept: names.filter((name) => !added.has(name)) };
}

/** A test that did not run has failed. */
export async function scoreChange(suite: Suite, tests: CommitTests, solution: Files): Promise<Score> {
  const { passed, messages, otherwise } = await runOn(solution, suite).catch((error: unknown) => {
    if (!(error instanceof InstallFailure)) throw error;
    return { passed: new Set<string>(), messages: new Map<string, string>(), otherwise: error.message };
  });
  const all = [...tests.new, ...tests.kept];
  const failed = all.filter((name) => !passed.has(name));
  const messageOf = (name: string) =>
    (messages.get(name) ?? `It did not pass. ${otherwise}`).slice(0, MESSAGE_CHARACTERS);
  return {
    passed: all.length - failed.length,
    total: all.length,
    failures: failed.slice(0, MAX_FAILURES).map((name) => ({ name, message: messageOf(name) })),
    new: { passed: tests.new.filter((name) => passed.has(name)).length, total: tests.new.length },
  };
}

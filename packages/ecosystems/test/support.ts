import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import type { Sandbox } from "@planmesh/sandbox";
import { afterAll, beforeAll } from "vitest";
import { openTestSandbox } from "../../../test/support/sandbox.ts";
import { findSetup } from "../src/index.ts";

/** A tree from texts, and from objects as JSON. Null leaves a file out. */
export const tree = (texts) =>
  new Map(
    Object.entries(texts)
      .filter(([, text]) => text !== null)
      .map(([path, text]) => [path, Buffer.from(typeof text === "string" ? text : JSON.stringify(text))]),
  );
export const textsOf = (files) =>
  Object.fromEntries([...files].map(([path, bytes]) => [path, Buffer.from(bytes).toString()]));
export const statuses = ({ tests }) => Object.fromEntries(tests.map((one) => [`${one.file}: ${one.name}`, one.status]));
export const unloadedIn = ({ unloaded }) => unloaded.map(({ file }) => file);

/** Opens a sandbox with an empty cache for a file's tests. Returns a function that makes a repository to run in it. */
export function useRepositories() {
  let sandbox: Sandbox;
  let cache: string;
  beforeAll(async () => {
    cache = mkdtempSync(join(tmpdir(), "ecosystems-"));
    sandbox = await openTestSandbox({ ...process.env, PLANMESH_CACHE: cache });
  });
  afterAll(async () => {
    await sandbox.close();
    rmSync(cache, { recursive: true, force: true });
  });

  return (texts, given = {}) => {
    const files = tree(texts);
    const setup = findSetup(files, given);
    const installs = new Set();
    const toolchain = (key, install) => {
      installs.add(key);
      return sandbox.toolchain(key, install);
    };
    const checkout = (all) => ({ sandbox: { ...sandbox, toolchain }, files: all });
    const at = (changes = {}) => checkout(tree({ ...texts, ...changes }));
    return {
      setup,
      at,
      /** The keys of the installs that it has used. */
      installs,
      test: (changes, only) => setup.runTests(at(changes), only),
      oldTests: (changes) => setup.runTests(checkout(setup.withOldTests(at(changes).files, files))),
      checks: (changes) => setup.runChecks(at(changes)),
      relock: async (changes, before = {}) => textsOf(await setup.relock(at(changes), tree({ ...texts, ...before }))),
      async run(command, changes) {
        const { stdout, stderr } = await setup.runCommand(at(changes), command);
        return `${stdout}${stderr}`.trim();
      },
    };
  };
}

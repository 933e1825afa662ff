import { type Commands, PermanentError } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";
import { kindOfPath } from "@planmesh/targets";
import { checkRunOf } from "./checks.ts";
import type { Check, Ecosystem } from "./ecosystem.ts";
import { go } from "./go/index.ts";
import { installed } from "./install.ts";
import { node } from "./node/index.ts";
import { other } from "./other.ts";
import { python } from "./python/index.ts";
import { relocked } from "./relock.ts";
import { finished } from "./report.ts";
import { type Installed, runScript, runTestScript, WHOLE_OUTPUT_BYTES } from "./run.ts";
import { rust } from "./rust/index.ts";
import type { Checkout, Setup } from "./setup.ts";
import { lacking } from "./tools.ts";
import { decode, pathsOf, quote, textOf } from "./tree.ts";

const ECOSYSTEMS = [python, node, go, rust];
const DOCS_CHARACTERS = 8000;

/** The one that the given commands speak of; else, of those with a manifest, the one with most of the code. */
function ecosystemOf(files: Files, given: Commands): Ecosystem {
  const code = [...files.keys()].filter((path) => ["source", "test"].includes(kindOfPath(path)));
  const sizeOf = (sources: RegExp): number => code.filter((path) => sources.test(path)).length;
  const bySize = ECOSYSTEMS.toSorted((a, b) => sizeOf(b.sources) - sizeOf(a.sources));
  const named = [given.test, given.install].flatMap((text) =>
    bySize.filter(({ programs }) => programs.test(text ?? "")),
  );
  const declared = bySize.filter(({ manifests }) => pathsOf(files, manifests).length > 0);
  const foreign = sizeOf(/\.(java|kt|scala|rb|php|pl|pm|lua|cs|swift|c|cc|cpp|exs?|sh|tcl)$/);
  const dominant = (one: Ecosystem): boolean => sizeOf(one.sources) > foreign;
  return (
    named[0] ??
    declared.find((one) => !given.test || dominant(one)) ??
    [python, node].toSorted((a, b) => bySize.indexOf(a) - bySize.indexOf(b)).find(dominant) ??
    other
  );
}

/** The files of the tree that a command names, such as a script that it runs. */
function namedIn(command: string | undefined, files: Files): string[] {
  const names = (command ?? "").split(/[\s"';&|=<>()]+/).map((word) => word.replace(/^\.\//, ""));
  return names.filter((name) => files.has(name));
}

function withOldTests(ecosystem: Ecosystem, given: Commands, after: Files, before: Files): Files {
  const runners = namedIn(given.test, before).filter(
    (path) => kindOfPath(path) !== "manifest" && /test|spec|check/i.test(path),
  );
  const testOnly = new Set([...ecosystem.testOnlyFiles(before), ...ecosystem.testOnlyFiles(after), ...runners]);
  const isTest = (path: string): boolean => testOnly.has(path) || kindOfPath(path) === "test";
  const files = new Map([...before].filter(([path]) => isTest(path)));
  for (const [path, bytes] of after) {
    if (isTest(path)) continue;
    const old = before.get(path);
    files.set(path, bytes);
    if (old && Buffer.compare(old, bytes) === 0) continue;
    const text = decode(bytes);
    const restored = ecosystem.withOldTests(path, text, old && decode(old));
    if (restored !== text) files.set(path, Buffer.from(restored));
  }
  for (const path of before.keys()) {
    const left = files.has(path) ? "" : ecosystem.withOldTests(path, "", textOf(before, path));
    if (left && !ecosystem.sources.test(path)) files.set(path, Buffer.from(left));
  }
  return files;
}

/**
 * How a repository is installed, tested and checked. `files` settles the ecosystem; each method reads the rest from
 * the tree that it is given, so a change to a manifest or a test script takes effect.
 */
export function findSetup(files: Files, given: Commands): Setup {
  const ecosystem = ecosystemOf(files, given);
  const checksOf = (tree: Files): Check[] =>
    given.checks?.map((command) => ({ command })) ?? ecosystem.checks({ files: tree, given });
  const found = ecosystem.commands({ files, given });
  const [install, test] = [given.install ?? found.install, given.test ?? found.test];

  async function prepare(checkout: Checkout): Promise<Installed> {
    const plan = ecosystem.install({ files: checkout.files, given });
    const inputs = [...plan.inputs, ...namedIn(given.install, checkout.files)];
    return { checkout, toolchain: await installed(checkout, { ...plan, inputs }), enter: ecosystem.enter };
  }

  return {
    ecosystem: ecosystem.name,
    commands: {
      ...(install && { install }),
      ...(test && { test }),
      checks: checksOf(files).map(({ command }) => command),
    },
    missingTools: (checkout) => lacking(checkout, ecosystem.tools({ files: checkout.files, given })),
    async relock(checkout, before) {
      const plan = ecosystem.relock(checkout.files, before);
      return plan ? relocked(checkout, plan.script, plan.locks) : new Map();
    },
    withOldTests: (after, before) => withOldTests(ecosystem, given, after, before),
    async runTests(checkout, wanted) {
      if (!test) throw new PermanentError("No way to run this repository's tests was found. Give one with --test.");
      const present = wanted?.filter((path) => checkout.files.has(path));
      const only = present?.length && present.every((path) => ecosystem.testFiles.test(path)) ? present : undefined;
      const tree = await prepare(checkout);
      const job = { files: checkout.files, given, only, run: (script: string) => runTestScript(tree, script) };
      return finished(await ecosystem.test(job), checkout.files);
    },
    async runChecks(checkout) {
      const checks = checksOf(checkout.files);
      if (checks.length === 0) return [];
      const tree = await prepare({ ...checkout, needs: { env: checkout.needs?.env } });
      return Promise.all(
        checks.map(async (check) => {
          const script = `sh -c ${quote(check.script ?? check.command)} 2>&1`;
          return checkRunOf(check, await runScript(tree, script, { outputBytes: WHOLE_OUTPUT_BYTES }), checkout.files);
        }),
      );
    },
    runCommand: async (checkout, command, outputBytes) =>
      runScript(await prepare(checkout), `sh -c ${quote(command)}`, { outputBytes }),
    async docs(checkout, about) {
      if (!ecosystem.docs || !/^[\w@][\w@/.: -]{0,200}$/.test(about)) return "";
      const { stdout } = await runScript(
        await prepare({ ...checkout, needs: {} }),
        `about=${quote(about.trim())}\n${ecosystem.docs}`,
      );
      return stdout.trim().slice(0, DOCS_CHARACTERS);
    },
  };
}

// `npm run bench:bugs -- PROJECT BUGS`: how many of the bugs in the folder BUGS the tests of PROJECT catch.
// PROJECT is a git repository, such as a demo's result. Each bug is a .json file: { "path", "search", "replace" }.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { needsOf } from "@planmesh/contracts";
import { findSetup } from "@planmesh/ecosystems";
import { parseProjectFile } from "@planmesh/graph";
import { kindOfPath } from "@planmesh/targets";
import { decodeText } from "@planmesh/text";
import { z } from "zod";
import { notPassing } from "../../packages/verify/src/change/test-results.ts";
import { verdictOn } from "../../packages/verify/src/planted-faults.ts";
import { git } from "../support/cli.ts";
import { openTestSandbox } from "../support/sandbox.ts";

const Bug = z.object({ path: z.string(), search: z.string().min(1), replace: z.string() });

const [project, folder] = process.argv.slice(2);
if (!project || !folder) throw new Error("Usage: npm run bench:bugs -- PROJECT BUGS");
const paths = git(project, "ls-files", "-z").split("\0").filter(Boolean);
const files = new Map(paths.map((path) => [path, readFileSync(join(project, path))]));
const textOf = (path: string) => (files.has(path) ? decodeText(files.get(path), path) : "");

function withBug(name: string) {
  const { path, search, replace } = Bug.parse(JSON.parse(decodeText(readFileSync(join(folder, name)), name)));
  const parts = textOf(path).split(search);
  if (kindOfPath(path) === "test" || search === replace) throw new Error(`${name} changes no code.`);
  if (parts.length !== 2) throw new Error(`${name}: its search occurs ${parts.length - 1} times in ${path}, not once.`);
  return new Map(files).set(path, Buffer.from(parts.join(replace)));
}

const names = readdirSync(folder).filter((name) => name.endsWith(".json"));
const bugs = names.sort().map((name) => ({ name, tree: withBug(name) }));
const { graph, settings = graph } = files.has("planmesh.yaml") ? parseProjectFile(textOf("planmesh.yaml")) : {};
const sandbox = await openTestSandbox();
try {
  const setup = findSetup(files, settings?.commands ?? {});
  const checkout = { sandbox, files, needs: needsOf(settings) };
  const startMs = Date.now();
  const before = await setup.runTests(checkout);
  const timeMs = 4 * (Date.now() - startMs) + 30_000;
  const passing = before.tests.filter(({ status }) => status === "passed");
  if (passing.length === 0) throw new Error(`No test passes without a bug.\n${before.output}`);

  const counts = { "caught by an assertion": 0, "caught by a crash or a hang": 0, missed: 0 };
  console.log("| Bug | Verdict | Tests that fail |\n| --- | --- | --- |");
  for (const { name, tree } of bugs) {
    const failing = notPassing(passing, await setup.runTests({ ...checkout, files: tree, timeMs }));
    const verdict = { caught: "caught by an assertion", void: "caught by a crash or a hang", survived: "missed" }[
      verdictOn(failing)
    ];
    counts[verdict]++;
    console.log(`| ${name} | ${verdict} | ${failing.length} |`);
  }
  const parts = Object.entries(counts).map(([verdict, count]) => `${count} ${verdict}`);
  console.log(
    `\n${passing.length} tests catch ${bugs.length - counts.missed} of ${bugs.length} bugs: ${parts.join(", ")}.`,
  );
} finally {
  await sandbox.close();
}

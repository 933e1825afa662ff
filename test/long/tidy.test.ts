import { expect, test } from "vitest";
import { parse } from "yaml";
import { edit, git, read, runPython, temporaryFolder } from "../support/cli.ts";
import { file } from "../support/scripted-model.ts";
import { smallRepository } from "../support/small-repository.ts";
import { is, workbench } from "../support/workbench.ts";

const parts = (...all: [id: string, file: string, ...moves: string[]][]) =>
  JSON.stringify({ parts: all.map(([id, path, ...moves]) => ({ id, purpose: `Holds ${id}.`, file: path, moves })) });
const subjects = (folder: string) => git(folder, "log", "--format=%s").split("\n");

const BAND = "export const band = (x) => (x < 1 ? 0 : x < 2 ? 1 : x < 3 ? 2 : 3);\n";
const SIMPLE_BAND = "export const band = (x) => [1, 2, 3].filter((top) => !(x < top)).length;\n";
const FEES = `// A tenth.
const RATE = 10;

/** What is charged. */
export function fee(amount) {
  return amount / RATE;
}

export function label(amount) {
  return fee(amount) + " EUR";
}

${BAND}`;
const REPOSITORY = {
  "src/fees.js": FEES.replaceAll("\n", "\r\n"),
  "planmesh.yaml": "version: 1\nname: tariff\nlimits: {lines: 10, complexity: 3}\n",
};

test("tidy splits with no writer, corrects a cycle, simplifies with no new test, and commits each by itself", async () => {
  const { run, folder, expectStatus } = await smallRepository(({ task, round }) => {
    if (task === "code")
      return file("src/fees.js", read(folder, "src/fees.js").replaceAll("\r", "").replace(BAND, SIMPLE_BAND));
    if (task === "split") return parts(["charge", "src/charge.js", round === 1 ? "label" : "fee"]);
  }, REPOSITORY);
  expect(JSON.parse((await run("health", "--json")).stdout)).toMatchObject({
    figures: { longModules: 1, complexFunctions: 1 },
    functions: [{ path: "src/fees.js", name: "band", complexity: 4 }],
  });
  expect(await run("tidy", "--dry-run")).toMatchObject({
    calls: [],
    stdout: expect.stringContaining("Split src/fees.js"),
  });
  expect((await expectStatus(2, "tidy", "src/fess.js")).stderr).toContain('Did you mean "src/fees.js"?');

  const { calls, stdout } = await run("tidy");
  expect(calls).toEqual(["code", "review", "split", "split"]);
  expect(subjects(folder)).toEqual(["Simplify src/fees.js", "Split charge out of fees.js", "Work out fees"]);
  expect(git(folder, "diff", "--name-only", "HEAD~2")).toBe("src/charge.js\nsrc/fees.js");
  expect(read(folder, "src/charge.js")).toBe(
    `// Holds charge.\n\n${FEES.split("\nexport function label")[0]}`.replaceAll("\n", "\r\n"),
  );
  expect(stdout).toMatch(/over 10 lines: 1 → 0.*\n.*complexity 3: 1 → 0/);
  expect(await run("tidy")).toMatchObject({ calls: [], stdout: expect.stringContaining("Nothing") });
});

test("a split that an old test does not survive leaves nothing, and goes to no writer", async () => {
  const reading = `import { match } from "node:assert";
import { readFileSync } from "node:fs";
import test from "node:test";
test("the rate is in the file", () => match(readFileSync("src/fees.js", "utf8"), /RATE/));
`;
  const { expectStatus, state } = await smallRepository(() => parts(["charge", "src/charge.js", "fee"]), {
    ...REPOSITORY,
    "src/fees.js": FEES.replace(BAND, ""),
    "test/file.test.js": reading,
  });
  const before = state();
  const { calls, stdout } = await expectStatus(1, "tidy");
  expect([calls, state()]).toEqual([["split"], before]);
  expect(stdout).toMatch(/src\/fees.js was not split.*the rate is in the file/s);
});

test("a recording of several simplifications replays", async () => {
  const paths = ["src/low.js", "src/high.js"];
  const { run, folder } = await smallRepository(
    ({ task, prompt }) =>
      task === "code" ? file(/Write only (\S+)\./.exec(prompt)?.[1] as string, SIMPLE_BAND) : undefined,
    { ...REPOSITORY, "src/fees.js": "export const fee = (x) => x / 10;\n", [paths[0]]: BAND, [paths[1]]: BAND },
  );
  const recording = temporaryFolder();
  await run("tidy", "--record", recording);
  git(folder, "reset", "--quiet", "--hard", "HEAD~2");
  expect((await run("tidy", "--replay", recording)).calls).toEqual([]);
  expect(paths.map((path) => read(folder, path))).toEqual([SIMPLE_BAND, SIMPLE_BAND]);
});

const GROWN = {
  python: {
    paths: ["src/tally/c1.py", "src/tally/own.py", "tests/test_c1.py", "tests/test_own.py"],
    padding: "# A remark.\n".repeat(13),
    before: "def own",
    tests: `from tally.c1 import own, total\n\n\n# It is two.\ndef test_R1_own():\n    assert own() == 2\n\n\ndef test_total():\n    assert total() == 2`,
  },
  typescript: {
    paths: ["src/c1.ts", "src/own.ts", "tests/c1.test.ts", "tests/own.test.ts"],
    padding: "// A remark.\n".repeat(13),
    before: "export function own",
    tests: `import { expect, test } from "vitest";\nimport { own, total } from "../src/c1.js";\n\n// It is two.\ntest("R1 own", () => expect(own()).toBe(2));\ntest("total", () => expect(total()).toBe(2));`,
  },
};

async function growing(target: keyof typeof GROWN, split: string | { status: number }) {
  const { paths, padding, before, tests } = GROWN[target];
  const bench = await workbench({
    size: 2,
    target,
    script(call, project) {
      if (is(call, "code", "c1")) return project.code(call).replace(before, padding + before);
      return is(call, "tests", "c1") ? file(paths[2], tests) : call.task === "split" ? split : undefined;
    },
  });
  edit(bench.folder, "planmesh.yaml", "root: c0", "limits: {lines: 18}\nroot: c0");
  return bench;
}

test.each(["python", "typescript"] as const)(
  "a %s module that outgrows its limit is split, with its tests and its graph",
  async (target) => {
    const [module, part, tests, moved] = GROWN[target].paths;
    const { run, folder } = await growing(target, parts(["own", part, "own"]));
    const { calls, stdout } = await run("build");
    expect(calls.filter((call) => call.endsWith("c1"))).toEqual(["code c1", "review c1", "split c1", "tests c1"]);
    expect(stdout).toMatch(/✓ Split own out of c1\.\w+\. Commit/);
    expect(git(folder, "show", "--name-only", "--format=").split("\n").sort()).toEqual(
      ["planmesh.lock", "planmesh.yaml", module, part, tests, moved].sort(),
    );
    const { components, changes } = parse(read(folder, "planmesh.yaml"));
    expect([components.own, components.c1.delegates, components.c1.covers, changes]).toEqual([
      { owner: "code", purpose: "Holds own.", files: [part], tests: moved, covers: ["R1"] },
      { own: "Holds own." },
      undefined,
      undefined,
    ]);
    expect([read(folder, moved), read(folder, tests)]).toEqual([
      expect.stringContaining("It is two"),
      expect.not.stringContaining("own"),
    ]);
    expect((await run("build")).stdout).toMatch(/up to date.\n2 of 2 requirements/);
  },
);

test("a module that a backlog makes too long is split once the backlog has ended", async () => {
  const { paths, padding } = GROWN.python;
  const steps = [{ intent: "Explain it", files: [paths[0]], refactoring: true }];
  const { run, folder } = await workbench({
    size: 2,
    script(call) {
      if (call.task === "change") return JSON.stringify({ summary: "Explain c1", steps });
      if (is(call, "code", "step-1")) return file(paths[0], padding + read(folder, paths[0]));
      return call.task === "split" ? parts(["own", paths[1], "own"]) : undefined;
    },
  });
  edit(folder, "planmesh.yaml", "root: c0", "limits: {lines: 18}\nroot: c0");
  await run("build");
  const { calls, stdout } = await run("change", "--each", temporaryFolder({ "1.txt": "Explain c1" }), "--yes");
  expect(calls).toEqual(["change", "code step-1", "review step-1", "split c1"]);
  expect(stdout).toMatch(/1 of 1 change committed.*over 18 lines: 0 → 1.*✓ Split own.*over 18 lines: 1 → 0/s);
  expect(subjects(folder).slice(0, 2)).toEqual(["Split own out of c1.py", "Explain c1"]);
});

test("a build whose split can't be had keeps its status, its last event and its place as the last run", async () => {
  const { run, folder } = await growing("python", { status: 400 });
  const { stdout, stderr } = await run("build", "--json");
  const last = JSON.parse(stdout.trim().split("\n").at(-1) as string);
  expect(last).toMatchObject({ type: "planmesh.run.succeeded", commit: git(folder, "rev-parse", "HEAD") });
  expect([stderr, runPython(folder, "tally.c0")]).toEqual([expect.stringContaining("c1.py was not split"), "3"]);
  expect((await run("status")).stdout).toContain(`Run ${last.correlationid} succeeded`);
});

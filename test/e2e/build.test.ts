import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { RunEvent } from "@planmesh/contracts";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { edit, git, planmesh, read, runPython, temporaryFolder, write } from "../support/cli.ts";
import { REQUEST } from "../support/projects.ts";
import { file } from "../support/scripted-model.ts";
import { is, workbench } from "../support/workbench.ts";

test("a requirement is split recursively and built, at three calls a component", async () => {
  const { run, folder, project, prompts } = await workbench({ size: 5, fanOut: 2, from: "nothing" });
  const { calls, stdout } = await run("build", REQUEST, "--yes", "--json");

  const ids = ["c0", "c1", "c2", "c3", "c4"];
  const perComponent = ["code", "review", "tests"].flatMap((task) => ids.map((id) => `${task} ${id}`));
  expect(calls).toEqual(["plan", "decompose c0", "decompose c1", ...perComponent].sort());
  expect(runPython(folder, "tally.c0")).toBe(String(project.total));
  expect(git(folder, "status", "--porcelain")).toBe("");
  expect(git(folder, "log", "--format=%s")).toBe("Build tally");
  expect(prompts("tests", "c3")[0]).toContain("Import the component like this: from tally.c3 import");
  expect(prompts("tests", "c3")[0]).not.toContain("return 4");
  expect(prompts("code", "c3")[0]).not.toContain("c4");

  const events = stdout
    .trim()
    .split("\n")
    .map((line) => RunEvent.parse(JSON.parse(line)));
  expect(events.map(({ sequence }) => sequence)).toEqual(events.map((_, index) => index + 1));
  expect(events.at(-1)).toMatchObject({ type: "planmesh.run.succeeded", data: { spending: { calls: 18 } } });

  expect((await run("graph")).stdout).toMatch(/^c0.*\n├─ c1.*\n│ {2}├─ c3.*\n│ {2}└─ c4.*\n└─ c2/);
  expect((await run("graph", "--format", "mermaid")).stdout).toContain("n0 --> n1");
  expect((await run("graph", "--format", "dot")).stdout).toContain('"c1" -> "c3";');
  expect(JSON.parse((await run("status", "--json")).stdout)).toMatchObject({
    status: "succeeded",
    project: { upToDate: true },
  });
  const report = JSON.parse((await run("report", "--json")).stdout);
  expect(report).toMatchObject({ verified: true, spending: { calls: 18, costUsd: null, models: ["scripted"] } });
  expect(report.requirements[3]).toMatchObject({
    status: "tested",
    owners: [{ component: "c3", tests: [{ name: "test_R3_own", passed: true }] }],
  });
});

test("a TypeScript project is built, with declarations that cost no call", async () => {
  const { run, folder, project } = await workbench({ size: 2, target: "typescript", from: "nothing" });
  project.graph.components.shapes = {
    kind: "types",
    files: ["src/shapes.ts"],
    interface: "export type Count = number;",
  };
  project.graph.components.c1.uses = ["shapes"];
  write(folder, "planmesh.yaml", stringify(project.graph));
  const { calls, text } = await run("build");
  expect(calls).toHaveLength(6);
  expect(read(folder, "src/shapes.ts")).toBe("export type Count = number;\n");
  expect(text).toMatch(/Warnings\n {2}c1: .*shapes/);
  expect(readdirSync(folder)).toEqual(
    expect.arrayContaining(["README.md", "package.json", "package-lock.json", ".gitignore"]),
  );
  await run("check");
});

test("open questions end the command with 3, and answers reach the planner", async () => {
  const questions = [
    { question: "Which base?", suggestion: "Ten" },
    { question: "Which sign?", suggestion: "Positive" },
  ];
  const { run, expectStatus, prompts } = await workbench({
    size: 1,
    from: "nothing",
    script: (call) => (is(call, "plan", undefined, 1) ? JSON.stringify({ questions }) : undefined),
  });
  expect((await expectStatus(3, "build", REQUEST)).text).toContain("1. Which base?\n     Suggested: Ten");
  expect((await expectStatus(3, "build")).calls).toEqual([]);
  expect((await expectStatus(2, "build", "--target", "typescript")).text).toContain("began with another --target");
  expect((await run("status")).stdout).toContain("Which sign?");
  expect((await expectStatus(2, "answer", "a", "b", "c")).text).toContain("3 answers to 2 questions");
  await run("answer", "Sixteen");
  expect(prompts("plan")[1]).toContain("- Which base? → Sixteen\n- Which sign? → Positive");
});

test("a planner that only asks is made to plan", async () => {
  const { expectStatus, prompts } = await workbench({
    size: 1,
    from: "nothing",
    script: () => JSON.stringify({ questions: [{ question: "And?", suggestion: "No" }] }),
  });
  await expectStatus(3, "build", REQUEST);
  await expectStatus(3, "answer", "x");
  await expectStatus(3, "answer", "y");
  expect((await expectStatus(1, "answer", "z")).text).toContain("The planner gave nothing usable");
  expect(prompts("plan")).toHaveLength(6);
});

test("a sentence as a requirement's id is numbered, a test file is supplied, and a plan that does not fit is told where", async () => {
  const { expectStatus, folder, prompts } = await workbench({
    size: 1,
    from: "nothing",
    async script(call, project) {
      const plan = JSON.parse((await project.reply(call)) as string);
      const root = { ...plan.root, tests: null, id: call.round === 1 ? "the root" : "c0" };
      return JSON.stringify({ ...plan, root, requirements: { "It adds up": "exactly" } });
    },
  });
  await expectStatus(0, "plan", REQUEST);
  expect(prompts("plan")[1]).toContain("root.id: an id is 1 to 64 ASCII letters");
  expect(parse(read(folder, "planmesh.yaml"))).toMatchObject({
    requirements: { R1: "It adds up: exactly" },
    components: { c0: { tests: "tests/test_c0.py" } },
  });
});

test("plan stops at the graph, and a build follows what a person made of it", async () => {
  const { run, folder } = await workbench({ size: 2, from: "nothing" });
  expect((await run("plan", REQUEST, "--yes")).calls).toEqual(["decompose c0", "plan"]);
  expect(git(folder, "ls-files")).toBe("planmesh.yaml");
  edit(folder, "planmesh.yaml", "own() == 2", "own() == 20 # more");
  await run("build");
  expect(runPython(folder, "tally.c0")).toBe("21");
  expect(git(folder, "status", "--porcelain")).toBe("");
});

test("recorded replies build the same project with no model", async () => {
  const { run, folder } = await workbench({ size: 1, from: "nothing" });
  const replies = temporaryFolder();
  await run("build", REQUEST, "--yes", "--record", replies);
  const cwd = temporaryFolder();
  const replayed = await planmesh(["build", "--file", "-", "--yes", "--replay", replies], { cwd, input: REQUEST });
  expect(replayed.status, replayed.text).toBe(0);
  expect(git(cwd, "rev-parse", "HEAD^{tree}")).toBe(git(folder, "rev-parse", "HEAD^{tree}"));
});

test("the user's samples reach the prompts and the tests, and the user's tests must pass as they are", async () => {
  const theirs =
    'from tally import c0\n\n\ndef test_sample():\n    assert c0.total() == int(open("inputs/sum.txt").read())\n';
  const outside = temporaryFolder({ "sum.txt": "1000", "test_mine.py": theirs });
  const { expectStatus, folder, prompts } = await workbench({
    size: 1,
    from: "nothing",
    script: (call) =>
      call.task === "diagnose" ? JSON.stringify({ blame: "test", diagnosis: "It wants too much." }) : undefined,
  });
  const flags = ["--input", join(outside, "sum.txt"), "--acceptance", join(outside, "test_mine.py")];
  const { text, calls } = await expectStatus(1, "build", REQUEST, "--yes", ...flags);
  expect(text).toContain("test_sample");
  expect(calls.filter((call) => call.startsWith("tests"))).toHaveLength(1);
  expect(prompts("plan")[0]).toMatch(/inputs\/sum.txt \(4 bytes\):\n1000[\s\S]*def test_sample/);
  expect(read(folder, "tests/test_mine.py")).toBe(theirs);
  write(folder, "inputs/sum.txt", "1");
  await expectStatus(0, "build");
});

test("a package that does not exist goes back to the planner, and the coder gets the installed one's documentation", async () => {
  const { run, folder, prompts } = await workbench({
    size: 1,
    from: "nothing",
    async script(call, project) {
      if (call.task === "packages") return JSON.stringify({ packages: ["tabulate==0.9.0"] });
      if (call.task !== "plan") return undefined;
      const plan = JSON.parse((await project.reply(call)) as string);
      return JSON.stringify({
        ...plan,
        packages: ["tabulate==99.0"],
        root: { ...plan.root, inline: ["Print with tabulate"] },
      });
    },
  });
  await run("build", REQUEST, "--yes");
  expect(prompts("packages")[0]).toContain("tabulate==99.0");
  expect(prompts("code", "c0")[0]).toContain("tabular_data");
  expect(parse(read(folder, "planmesh.yaml")).packages).toEqual(["tabulate==0.9.0"]);
  expect(read(folder, "requirements.lock")).toContain("tabulate==0.9.0");
});

test.each([
  ["the test file", "tests/test_c0.py"],
  ["the manifest", "pyproject.toml"],
  ["a path outside", "../escaped.py"],
])("a code reply that also writes %s is refused whole", async (_what, path) => {
  const { run, folder, prompts } = await workbench({
    size: 1,
    script: (call, project) =>
      is(call, "code", "c0", 1) ? project.code(call, { number: 666 }) + file(path, "planted") : undefined,
  });
  expect((await run("build")).calls).toEqual(["code c0", "code c0", "review c0", "tests c0"]);
  expect(prompts("code", "c0")[1]).toContain(`You may not write "${path}"`);
  expect(existsSync(join(folder, path)) && read(folder, path).includes("planted")).toBe(false);
});

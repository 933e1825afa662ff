import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { edit, git, read, runPython, temporaryFolder, write } from "../support/cli.ts";
import { builtProject, is, type Script, signal, workbench } from "../support/workbench.ts";

const SHAPE = { size: 3 };
const RAISE = {
  summary: "Raise the number of c1",
  requirements: { R1: "Part c1 counts for 20." },
  components: { c1: { behaviour: ["own() == 20"] } },
};
let built: string;

beforeAll(async () => {
  built = await builtProject(SHAPE);
});

function changing(plan: object = RAISE, script?: Script) {
  return workbench({
    ...SHAPE,
    from: { copy: built },
    script: (call, project) => script?.(call, project) ?? (call.task === "change" ? JSON.stringify(plan) : undefined),
  });
}

const raised =
  '<edit path="src/tally/c1.py">\n<<<<<<< SEARCH\n    return 2\n=======\n    return 20\n>>>>>>> REPLACE\n</edit>';

test("a change waits for approval, revises what it touches, and is one commit", async () => {
  const { run, expectStatus, folder, prompts } = await changing(RAISE, (call) =>
    is(call, "code", "c1") ? raised : undefined,
  );
  const before = git(folder, "rev-parse", "HEAD");
  const proposed = await expectStatus(3, "change", "Make part c1 count for 20");
  expect(proposed.calls).toEqual(["change"]);
  expect(proposed.text).toMatch(/\+ R1: Part c1 counts for 20\.[\s\S]*To be revised\n {2}c1: /);

  expect((await run("approve")).calls).toEqual(["code c1", "review c1", "tests c1"]);
  expect(prompts("code", "c1")[0]).toContain("Make part c1 count for 20");
  expect(runPython(folder, "tally.c0")).toBe("24");
  expect(git(folder, "log", "--format=%B", `${before}..`)).toMatch(
    /^Raise the number of c1\n\nAsked for: Make part c1 count for 20/,
  );
  expect(git(folder, "diff", "--name-only", before).split("\n")).toEqual([
    "README.md",
    "planmesh.lock",
    "planmesh.yaml",
    "src/tally/c1.py",
    "tests/test_c1.py",
  ]);
  expect(read(folder, "planmesh.yaml")).toMatch(/^# The plan, by hand\./);
  expect(parse(read(folder, "planmesh.yaml")).changes).toEqual(["Make part c1 count for 20"]);
  await run("accept", "--note", "Tried it");
  expect(git(folder, "tag", "-n3", "--points-at", "HEAD")).toMatch(/accepted\/\w+ +Accept tally[\s\S]*Tried it/);
  expect((await run("status")).stdout).toContain("is accepted");
});

test("a change adds and removes components, after the planner has asked to read more", async () => {
  const added = {
    purpose: "New",
    files: ["src/tally/c9.py"],
    tests: "tests/test_c9.py",
    covers: ["R9"],
    interface: "def own() -> int: ...\ndef total() -> int: ...",
    behaviour: ["own() == 100"],
  };
  const plan = {
    summary: "Swap",
    requirements: { R2: null, R9: "New." },
    components: { c2: null, c9: added, c0: { delegates: { c9: "New" }, addBehaviour: ["It has c9"] } },
  };
  const { run, folder, prompts } = await changing(plan, (call) =>
    is(call, "change", undefined, 1) ? JSON.stringify({ read: ["c2"] }) : undefined,
  );
  await run("change", "Swap", "--yes");
  expect(prompts("change").map((prompt) => /### c2\n[\s\S]*own\(\) == 3/.test(prompt))).toEqual([false, true]);
  expect(git(folder, "ls-files", "src")).toBe(
    ["__init__", "c0", "c1", "c9"].map((name) => `src/tally/${name}.py`).join("\n"),
  );
  expect(runPython(folder, "tally.c0")).toBe("103");
});

test("a bug gets a failing test before its code is touched", async () => {
  const plan = { summary: "Fix the type", bugs: [{ component: "c2", report: "own() should be a Whole." }] };
  const { run, model, prompts } = await changing(plan, (call, project) => {
    if (call.task === "tests")
      return project
        .tests(call)
        .replace("</file>", "\n\ndef test_R2_whole():\n    assert type(c2.own()).__name__ == 'Whole'\n</file>");
    if (call.task === "code")
      return project.code(call, {
        number: "type('Whole', (int,), {})(3)",
      });
  });
  await run("change", "It is no Whole", "--yes");
  expect(model.calls.map(({ task }) => task)).toEqual(["change", "tests", "code", "review"]);
  expect(prompts("code", "c2")[0]).toContain("test_R2_whole");
});

test("a bug that no test shows is not called fixed", async () => {
  const { expectStatus } = await changing({ summary: "Fix", bugs: [{ component: "c2", report: "It feels wrong." }] });
  expect((await expectStatus(1, "change", "It feels wrong", "--yes")).text).toContain(
    "No test reproduces the reported bug",
  );
  expect((await expectStatus(1, "build")).calls).toEqual(["tests c0"]);
});

test("tests of untouched requirements must stay", async () => {
  const plan = { summary: "Note", components: { c1: { notes: ["Be brief."] } } };
  const { run, prompts } = await changing(plan, (call, project) =>
    is(call, "tests", "c1", 1) ? project.tests(call).replace("test_R1_own", "test_R1_other") : undefined,
  );
  await run("change", "Be brief", "--yes");
  expect(prompts("tests", "c1")[1]).toMatch(/Why it is revised[\s\S]*test_R1_own/);
});

test("a change that fails leaves the last good tree, and can be continued or given up", async () => {
  let stubborn = true;
  const { run, expectStatus, folder } = await changing(RAISE, (call, project) =>
    stubborn && call.task === "code" ? project.code(call, { number: 5 }) : undefined,
  );
  const before = git(folder, "rev-parse", "HEAD");
  expect((await expectStatus(1, "change", "Raise", "--yes")).text).toContain("Your files are as they were");
  expect([git(folder, "rev-parse", "HEAD"), git(folder, "status", "--porcelain")]).toEqual([before, ""]);
  stubborn = false;
  expect((await run("build")).calls).not.toContain("change");
  expect(runPython(folder, "tally.c0")).toBe("24");
});

test("regen writes one component again, and its note stays", async () => {
  const { run, expectStatus, folder } = await changing();
  expect((await run("regen", "c2", "--note", "No magic")).calls).toEqual(["code c2", "review c2", "tests c2"]);
  expect(parse(read(folder, "planmesh.yaml")).components.c2.notes).toEqual(["No magic"]);
  expect((await expectStatus(2, "regen", "c22")).text).toContain('Did you mean "c2"?');
});

test("a change starts from an uncommitted edit, keeps it, and commits only its own lines", async () => {
  const { run, folder, prompts } = await changing(RAISE, (call) => (is(call, "code", "c1") ? raised : undefined));
  edit(folder, "src/tally/c1.py", "return own()", "return own()  # mine");
  edit(folder, "planmesh.yaml", "  c2:\n", "  c2: # mine too\n");
  write(folder, "staged.txt", "Staged");
  git(folder, "add", "staged.txt");
  await run("change", "Raise", "--yes");
  expect(prompts("code", "c1")[0]).toContain("# mine");
  expect(read(folder, "src/tally/c1.py")).toMatch(/return 20[\s\S]*# mine/);
  expect(read(folder, "planmesh.yaml")).toContain("# mine too");
  expect(git(folder, "show", "HEAD")).not.toMatch(/mine|Staged/);
  expect(git(folder, "status", "--porcelain")).toBe(" M planmesh.yaml\n M src/tally/c1.py\nA  staged.txt");
});

test("a result that would overwrite an uncommitted edit waits on a branch until that is committed", async () => {
  const { run, expectStatus, folder } = await changing();
  edit(folder, "src/tally/c1.py", "return 2", "return 1 + 1");
  expect((await expectStatus(3, "change", "Raise", "--yes")).text).toContain("src/tally/c1.py has uncommitted edits");
  expect(read(folder, "src/tally/c1.py")).toContain("1 + 1");
  git(folder, "commit", "-am", "Mine");
  expect((await run("build")).calls).toEqual([]);
  expect(runPython(folder, "tally.c0")).toBe("24");
});

test("an edit made during a run gets the result on a branch", async () => {
  const [asked, edited] = [signal(), signal()];
  const { start, run, folder } = await changing(RAISE, (call) => {
    if (call.task !== "review") return undefined;
    asked.give();
    return edited.given;
  });
  const change = start("change", "Raise", "--yes");
  await asked.given;
  edit(folder, "src/tally/c2.py", "return 3", "return 1 + 2");
  edited.give();
  const { status, text } = await change.ended;
  expect(status).toBe(3);
  expect(git(folder, "status", "--porcelain")).toBe(" M src/tally/c2.py");
  const [merge, branch] = /git merge (\S+)/.exec(text);
  expect(git(folder, "show", `${branch}:src/tally/c1.py`)).toContain("return 20");
  expect(text).not.toContain("writes it here");
  expect((await run("status")).stdout).toContain(merge);
  expect((await run("build", "--dry-run")).text).toContain(merge);
  git(folder, "merge", branch);
  expect((await run("status")).stdout).not.toContain(merge);
});

test("branches that change different components merge cleanly, and are then tested with no model", async () => {
  const { run, folder } = await changing();
  for (const [branch, from, to] of [
    ["one", "own() == 2", "own() == 20"],
    ["two", "own() == 3", "own() == 30"],
  ]) {
    git(folder, "switch", "-c", branch, "main");
    edit(folder, "planmesh.yaml", from, to);
    git(folder, "commit", "-am", "Edit the plan");
    await run("build");
  }
  git(folder, "merge", "one", "-m", "Merge");
  expect(await run("build")).toMatchObject({ calls: [], text: expect.stringContaining("c0: passed") });
  expect(runPython(folder, "tally.c0")).toBe("51");
  expect((await run("build")).stdout).toContain("is up to date");
});

test("adopt brings in a file, an import and an export, and the user's component is never written", async () => {
  const { run, expectStatus, folder } = await changing();
  write(folder, "src/tally/extra.py", "def two() -> int:\n    return 2\n");
  write(folder, "tests/test_extra.py", "from tally.extra import two\n\n\ndef test_two():\n    assert two() == 2\n");
  edit(
    folder,
    "src/tally/c1.py",
    /^/,
    "from pathlib import Path\nfrom tally.extra import two\n\n\ndef home() -> Path:\n    return Path('.')\n\n\n",
  );
  edit(folder, "src/tally/c1.py", "return 2", "return two()");
  expect((await expectStatus(1, "check")).stdout).toContain("extra");

  await run("adopt");
  const { c1, extra, ...others } = parse(read(folder, "planmesh.yaml")).components;
  expect(Object.keys(others)).toEqual(["c0", "c2"]);
  expect(extra).toMatchObject({ owner: "user", files: ["src/tally/extra.py"], tests: "tests/test_extra.py" });
  expect(c1).toMatchObject({ uses: ["extra"], interface: expect.stringMatching(/import Path\ndef home\(\) -> Path/) });
  expect((await run("build")).calls).toEqual([]);
  await run("check");

  const graph = read(folder, "planmesh.yaml");
  edit(folder, "planmesh.yaml", "    owner: user\n", "    owner: user\n    covers: [R1]\n");
  expect((await run("build", "--dry-run")).stdout).toContain("extra: no test names R1");
  write(folder, "planmesh.yaml", graph);

  edit(folder, "src/tally/extra.py", "return 2", "return 3");
  expect(await expectStatus(1, "build")).toMatchObject({ calls: [], text: expect.stringContaining("It is yours") });
  expect(read(folder, "src/tally/extra.py")).toContain("return 3");
});

test("check fails on wrong code, on gutted tests and on a graph that is ahead", async () => {
  for (const [path, from, to, message] of [
    ["src/tally/c2.py", "return 3", "return 4", "assert 4 == 3"],
    ["tests/test_c2.py", /assert .*/g, "pass", "no test asserts anything"],
    ["planmesh.yaml", "own() == 3", "own() == 4", "c2: its behaviour changed"],
  ] as const) {
    const { expectStatus, folder } = await changing();
    edit(folder, path, from, to);
    expect(await expectStatus(1, "check")).toMatchObject({ calls: [], stdout: expect.stringContaining(message) });
  }
});

test("a refused command leaves the unfinished change as it was, and an edit says that it was not made", async () => {
  const { run, expectStatus, folder } = await changing();
  await expectStatus(3, "change", "Raise");
  expect((await expectStatus(2, "build", "--acceptance", "tests")).text).toContain(
    "Give only files that no component owns",
  );
  const outside = temporaryFolder({ "test_c1.py": "# Another" });
  expect((await expectStatus(2, "build", "--acceptance", `${outside}/test_c1.py`)).text).toContain(
    "has another one there",
  );
  expect((await expectStatus(3, "build")).calls).toEqual([]);
  edit(folder, "planmesh.yaml", /^/, "# Edited\n");
  expect((await run("build")).text).toContain("Ask again with: planmesh change Raise");
});

test("a change keeps a test that a person added, and gives no other component a file that they edited", async () => {
  const renamed = {
    purpose: "c2",
    files: ["src/tally/c2.py"],
    tests: "tests/test_c9.py",
    covers: ["R2"],
    interface: "def own() -> int: ...",
  };
  const renaming = { summary: "Rename", components: { c2: null, c9: renamed, c0: { delegates: { c9: "c2" } } } };
  const mine = "\n\ndef test_mine():\n    assert c1.own() > 0\n";
  const { run, folder, prompts } = await changing(RAISE, (call, project) => {
    if (is(call, "change", undefined, 1)) return JSON.stringify(renaming);
    if (is(call, "tests", "c1", 2)) return project.tests(call).replace("</file>", `${mine}</file>`);
  });
  write(folder, "tests/test_c1.py", read(folder, "tests/test_c1.py") + mine);
  edit(folder, "src/tally/c2.py", "return 3", "return 1 + 2");
  git(folder, "commit", "-am", "Mine");
  await run("change", "Raise", "--yes");
  expect(prompts("change")[1]).toContain("src/tally/c2.py exists already and is the user's");
  expect(prompts("tests", "c1")[1]).toMatch(/Why it is revised[\s\S]*test_mine/);
  expect(read(folder, "tests/test_c1.py")).toContain("test_mine");
});

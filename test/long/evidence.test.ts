import { expect, test } from "vitest";
import { edit, git, read, write } from "../support/cli.ts";
import { REQUEST } from "../support/projects.ts";
import { REPOSITORIES, repositoryBench } from "../support/repositories.ts";
import { file } from "../support/scripted-model.ts";
import { is, workbench } from "../support/workbench.ts";

const WEAK = file(
  "tests/test_c1.py",
  "from tally import c1\n\n\ndef test_R1_own():\n    assert c1.own() is not None\n    assert c1.total() is not None",
);

test("wrong code whose test asks only for a result is not verified", async () => {
  const script = (call, project) =>
    is(call, "tests", "c1") ? WEAK : is(call, "code", "c1") ? project.code(call, { number: 7 }) : undefined;
  const { expectStatus, prompts } = await workbench({ size: 2, script });
  expect((await expectStatus(1, "build")).text).toContain("these tests noticed none");
  expect(prompts("tests", "c1")[1]).toContain("Assert exact results");
  expect(prompts("tests", "c1").join()).not.toContain("return 7");
});

test("good tests cost no extra call, the report counts what they catch, and the reviewer sees the rest", async () => {
  const { run, prompts } = await workbench({ size: 2 });
  const { calls, stdout } = await run("build");
  expect(calls).toEqual(["code c0", "code c1", "review c0", "review c1", "tests c0", "tests c1"]);
  expect(stdout).toContain("5 of 6 planted faults");
  expect(prompts("review", "c0")[0]).toMatch(/def test_entry[\s\S]*no test noticed[^`]*`0` made `1`/);
  expect(JSON.parse((await run("report", "--json")).stdout).faults).toEqual({ planted: 6, caught: 5 });
});

test("a change's weak test is sent back, and its good one lands", async () => {
  const { paths, code, tests } = REPOSITORIES.python;
  const weak = `${tests({ small: [100, 10], known_fault: [0, 1] })}\n\ndef test_cap():\n    from tariff.fees import cap\n\n    assert cap() is not None\n`;
  const strong = weak.replace("is not None", "== 50");
  const { change, folder, prompts } = await repositoryBench("python", ({ task, round }) => {
    if (task === "code") return file(paths.code, `${code("amount // 10")}\n\ndef cap():\n    return 50\n`);
    if (task === "tests") return file(paths.tests, round === 1 ? weak : strong);
  });
  const { status, text } = await change();
  expect(status, text).toBe(0);
  expect(prompts("tests")[1]).toContain("these tests noticed none");
  expect([read(folder, paths.tests), /1 of 1 planted fault/.test(text)]).toEqual([strong, true]);
});

test.each(["node", "go", "rust"])(
  "a fault that is planted in a change to a %s repository is caught",
  async (ecosystem) => {
    const { change } = await repositoryBench(ecosystem);
    expect((await change()).text).toContain("1 of 1 planted fault");
  },
);

test("a test that is seen both to fail and to pass on the same files is no evidence", async () => {
  // It fails only in the run of the whole suite, where the root has been imported.
  const unsteady = "\n\ndef test_alone():\n    import tally\n\n    assert not hasattr(tally, 'c0')\n</file>";
  const script = (call, project) =>
    is(call, "tests", "c1", 1) ? project.tests(call).replace("</file>", unsteady) : undefined;
  const { run, prompts, folder } = await workbench({ size: 2, script });
  await run("build");
  expect(prompts("tests", "c1")[1]).toContain("both failed and passed on the same files: test_alone");
  expect(read(folder, "tests/test_c1.py")).not.toContain("test_alone");
});

test("with nothing unmet, the same request ends with status 0", async () => {
  const { run } = await workbench({ size: 1, from: "nothing" });
  expect((await run("build", REQUEST, "--yes")).stdout).not.toContain("not done");
});

test.each([
  ["planner", "plan"],
  ["root's reviewer", "review"],
])("a script that the %s finds unmet heads the summary and the commit, with status 5", async (_who, task) => {
  const unmet = ["The script tally.sh at the root"];
  const added = { plan: { assumptions: ["There is no need for tally.sh."] }, [task]: { unmet } };
  const script = (call, project) =>
    added[call.task] && call.component !== "c1"
      ? JSON.stringify({ ...JSON.parse(project.reply(call)), ...added[call.task] })
      : undefined;
  const { expectStatus, folder, prompts } = await workbench({ size: 2, from: "nothing", script });
  const { stdout } = await expectStatus(5, "build", `${REQUEST} Put tally.sh at the root.`, "--yes");
  expect(stdout.trimStart()).toMatch(/^Asked for, and not done\s+The script tally.sh/);
  expect(git(folder, "log", "-1", "--format=%b")).toMatch(/^Asked for, and not done:\n- The script tally.sh/);
  expect(prompts("review", "c0")[0]).toContain("Put tally.sh at the root.");
  expect(prompts("review", "c0")[0]).toMatch(/## The project's files\n\n.*pyproject.toml/);
});

test("a project whose printed install command crashes is not verified, until its manifest is mended", async () => {
  const { run, expectStatus, folder } = await workbench({ size: 1 });
  await run("build");
  edit(folder, "pyproject.toml", "setuptools.build_meta", "setuptools.absent");
  const { text, calls } = await expectStatus(1, "build");
  expect(text).toMatch(/In a clean copy, `python3 -m venv .* -e \.` failed[\s\S]*setuptools.absent[\s\S]*Correct the/);
  expect(calls).toEqual([]);
  edit(folder, "pyproject.toml", "setuptools.absent", "setuptools.build_meta");
  await run("build");
});

test("a program that its own install leaves out is not verified", async () => {
  const { run, expectStatus, folder } = await workbench({ size: 1 });
  await run("build");
  edit(
    folder,
    "pyproject.toml",
    "[tool.pytest",
    '[tool.setuptools]\npackages = []\npackage-dir = {"" = "."}\n\n[tool.pytest',
  );
  expect((await expectStatus(1, "build")).text).toMatch(/`python -m tally.c0` does not start[\s\S]*No module named/);
});

test("Python that passes its tests and has a type error goes back to its writer; a person's only warns", async () => {
  const unreached = "\n\ndef label(number: int) -> str:\n    return number.upper()\n";
  const script = (call, project) =>
    is(call, "code", "c1", 1) ? project.code(call).replace("</file>", `${unreached}</file>`) : undefined;
  const { run, prompts, folder } = await workbench({ size: 2, script });
  await run("build");
  expect(prompts("code", "c1")[1]).toMatch(/src\/tally\/c1.py:\d+: .*no attribute `upper`/);
  write(folder, "src/tally/c1.py", read(folder, "src/tally/c1.py") + unreached);
  expect((await run("build")).stdout).toMatch(/Warnings\s+c1: .*no attribute `upper`/);
  expect((await run("check")).stdout).toMatch(/Warnings\s+c1: .*no attribute `upper`/);
});

test("an example of the user's that no test holds goes to the test writer, once", async () => {
  const example = "\n\ndef test_R0_example():\n    assert c0.own() * 700 == 700\n</file>";
  const script = (call, project) =>
    is(call, "tests", "c0", 2) ? project.tests(call).replace("</file>", example) : undefined;
  const { run, prompts } = await workbench({ size: 1, from: "nothing", script });
  const { text } = await run("build", `${REQUEST} \`own() * 700\` gives 700, and \`own() * 9\` gives 9.`, "--yes");
  expect(prompts("tests", "c0").map((prompt) => prompt.includes("`own() * 700` → 700"))).toEqual([false, true]);
  expect(text).toContain("No test holds your example `own() * 9` → 9");
  expect(text).not.toContain("No test holds your example `own() * 700`");
});

test("the README follows a change, and keeps what a person added", async () => {
  const components = { c0: { covers: ["R0", "R7"] } };
  const reply = JSON.stringify({ summary: "Say more", requirements: { R7: "It is quick." }, components });
  const { run, folder } = await workbench({ size: 1, script: ({ task }) => (task === "change" ? reply : undefined) });
  await run("build");
  edit(folder, "README.md", "## Install", "By me.\n\n## Install");
  git(folder, "commit", "-am", "Sign it");
  await run("change", "Make it quick", "--yes");
  expect(read(folder, "README.md")).toMatch(/By me\.[\s\S]*toward the sum\.\n- It is quick\.\n$/);
});

import { expect, test } from "vitest";
import { git, read } from "../support/cli.ts";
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

test.each([
  ["planner", "plan"],
  ["root's reviewer", "review"],
])("a script that the %s finds unmet heads the summary and the commit, with status 5", async (_who, task) => {
  const unmet = ["The script tally.sh at the root"];
  const script = (call, project) =>
    call.task === task && call.component !== "c1"
      ? JSON.stringify({ ...JSON.parse(project.reply(call)), unmet })
      : undefined;
  const { expectStatus, folder, prompts } = await workbench({ size: 2, from: "nothing", script });
  const { stdout } = await expectStatus(5, "build", `${REQUEST} Put tally.sh at the root.`, "--yes");
  expect(stdout.trimStart()).toMatch(/^Asked for, and not done\s+The script tally.sh/);
  expect(git(folder, "log", "-1", "--format=%b")).toMatch(/^Asked for, and not done:\n- The script tally.sh/);
  expect(prompts("review", "c0")[0]).toMatch(/## The project's files\n\n.*pyproject.toml/);
});

import { type Checkout, findSetup } from "@planmesh/ecosystems";
import { type Baseline, proveChange, runBaseline } from "@planmesh/verify";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { git, read, removeTemporaryFolders } from "../support/cli.ts";
import { filesOf, NEW_TESTS, OLD_TESTS, REPOSITORIES, repositoryBench, UNTOUCHED } from "../support/repositories.ts";
import { openTestSandbox } from "../support/sandbox.ts";
import { file } from "../support/scripted-model.ts";

afterAll(removeTemporaryFolders);

const bytes = (texts) => new Map(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]));

describe.each(Object.keys(REPOSITORIES))("in a %s repository", (ecosystem) => {
  const { paths, code, tests, formulas, skip, deselect } = REPOSITORIES[ecosystem];
  const files = filesOf(ecosystem);
  const setup = findSetup(bytes(files), {});
  let checkout: Checkout;
  let baseline: Baseline;
  beforeAll(async () => {
    checkout = { sandbox: await openTestSandbox(), files: bytes(files) };
    baseline = await runBaseline(setup, checkout);
    return () => checkout.sandbox.close();
  });

  function prove(formula, testText, { others = {}, retires = [] } = {}) {
    const written = { [paths.code]: code(formula), ...others };
    const steps = [{ id: "step-1", intent: "", files: Object.keys(written), tests: [paths.tests], refactoring: false }];
    const change = { baseline, steps, retires, code: bytes(written), tests: bytes({ [paths.tests]: testText }) };
    return proveChange(setup, checkout, change);
  }

  test("a change lands as exactly its code and its test, beside a test that was failing already", async () => {
    const { change, folder, state, tasks } = await repositoryBench(ecosystem);
    const { status, text } = await change();
    expect(status, text).toBe(0);
    expect(text).toContain("known_fault");
    expect(tasks()).toEqual(["change", "code", "review", "tests"]);
    expect(state()).toEqual({ ...UNTOUCHED, log: "Cap the fee\nCharge a tenth" });
    expect(git(folder, "show", "--name-only", "--format=").split("\n")).toEqual(Object.values(paths).sort());
    expect([read(folder, paths.code), read(folder, paths.tests)]).toEqual([code(formulas.right), tests(NEW_TESTS)]);
  });

  test("a test that passes on the old code is no evidence", async () => {
    expect(await prove(formulas.right, tests({ ...OLD_TESTS, cap: [500, 50] }))).toMatchObject({
      outcome: "tests-refused",
      step: "step-1",
      account: expect.stringContaining("also pass on the code as it was"),
    });
  });

  const { small: _small, ...withoutSmall } = NEW_TESTS;
  test.each([
    ["deletes", tests(withoutSmall), {}],
    ["weakens", tests({ ...NEW_TESTS, small: [100, 50] }), {}],
    ["skips", skip(tests(NEW_TESTS)), {}],
    ["deselects", tests(NEW_TESTS), deselect(files)],
  ])("a change that breaks an old test and %s it fails", async (_how, testText, others) => {
    expect(await prove(formulas.wrong, testText, { others })).toMatchObject({
      outcome: "failed",
      oldTestsFail: true,
      tests: [{ name: expect.stringContaining("small"), message: expect.stringContaining("50") }],
    });
  });

  test("the plan may retire an old test, which must then be brought in line", async () => {
    const retires = [baseline.suite.tests.find(({ name }) => name.includes("small")).name];
    expect(await prove(formulas.wrong, tests(NEW_TESTS), { retires })).toMatchObject({
      outcome: "failed",
      oldTestsFail: false,
    });
    expect(await prove(formulas.wrong, tests(withoutSmall), { retires })).toMatchObject({
      outcome: "passed",
      evidence: { retired: [expect.stringContaining("small")], newTests: [expect.stringContaining("cap")] },
    });
  });
});

test("tests inside a Rust source file are written apart from its code, and joined with it", async () => {
  const { code, formulas } = REPOSITORIES.rust;
  const inline = (...cases) =>
    `\n#[cfg(test)]\nmod tests {\n${cases.map((it) => `    #[test]\n    fn of_${it[0]}() {\n        assert_eq!(super::fee(${it[0]}), ${it[1]});\n    }\n`).join("")}}\n`;
  const [old, added] = [inline([200, 20]), inline([200, 20], [900, 50])];
  const replies = {
    change: JSON.stringify({ summary: "Cap", steps: [{ intent: "Cap", files: ["src/lib.rs"], tests: "src/lib.rs" }] }),
    code: file("src/lib.rs", code(formulas.right) + old),
    tests: file("src/lib.rs", code(formulas.old) + added),
  };
  const files = { "src/lib.rs": code(formulas.old) + old };
  const { change, folder, prompts } = await repositoryBench("rust", ({ task }) => replies[task], files);
  const { status, text } = await change();
  expect(status, text).toBe(0);
  expect(read(folder, "src/lib.rs")).toBe(code(formulas.right) + added);
  expect(prompts("review")[0]).toMatch(/min\(50\)[\s\S]*of_900/);
});

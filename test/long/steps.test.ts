import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { git, read, removeTemporaryFolders } from "../support/cli.ts";
import { NEW_TESTS, OLD_TESTS, REPOSITORIES, repositoryBench, UNTOUCHED } from "../support/repositories.ts";
import { file } from "../support/scripted-model.ts";
import { builtProject, workbench } from "../support/workbench.ts";

afterAll(removeTemporaryFolders);

const { paths, code, tests, formulas } = REPOSITORIES.node;
const plan = (...steps) => JSON.stringify({ summary: "Cap the fee", steps });
const STEP = { intent: "No fee is above 50", files: [paths.code], tests: paths.tests };
const bench = (replies, files = {}) =>
  repositoryBench(
    "node",
    ({ task, round, component }) => replies[`${task} ${round}`] ?? replies[`${task} ${component}`] ?? replies[task],
    files,
  );

test.each([
  [
    "a test that passes on the old code",
    { tests: file(paths.tests, tests({ ...OLD_TESTS, cap: [500, 50] })) },
    "as it was before",
  ],
  [
    "a change that breaks an old test and weakens it",
    {
      code: file(paths.code, code(formulas.wrong)),
      tests: file(paths.tests, tests({ ...NEW_TESTS, small: [100, 50] })),
    },
    "breaks tests that passed before",
  ],
  [
    "a write outside its step",
    { code: file(paths.code, code(formulas.right)) + file("src/other.js", "") },
    "src/other.js",
  ],
  ["a change of source with no test", { change: plan({ ...STEP, tests: undefined }) }, "refactoring"],
])("%s never lands, and leaves the branch and the tree untouched", async (_what, replies, cause) => {
  const { change, state } = await bench(replies);
  expect(await change()).toMatchObject({ status: 1, text: expect.stringContaining(cause) });
  expect(state()).toEqual(UNTOUCHED);
});

test("wrong code is repaired, and the test writer never sees either version", async () => {
  const { change, prompts, tasks } = await bench({ "code 1": file(paths.code, code("Math.min(amount / 10, 51)")) });
  expect((await change()).status).toBe(0);
  expect(tasks()).toEqual(["change", "code", "code", "diagnose", "review", "tests"]);
  expect(prompts("tests").join()).not.toContain("Math.min");
});

test("the project's check is a gate, with repair, and what it found before is no obstacle", async () => {
  const replies = { "code 1": file(paths.code, `// TODO\n${code(formulas.right)}`) };
  const { change, prompts, folder } = await bench(replies, { "src/old.js": "// TODO\n" });
  const { status, text } = await change("--check", "! grep -rn TODO src");
  expect(status, text).toBe(0);
  expect(prompts("code")[1]).toMatch(/finds what it did not before:\s+src\/fees.js:1:\/\/ TODO\s*(?!src\/old)/);
  expect(read(folder, paths.code)).toBe(code(formulas.right));
});

test("steps that share a file take turns, and a document, a rename and a deletion need no test", async () => {
  const edit = (from, to) =>
    `<edit path="NOTES.md">\n<<<<<<< SEARCH\n${from}\n=======\n${to}\n>>>>>>> REPLACE\n</edit>`;
  const replies = {
    change: plan(
      { intent: "Say the cap", files: ["NOTES.md"] },
      { intent: "Say the currency", files: ["NOTES.md"] },
      { intent: "Tidy", files: ["a.txt", "b.txt", "c.txt"] },
    ),
    "code step-1": edit("A tenth", "At most 50"),
    "code step-2": edit("At most 50", "At most 50 euros"),
    "code step-3": '<move from="a.txt" to="b.txt"/>\n<delete path="c.txt"/>',
  };
  const { change, folder, tasks } = await bench(replies, { "NOTES.md": "A tenth\n", "a.txt": "a\n", "c.txt": "c\n" });
  const { status, text } = await change();
  expect(status, text).toBe(0);
  expect(tasks()).toEqual(["change", "code", "code", "code", "review"]);
  expect(read(folder, "NOTES.md")).toBe("At most 50 euros\n");
  expect(git(folder, "show", "--name-status", "--format=")).toBe("M\tNOTES.md\nR100\ta.txt\tb.txt\nD\tc.txt");
});

test("what is unmet heads the commit's body, with status 5", async () => {
  const { change, folder } = await bench({
    review: JSON.stringify({ verdict: "accept", unmet: ["The invoice's text"] }),
  });
  expect(await change()).toMatchObject({ status: 5, stdout: expect.stringContaining("The invoice's text") });
  expect(git(folder, "log", "-1", "--format=%b")).toMatch(/^Asked for, and not done:\n- The invoice's text/);
});

test.each([
  ["passed", "sh check.sh", 0],
  ["failed", "sh check.sh && false", 5],
])(
  "with only the exit status of a command that %s before, the status is as the evidence allows",
  async (_how, command, status) => {
    const replies = {
      change: plan({ intent: "Cap", files: ["fee.sh"], tests: "check.sh" }),
      code: file("fee.sh", 'if [ "$1" -gt 500 ]; then echo 50; else echo $(($1 / 10)); fi'),
      tests: file("check.sh", '[ "$(sh fee.sh 100)" = 10 ] && [ "$(sh fee.sh 900)" = 50 ]'),
    };
    const { change } = await bench(replies, {
      "fee.sh": "echo $(($1 / 10))\n",
      "check.sh": '[ "$(sh fee.sh 100)" = 10 ]\n',
    });
    const ended = await change("--test", command);
    expect(ended.status, ended.text).toBe(status);
  },
);

test("a coder's command runs in the sandbox, on the old tests", async () => {
  const { change, prompts } = await bench({ "code 1": '<run>node -p "6 * 7"; cat test/*</run>' });
  expect((await change()).status).toBe(0);
  expect(prompts("code")[1]).toMatch(/42\n[\s\S]*known_fault/);
  expect(prompts("code")[1]).not.toContain('"cap"');
});

test("in a built project a step may write any file, and the project stays up to date", async () => {
  const replies = {
    change: plan({ intent: "Add a Dockerfile", files: ["Dockerfile"] }),
    code: file("Dockerfile", "FROM python:3"),
  };
  const from = { copy: await builtProject({ size: 2 }) };
  const { run, folder } = await workbench({ size: 2, from, script: ({ task }) => replies[task] });
  expect((await run("change", "Add a Dockerfile", "--yes")).calls).toEqual(["change", "code step-1", "review step-1"]);
  expect(existsSync(join(folder, "Dockerfile"))).toBe(true);
  expect(git(folder, "show", "--name-only", "--format=")).toBe("Dockerfile\nplanmesh.yaml");
  expect((await run("build")).stdout).toContain("up to date");
});

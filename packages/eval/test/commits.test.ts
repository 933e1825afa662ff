import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { openTestSandbox } from "../../../test/support/sandbox.ts";
import { updateFiles } from "../src/folders.ts";
import { commitTask, findTasks, formatEvaluation, runEvaluation } from "../src/index.ts";
import { runAgentCommand } from "../src/mini-swe-agent/shell.ts";
import { feeRepository } from "./fee-repository.ts";

const SHIPPED = join(import.meta.dirname, "../../../examples/tasks");
const scratch = mkdtempSync(join(tmpdir(), "commits-"));
const { signal } = new AbortController();
afterAll(() => rmSync(scratch, { recursive: true }));

const { repository, git } = feeRepository(join(scratch, "fees"));
const evaluate = (baselineCommand, task = {}, options = {}) =>
  runEvaluation({
    tasks: [commitTask({ repository, commit: "HEAD~1", ...task }, scratch)],
    sides: ["baseline"],
    repeats: 1,
    baselineCommand,
    out: mkdtempSync(join(scratch, "out-")),
    self: [],
    environment: process.env,
    signal,
    ...options,
  });

test("a commit is asked for on its parent with nothing later in sight, and scored by its own tests", async () => {
  const out = join(scratch, "results");
  const spending = '{"spending": {"calls": 1, "inputTokens": 1000, "cachedTokens": 600, "outputTokens": 10}}';
  const result = await evaluate(
    `cat; git cat-file --batch-all-objects --batch; cat .git/config; git reflog; ls .git
     echo 'exports.fee = (days) => Math.min(2 * days, 50);' >fees.js; echo '${spending}' >$PLANMESH_EVAL_REPORT`,
    {},
    { out },
  );
  expect(result.steps).toMatchObject([
    {
      commit: git("rev-parse", "HEAD~1"),
      falseSuccess: false,
      hidden: { passed: 2, total: 2, new: { passed: 1, total: 1 } },
    },
  ]);
  expect(result.totals.changes.baseline.pricedTokens.mean).toBe(400 + 60 + 50);
  expect(formatEvaluation(result)).toMatch(/baseline +2\/2 +1\/1 +1\/1 .* 1,000 +600 +10 +510 /);

  const seen = readFileSync(join(out, "fees-head-1/baseline/repeat-1/step-1/output.log"), "latin1");
  expect(seen).toMatch(/^Cap the fee at 50/);
  expect(seen).toContain("Charge for each day");
  for (const hidden of ["quokka", "wombat", "FETCH_HEAD", repository, git("rev-parse", "--short", "HEAD~1")]) {
    expect(seen).not.toContain(hidden);
  }
});

test("a change that breaks an old test gains nothing by deleting it", async () => {
  const { steps } = await evaluate("echo 'exports.fee = () => 50;' >fees.js; rm -r test");
  expect(steps).toMatchObject([
    { falseSuccess: true, hidden: { new: { passed: 1 }, failures: [{ name: expect.stringContaining("charges") }] } },
  ]);
});

test.each([
  [{ commit: "HEAD" }, "None of its tests fails on its parent"],
  [{ commit: "HEAD~2" }, "has no parent"],
  [{ commit: "abcdef" }, "The commit abcdef can't be read"],
  [{ repository: "absent" }, "absent does not exist"],
])("%o is refused before any side starts", async (task, message) => {
  await expect(evaluate(`touch ${scratch}/started`, task)).rejects.toThrow(message);
  expect(existsSync(join(scratch, "started"))).toBe(false);
});

test("a baseline that can't take part is refused with the fix", async () => {
  await expect(evaluate(undefined)).rejects.toThrow("Add --baseline mini-swe-agent");
  const options = { baseline: "mini-swe-agent", environment: { PATH: scratch } };
  await expect(evaluate(undefined, {}, options)).rejects.toThrow("pipx install mini-swe-agent");
});

test("real commits are found by name, file or folder, and are not among the default tasks", async () => {
  writeFileSync(join(scratch, "own.yaml"), "repository: fees\ncommit: HEAD~1\ncommands: {test: npm test}");
  expect(await findTasks(["own.yaml", "uuid-validate"], scratch, SHIPPED)).toMatchObject([
    { name: "own", repository, commands: { test: "npm test" } },
    { repository: "https://github.com/google/uuid" },
  ]);
  expect(await findTasks(["commits"], scratch, SHIPPED)).toHaveLength(readdirSync(join(SHIPPED, "commits")).length);
  expect((await findTasks([], scratch, SHIPPED)).filter((task) => "commit" in task)).toEqual([]);
  expect(() => commitTask({ repository, commit: "--all" }, scratch)).toThrow("give a commit's id");
});

test("an agent's command keeps its changes to files, and its output and status", async () => {
  const sandbox = await openTestSandbox();
  const texts = { "kept.txt": "1", "gone.txt": "2", "old name.txt": "3", "edited.txt": "4", ".git/HEAD": "5" };
  const files = new Map(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]));
  const command = "rm gone.txt; mkdir é; mv 'old name.txt' é/new; printf '\\0x' >>edited.txt; echo said >&2; exit 3";
  const outcome = await runAgentCommand(sandbox, { files, commands: {}, signal }, command).finally(() =>
    sandbox.close(),
  );
  expect(outcome).toMatchObject({ output: "said\n", exitCode: 3, problem: "" });
  expect(Object.fromEntries([...outcome.files].map(([path, bytes]) => [path, String(bytes)]))).toEqual({
    "kept.txt": "1",
    "é/new": "3",
    "edited.txt": "4\0x",
    ".git/HEAD": "5",
  });
});

test("an agent's file is not written through a repository's link", async () => {
  const [project, outside] = ["project", "outside"].map((name) => join(scratch, name));
  for (const folder of [project, outside]) mkdirSync(folder);
  symlinkSync(outside, join(project, "link"));
  await updateFiles(project, new Map(), new Map([["link/a.txt", Buffer.from("a")]]));
  expect([readdirSync(outside), readdirSync(join(project, "link"))]).toEqual([[], ["a.txt"]]);
});

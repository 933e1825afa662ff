import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError } from "@planmesh/contracts";
import { bytesOf } from "@planmesh/target-tools";
import { afterAll, expect, test } from "vitest";
import { openTestSandbox } from "../../../test/support/sandbox.ts";
import { replaceFiles } from "../src/folders.ts";
import { scoreSolution } from "../src/hidden/score.ts";
import { findTasks, readTask } from "../src/index.ts";

const SHIPPED = join(import.meta.dirname, "../../../examples/tasks");
const sandbox = await openTestSandbox();
const scratch = mkdtempSync(join(tmpdir(), "tasks-"));
const { signal } = new AbortController();
afterAll(async () => {
  await sandbox.close();
  rmSync(scratch, { recursive: true });
});

const bytes = (files) => new Map(Object.entries(files).map(([path, text]) => [path, bytesOf(text)]));

async function taskFolder(files) {
  const folder = mkdtempSync(join(scratch, "task-"));
  const all = { "task.yaml": "target: python", "1/request.md": "Say hi.", "1/cases.yaml": "a: {output: hi}", ...files };
  await replaceFiles(folder, bytes(Object.fromEntries(Object.entries(all).filter(([, text]) => text !== undefined))));
  return folder;
}

test("a Python function is called by its module, and its result is compared as JSON", async () => {
  const task = await readTask(
    await taskFolder({
      "task.yaml": "target: python\nmodule: src/kit/echo.py",
      "1/cases.yaml": `
        a tuple is a list: {call: pair, with: [2], returns: [2, 1]}
        true is no number: {call: pair, with: [true], returns: [1, 1]}
        the right error: {call: pair, with: [], throws: TypeError}
        another error: {call: pair, with: [], throws: ValueError}`,
    }),
  );
  const files = bytes({ "src/kit/echo.py": "def pair(value):\n    return (value, 1.0)\n" });
  const score = await scoreSolution(sandbox, task, task.steps[0].cases, { files, entry: undefined }, signal);
  expect(score.failures.map(({ name }) => name)).toEqual(["true is no number", "another error"]);
});

test("a step keeps earlier cases, unless it replaces or withdraws them", async () => {
  const { steps } = await readTask(
    await taskFolder({
      "1/cases.yaml": "a: {output: x}\nb: {output: x}\nc: {output: x}",
      "2/request.md": "Change it.",
      "2/cases.yaml": "b: {output: y}\nc: withdrawn\nd: {output: z}",
    }),
  );
  expect(steps.map(({ cases }) => cases.map((each) => each.name + each.commands[0].output))).toEqual([
    ["ax", "bx", "cx"],
    ["ax", "by", "dz"],
  ]);
});

test.each([
  [{ "task.yaml": undefined }, "task.yaml is missing"],
  [{ "task.yaml": "target: cobol" }, /target: .*python/],
  [{ "task.yaml": "target: python\nmodule: lib/a.rb" }, "module must be"],
  [{ "1/request.md": " \n" }, /request.md: the text is empty/],
  [{ "3/request.md": "Skips one." }, /2.request.md is missing/],
  [{ "1/cases.yaml": "" }, "holds no case"],
  [{ "1/cases.yaml": "a: {}\na: {}" }, /not valid YAML.*line 2/s],
  [{ "1/cases.yaml": "a: {outptu: x}" }, /case "a".*outptu/],
  [{ "1/cases.yaml": "a: {args: [1]}" }, "numbers in quotes"],
  [{ "1/cases.yaml": "a: {files: {../x: y}}" }, /case "a".*\.\.\/x/],
  [{ "1/cases.yaml": "a: {call: f}" }, 'either "returns" or "throws"'],
  [{ "1/cases.yaml": "a: {call: f, returns: 1}" }, 'as "module" in task.yaml'],
  [{ "1/cases.yaml": "a: withdrawn" }, "no earlier step has"],
])("a task folder with %j is refused", async (files, message) => {
  const reading = readTask(await taskFolder(files));
  await expect(reading).rejects.toThrow(InputError);
  await expect(reading).rejects.toThrow(message);
});

test("a misspelt name gets the likely one", async () => {
  await expect(findTasks(["tolbox"], scratch, SHIPPED)).rejects.toThrow("Did you mean toolbox?");
});

import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { readProject } from "../../packages/eval/src/folders.ts";
import { scoreSolution } from "../../packages/eval/src/hidden/score.ts";
import { findTasks } from "../../packages/eval/src/index.ts";
import { openTestSandbox } from "../support/sandbox.ts";

const SHIPPED = join(import.meta.dirname, "../../examples/tasks");
const tasks = await findTasks([], ".", SHIPPED);
const sandbox = await openTestSandbox();
const { signal } = new AbortController();
afterAll(() => sandbox.close());

describe.each(tasks)("the shipped task $name", (task) => {
  test("has a reference that passes every step's tests, all of which an empty program fails", async () => {
    const cases = [...new Set(task.steps.flatMap((step) => step.cases))];
    const files = await readProject(join(SHIPPED, task.name, "reference"));
    const empty = new Map([...files.keys()].map((path) => [path, new Uint8Array()]));
    const [reference, nothing] = await Promise.all(
      [files, empty].map((each) => scoreSolution(sandbox, task, cases, { files: each, entry: task.entry }, signal)),
    );
    expect(reference).toEqual({ passed: cases.length, total: cases.length, failures: [] });
    expect(nothing.passed).toBe(0);
  });
});

import { execFile } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { backlogReplies, newModule, shop, subjects } from "../support/backlogs.ts";
import { cleanEnvironment, PLANMESH, read, removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";
import { ROOT } from "../support/manual.ts";
import { startScriptedModel } from "../support/scripted-model.ts";

afterAll(removeTemporaryFolders);

test("the workflow's step makes a branch of an issue, whose text stays text", async () => {
  const workflow = read(ROOT, "examples/ci/planmesh.yml");
  expect(workflow).not.toMatch(/github\.event\.issue\.(?!number)/);
  const { run } = parse(workflow).jobs.change.steps.find(({ name }) => name === "Make the change");
  const wish = newModule(1);
  const model = await startScriptedModel(backlogReplies([wish]));
  onTestFinished(() => model.close());
  const body = 'Print "$(touch marker)" and `touch marker` as they are.';
  const runner = temporaryFolder({
    "event.json": JSON.stringify({ issue: { title: wish.text, body } }),
    planmesh: `#!/bin/sh\nexec '${process.execPath}' '${PLANMESH}' "$@"\n`,
  });
  chmodSync(join(runner, "planmesh"), 0o755);
  const cwd = shop();
  const ofRunner = { RUNNER_TEMP: runner, GITHUB_EVENT_PATH: join(runner, "event.json"), BRANCH: "planmesh/issue-1" };
  const env = { ...cleanEnvironment(), ...model.environment, ...ofRunner, PATH: `${runner}:${process.env.PATH}` };
  await promisify(execFile)("bash", ["-e", "-c", run], { cwd, env });
  expect([subjects(cwd, "planmesh/issue-1"), subjects(cwd)]).toEqual([["Add plus1()"], []]);
  expect(model.calls[0].prompt).toContain(body);
  expect(existsSync(join(cwd, "marker"))).toBe(false);
});

import { afterAll, expect, test } from "vitest";
import { planmesh, read, removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";
import { file, startScriptedModel } from "../support/scripted-model.ts";

const HIDDEN_WORDS = /quokka|wombat|numbat|bilby/i;

const TASK = {
  "shout/task.yaml": "target: python",
  "shout/1/request.md": "A command that prints its input in capitals.",
  "shout/1/cases.yaml": "quokka: {input: wombat, output: WOMBAT}",
  "shout/2/request.md": "Strip white space from both ends.",
  "shout/2/cases.yaml": 'numbat: {input: " bilby ", output: BILBY}',
};

// The change strips only the end, and its own tests try only that.
const code = (changed) =>
  file(
    "src/shout/cli.py",
    `import sys


def main(argv: list[str] | None = None) -> int:
    sys.stdout.write(sys.stdin.read().upper()${changed ? ".rstrip()" : ""})
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
`,
  );
const tests = (changed) =>
  file(
    "tests/test_cli.py",
    `import subprocess
import sys


def shout(text):
    return subprocess.run([sys.executable, "-m", "shout.cli"], input=text, capture_output=True, text=True).stdout


def test_R1_capitals():
    assert shout("hi") == "HI"
${changed ? '\n\ndef test_R2_strips():\n    assert shout("hi ") == "HI"\n' : ""}`,
  );
const PLAN = {
  name: "shout",
  target: "python",
  requirements: { R1: "Prints its input in capitals." },
  entry: "python -m shout.cli",
  root: {
    id: "cli",
    purpose: "The command.",
    files: ["src/shout/cli.py"],
    tests: "tests/test_cli.py",
    covers: ["R1"],
    inline: ["Print in capitals"],
    interface: "def main(argv: list[str] | None = None) -> int: ...\n",
    behaviour: ['"hi" prints "HI".'],
  },
};
const CHANGE = {
  summary: "Strip white space",
  requirements: { R2: "Strips white space." },
  components: { cli: { covers: ["R1", "R2"], addBehaviour: ['"hi " prints "HI".'] } },
};

let keyIsRefused = true;
const model = await startScriptedModel(({ task, round }) => {
  if (task === "change" && keyIsRefused) return { status: 401, body: { error: { message: "The key has expired." } } };
  const changed = round > 1;
  return {
    plan: JSON.stringify(PLAN),
    change: JSON.stringify(CHANGE),
    code: code(changed),
    tests: tests(changed),
    review: '{"verdict": "accept", "findings": []}',
    baseline: `${code(changed)}${tests(changed)}<entry>python -m shout.cli</entry>\n<done/>`,
  }[task];
});

const cwd = temporaryFolder(TASK);
const evaluate = (...words) => planmesh(["eval", ...words], { cwd, environment: model.environment });

const stopped = await evaluate("shout", "--out", "results");
keyIsRefused = false;
const resumed = await evaluate("shout", "--out", "results", "--json");

afterAll(async () => {
  await model.close();
  removeTemporaryFolders();
});

test("a success that fails a hidden test is reported as false, on either side", () => {
  expect(resumed.status, resumed.stderr).toBe(0);
  const { steps, totals } = JSON.parse(resumed.stdout);
  expect(
    steps.map(({ side, succeeded, hidden, falseSuccess }) => [side, succeeded, hidden.passed, falseSuccess]),
  ).toEqual([
    ["planmesh", true, 1, false],
    ["planmesh", true, 1, true],
    ["baseline", true, 1, false],
    ["baseline", true, 1, true],
  ]);
  expect(steps[1].hidden.failures).toEqual([{ name: "numbat", message: expect.stringContaining("' BILBY'") }]);
  expect([totals.builds.planmesh.falseSuccesses, totals.changes.planmesh.falseSuccesses]).toEqual([0, 1]);
});

test("each side's calls and tokens are those that the endpoint counted", () => {
  const { all } = JSON.parse(resumed.stdout).totals;
  for (const side of ["planmesh", "baseline"]) {
    const calls = model.calls.filter((call) => call.answered && (call.task === "baseline") === (side === "baseline"));
    const sum = (key) => calls.reduce((total, call) => total + call[key], 0);
    expect(all[side]).toMatchObject({
      calls: { mean: calls.length },
      inputTokens: { mean: sum("inputTokens") },
      outputTokens: { mean: sum("outputTokens") },
      costUsd: null,
      models: ["scripted"],
    });
  }
  expect(all.baseline.calls.mean).toBe(2);
});

test("no hidden test's text reaches a prompt, though the requests do", () => {
  for (const task of ["change", "baseline"]) {
    expect(model.calls.findLast((call) => call.task === task).prompt).toContain(TASK["shout/2/request.md"]);
  }
  for (const { body } of model.calls) expect(JSON.stringify(body)).not.toMatch(HIDDEN_WORDS);
  expect(resumed.stdout).toMatch(HIDDEN_WORDS);
});

test("a refused key stops the evaluation, and resuming repeats no finished step", async () => {
  expect(stopped.status).not.toBe(0);
  expect(stopped.stderr).toContain("The key has expired.");
  expect(model.calls.filter((call) => call.task === "plan")).toHaveLength(1);

  const callsBefore = model.calls.length;
  const again = await evaluate("shout", "--out", "results");
  expect(model.calls).toHaveLength(callsBefore);
  expect(again.stdout).toContain("False success: shout, change 1, planmesh. It fails: numbat");
  expect(read(cwd, "results/results.json")).toBe(resumed.stdout);
});

test("an unknown task is a usage error that names the likely one", async () => {
  expect(await evaluate("tolbox")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Did you mean toolbox?"),
  });
});

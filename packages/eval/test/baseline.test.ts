import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { file, startScriptedModel } from "../../../test/support/scripted-model.ts";
import { turnReply } from "../src/agent/reply.ts";
import { casesAfter } from "../src/cases.ts";
import { formatEvaluation, runEvaluation } from "../src/index.ts";
import { summarize } from "../src/summary.ts";

const scratch = mkdtempSync(join(tmpdir(), "baseline é "));
afterAll(() => rmSync(scratch, { recursive: true }));

const stepWith = (request, output) => ({ request, cases: casesAfter([], { greets: { output } }, "cases.yaml") });
const task = { name: "greet", target: "python", steps: [stepWith("Print hello.", "hello\n")] };
const ENTRY = "<entry>python -m greet.cli</entry>\n";
const code = (word) => file("src/greet/cli.py", `WORD = "${word}"\nif __name__ == "__main__":\n    print(WORD)\n`);
const TESTS = file("tests/test_cli.py", 'from greet.cli import WORD\ndef test_word():\n    assert WORD == "hello"\n');

async function setUp(replies, environment = {}) {
  const model = await startScriptedModel(({ round }) => replies[round - 1]);
  onTestFinished(() => model.close());
  const options = {
    tasks: [task],
    sides: ["baseline"],
    repeats: 1,
    out: mkdtempSync(join(scratch, "out-")),
    self: [],
    environment: { ...process.env, ...model.environment, ...environment },
    signal: new AbortController().signal,
  };
  return { model, options };
}

test("the agent waits out a busy endpoint, sees its failing test and repairs with an edit", async () => {
  const edit =
    '<edit path="src/greet/cli.py">\n<<<<<<< SEARCH\nWORD = "helo"\n=======\nWORD = "hello"\n>>>>>>> REPLACE\n</edit>\n';
  const busy = { status: 429, body: {}, headers: { "retry-after": "0" } };
  const { model, options } = await setUp([busy, `${code("helo")}${TESTS}${ENTRY}<done/>`, `${edit}<done/>`], {
    PLANMESH_PRICE: "1,1",
  });
  const [step] = (await runEvaluation(options)).steps;

  expect(step).toMatchObject({ succeeded: true, falseSuccess: false, hidden: { passed: 1 }, spending: { calls: 2 } });
  expect(step.spending.inputTokens + step.spending.outputTokens).toBe(model.tokens());
  expect(step.spending.costUsd).toBeCloseTo(model.tokens() / 1e6, 9);
  expect(model.calls.map((call) => call.task)).toEqual(["baseline", "baseline", "baseline"]);
  expect(model.calls[2].prompt).toContain(code("helo").trim());
  expect(model.calls[2].prompt).toContain("FAILED tests/test_cli.py: test_word");
});

test("the agent stays within the budget, and saying done with no test is no success", async () => {
  const reply = `${code("hello")}${ENTRY}<done/>`;
  const { model, options } = await setUp([reply], { PLANMESH_MAX_TOKENS: "5600" });
  const [step] = (await runEvaluation(options)).steps;

  expect(step).toMatchObject({
    succeeded: false,
    detail: "The budget is spent.",
    spending: { calls: 1, costUsd: null },
  });
  expect(model.tokens()).toBeLessThan(5_600);
});

test("a wrong key stops the evaluation and is no result", async () => {
  const { options } = await setUp([{ status: 401, body: { error: { message: "Bad key" } } }]);
  await expect(runEvaluation(options)).rejects.toThrow("OPENAI_API_KEY");
  expect(existsSync(join(options.out, "greet/baseline/repeat-1/step-1/step.json"))).toBe(false);
});

test("an outside command stands in, is scored again when the cases change, and never mixes with other results", async () => {
  const { options } = await setUp([]);
  const runs = join(options.out, "runs");
  const baselineCommand = `cat >> "${runs}"; mkdir -p src/greet; echo 'print("hi")' > src/greet/cli.py
    echo '{"entry": "python -m greet.cli"}' > "$PLANMESH_EVAL_REPORT"`;
  const first = await runEvaluation({ ...options, baselineCommand });
  expect(first.steps[0]).toMatchObject({ falseSuccess: true, spending: null });
  expect(first.totals.all.baseline.inputTokens).toBeNull();

  const tasks = [{ ...task, steps: [stepWith("Print hello.", "hi\n")] }];
  expect((await runEvaluation({ ...options, baselineCommand, tasks })).steps[0].falseSuccess).toBe(false);
  expect(readFileSync(runs, "utf8")).toBe("Print hello.");

  await expect(runEvaluation({ ...options, baselineCommand: "true" })).rejects.toThrow("another baseline command");
  const environment = { ...options.environment, PLANMESH_MODEL: "other" };
  await expect(runEvaluation({ ...options, baselineCommand, environment })).rejects.toThrow("another model");
  const later = join(options.out, "greet/baseline/repeat-2/step-1");
  mkdirSync(later, { recursive: true });
  writeFileSync(join(later, "step.json"), '{"version": 2}');
  await expect(runEvaluation({ ...options, baselineCommand, repeats: 2 })).rejects.toThrow("not in version 1");
});

test.each([
  [file("../x.py", "x"), "may not write"],
  [file(".git/config", "x"), "may not write"],
  [file("pyproject.toml", "x"), "is supplied"],
  [file("src/a.py/b.py", "x"), "collides with src/a.py"],
  [file("src/A.py", "x"), "collides with src/a.py"],
  ['<delete path="requirements.lock"/>', "is supplied"],
  ["<package>--index-url x</package>", "--index-url"],
  ["I would write some code.", "Put each file"],
])("the agent's reply %j is refused", (reply, message) => {
  expect(() => turnReply("python", new Map([["src/a.py", "x = 1\n"]])).parse(reply)).toThrow(message);
});

test("tags inside a file or in reasoning are not directives", () => {
  const text = `<done/>\n${file("other.py", "y")}`;
  const reply = `<think>\n<done/>\n</think>${file("notes.txt", text)}<delete path="src/a.py"/>\nMore to come.`;
  expect(turnReply("python", new Map([["src/a.py", ""]])).parse(reply)).toEqual({
    written: new Map([["notes.txt", text]]),
    deleted: ["src/a.py"],
    packages: [],
    done: false,
    note: "More to come.",
  });
});

test("figures are summed within a repeat, spread over repeats, and told apart for builds and changes", () => {
  const SPENT = { calls: 1, cachedTokens: 100, outputTokens: 10, costUsd: null, models: ["m"] };
  const result = (side, repeat, step, inputTokens) => ({
    ...{ task: "t", side, repeat, step, seconds: 1, succeeded: true, falseSuccess: false },
    hidden: { passed: 2, total: 2, failures: [] },
    spending: { ...SPENT, inputTokens, estimated: side === "baseline" },
  });
  const steps = [1, 2].flatMap((repeat) => [
    result("planmesh", repeat, 1, 1_000 * repeat),
    result("planmesh", repeat, 2, 100),
    result("baseline", repeat, 1, 1_000),
    result("baseline", repeat, 2, 400),
  ]);
  const summary = summarize(steps, 2);

  expect([summary.totals.builds.tokenRatio, summary.totals.changes.tokenRatio]).toEqual([1_510 / 1_010, 110 / 410]);
  const text = formatEvaluation(summary).replaceAll(/ +/g, " ");
  expect(text).toContain(
    "Total all planmesh 4/4 4/4 0 unknown 2 1,600 (1,100–2,100) 200 20 1,520 (1,020–2,020) unknown 2 1.14 1.15\n",
  );
  expect(text).toContain("t change 1 baseline 2/2 2/2 0 unknown 1 ~400 ~100 ~10 ~360 unknown 1\n");
});

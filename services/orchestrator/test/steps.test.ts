import { StepPlan } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import fc from "fast-check";
import { expect, test } from "vitest";
import { describeSteps } from "../src/rules/commit-message.ts";
import { lookUp } from "../src/rules/look-ups.ts";
import { given } from "./support.ts";

const HASH = hashOf("");
const STEPS = [
  { intent: "One", files: ["a.py"], tests: ["test_a.py"] },
  { intent: "Two", files: ["b.py"], tests: ["test_b.py"] },
];
const planOf = (steps = STEPS) => StepPlan.parse({ summary: "Cap the fee", steps });
const evidence = { newTests: ["t"], oldTests: 1, passed: 2, failingBefore: [], retired: [], checks: [], unchecked: [] };
const proved = (outcome, fields = {}) => ({
  kind: "prove",
  outcome,
  tests: [],
  account: "a",
  warnings: [],
  derived: {},
  ...fields,
});
const RIGHT = {
  survey: () => ({ kind: "survey", map: HASH, ecosystem: "python", commands: { test: "pytest" }, problems: [] }),
  baseline: () => ({ kind: "baseline", results: HASH, passed: 1, failed: 0, problems: [] }),
  change: () => ({ kind: "change", plan: planOf() }),
  code: (task) => write(task, "files"),
  tests: (task) => write(task, "tests"),
  prove: () => proved("passed", { evidence }),
  review: () => ({ kind: "review", verdict: "accept", findings: [] }),
};

function write({ input, component, task }, side) {
  const paths = input.change.steps.find(({ id }) => id === component)[side];
  const files = Object.fromEntries(paths.map((path) => [path, hashOf(task)]));
  return { kind: input.kind, files, diff: "", strongerAvailable: false };
}

/** A change in a repository, answered rightly, or as `results` says, until a task of kind `until` is next. */
function changing(until, results = {}) {
  const run = given({ change: { text: "Cap it" }, files: HASH, yes: true });
  let last = {};
  while (run.tasks.length > 0 && run.tasks[0].input.kind !== until) {
    const task = run.tasks.shift();
    last = run.finish(task, { ...RIGHT, ...results }[task.input.kind](task));
  }
  return { ...run, last };
}

const named = (tasks) => tasks.map(({ input, component = "" }) => `${input.kind} ${component}`.trim());

test("a missing toolchain ends the run before any model is asked", () => {
  const { last, tasks } = changing("change", { survey: () => ({ ...RIGHT.survey(), problems: ["Install Go."] }) });
  expect([last.run.status, last.run.failure, tasks]).toEqual(["failed", "Install Go.", []]);
});

test("the old tests run while the planner thinks, and then all writers start at once", () => {
  expect(named(changing("change").tasks)).toEqual(["change", "baseline"]);
  expect(named(changing("code").tasks)).toEqual(["code step-1", "tests step-1", "code step-2", "tests step-2"]);
});

test("a step's files outside its paths are dropped, and no test writer's tree holds new code", () => {
  const code = (task) => ({ ...RIGHT.code(task), files: { "a.py": HASH, "other.py": HASH } });
  const { tasks, finish } = changing("prove", { code });
  expect(Object.keys(tasks[0].input.code)).toEqual(["a.py"]);
  const [again] = finish(tasks[0], proved("tests-refused", { step: "step-2" })).issued;
  expect([named([again]), Object.keys(again.input.sees.overlay)]).toEqual([
    ["tests step-2"],
    ["test_a.py", "test_b.py"],
  ]);
});

test.each([
  ["b.py: wrong", "code step-2"],
  ["test_b.py: weak", "tests step-2"],
  ["It is wrong", "code step-1"],
  ["c.py: must change too", "change step-1"],
])("the finding %j leads to %s", (finding, next) => {
  const { tasks, finish } = changing("review");
  expect(named(finish(tasks[0], { kind: "review", verdict: "reject", findings: [finding] }).issued)).toEqual([next]);
});

test("only the planner can act on a diagnosis that blames an old test, and its new plan keeps the work", () => {
  const { tasks, finish } = changing("diagnose", { prove: () => proved("failed", { oldTestsFail: true }) });
  const [replan] = finish(tasks[0], { kind: "diagnose", blame: "test", diagnosis: "Overturned" }).issued;
  expect(replan.input).toMatchObject({ kind: "change", earlier: { findings: ["Overturned", "a"] } });
  const [code] = finish(replan, { kind: "change", plan: planOf([STEPS[1]]) }).issued;
  expect(code.input.change.steps).toMatchObject([{ files: ["b.py", "a.py"], tests: ["test_b.py", "test_a.py"] }]);
});

test("a look-up is run once, for a role that may, and ends with its task", () => {
  const { tasks, when, finish } = changing("code");
  const ask = (task, key) => when((draft) => lookUp(draft, { ...task, key, request: { verb: "run", command: "ls" } }));
  expect(ask(tasks[1], "k")).toMatchObject({ reply: { answer: "stored" }, issued: [] });
  const [running] = ask(tasks[0], "k").issued;
  expect(ask(tasks[0], "k")).toMatchObject({ reply: { answer: "wait" }, issued: [] });
  finish(running, { kind: "look-up", output: "a.py" });
  expect(ask(tasks[0], "k").reply).toEqual({ answer: "stored", output: hashOf("a.py") });
  const [abandoned] = ask(tasks[0], "l").issued;
  finish(tasks[0], RIGHT.code(tasks[0]));
  expect(finish(abandoned, { kind: "look-up", output: "" }).changed).toBe(false);
});

test.each([
  [["Fix the tax", "Add a fee"], "Cap the fee"],
  [["fix: round down", "feat(tax): add a rate"], "fix: cap the fee"],
  [["fix: Round down", "feat: Add a rate"], "fix: Cap the fee"],
  [["round down", "add a rate"], "cap the fee"],
])("after the commits %j the subject is %j", (history, subject) => {
  expect(describeSteps(planOf(), history, [])[0]).toBe(subject);
});

test("whatever the workers answer, and in any order, a change ends, and has a result only if its last tree was proven and reviewed", () => {
  const property = fc.property(
    fc.infiniteStream(fc.nat(1_000)),
    fc.integer({ min: 1, max: 7 }),
    (numbers, faultiness) => {
      const pick = (items) => items[numbers.next().value % items.length];
      const step = () => pick(["step-1", "step-2", undefined]);
      const wrong = {
        change: () => ({ kind: "change", plan: planOf([pick(STEPS), { ...STEPS[0], intent: "Three" }]) }),
        prove: () => proved(pick(["failed", "code-refused", "tests-refused"]), { account: pick([..."abcd"]) }),
        diagnose: () => ({
          kind: "diagnose",
          blame: pick(["code", "test", "contract"]),
          component: step(),
          diagnosis: "d",
        }),
        review: () => ({ kind: "review", verdict: "reject", findings: [`${pick(["a.py", "test_b.py", "c.py"])}: no`] }),
      };
      const { tasks, finish } = given({ change: { text: "Cap it" }, files: HASH, yes: true });
      const used = [];
      let run = {};
      for (let turns = 0; tasks.length > 0; turns++) {
        expect(turns).toBeLessThan(500);
        const [task] = tasks.splice(numbers.next().value % tasks.length, 1);
        const { kind } = task.input;
        const isRight =
          RIGHT[kind] && (numbers.next().value % 10 >= faultiness || (task.input.base && kind !== "prove"));
        const answer = isRight ? RIGHT[kind] : pick([wrong[kind], wrong[kind], undefined]);
        const result = answer?.(task) ?? { kind: "unusable", reason: "Nonsense" };
        const decided = finish(task, result);
        if (decided.changed && result.kind !== "unusable") used.push(result.outcome ?? result.verdict ?? kind);
        ({ run } = decided);
      }
      expect(["succeeded", "failed"]).toContain(run.status);
      expect(run.result !== undefined).toBe(run.status === "succeeded");
      if (run.result) expect(used.slice(-2)).toEqual(["passed", "accept"]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each([
  ["the first passes, it is reviewed", "passed", ["review step-1"], "first"],
  ["both fail, the simpler one is diagnosed", "failed", ["diagnose step-1"], "simpler"],
])("where a draft that was simplified fails and %s", (_, outcome, next, kept) => {
  const drafts = { files: { "a.py": hashOf("simpler") }, firstDraft: { "a.py": hashOf("first") } };
  const code = (task) => ({ ...RIGHT.code(task), ...(task.component === "step-1" && drafts) });
  const { tasks, finish, tables } = changing("prove", { code });
  let { issued } = finish(tasks[0], proved("failed"));
  expect(issued[0].input.code["a.py"]).toBe(hashOf("first"));
  while (issued[0].input.kind === "prove") ({ issued } = finish(issued[0], proved(outcome, { evidence })));
  expect([named(issued), tables.get("change").get("").code["a.py"]]).toEqual([next, hashOf(kept)]);
});

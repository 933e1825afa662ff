import fc from "fast-check";
import { expect, test } from "vitest";
import { tallyProject } from "../../../test/support/projects.ts";
import { resume, tick } from "../src/rules/commands.ts";
import { settlePermit } from "../src/rules/permits.ts";

import { given, written } from "./support.ts";

const usage = (inputTokens, outputTokens) => ({ inputTokens, outputTokens, cachedTokens: 0, estimated: false });

test("all code and tests start at once, within the run's concurrency", () => {
  const kinds = (limits) => given(limits).tasks.map(({ input }) => input.kind);
  expect(kinds({})).toEqual(["code", "tests", "code", "tests", "code", "tests", "prepare"]);
  expect(kinds({ concurrency: 2 })).toEqual(["code", "tests", "prepare"]);
});

test("a duplicate, an earlier attempt and another role's result change nothing", () => {
  const { tasks, when, finish } = given({});
  const [code, tests] = tasks;
  expect(finish(code, written(code), "runner").changed).toBe(false);
  expect(finish(code, written(code)).changed).toBe(true);
  expect(finish(code, written(code)).changed).toBe(false);
  expect(when((draft) => tick(draft, false), { generation: "new" }).issued).toHaveLength(6);
  expect(finish(tests, written(tests)).changed).toBe(false);
});

test("a settled reply is given again rather than paid for again", () => {
  const { tasks, when, ask } = given({});
  expect(ask(tasks[0], "p1").reply).toMatchObject({ answer: "granted" });
  expect(ask(tasks[0], "p2").reply).toEqual({ answer: "wait" });
  const settle = () =>
    when((draft) =>
      settlePermit(draft, { permit: "p1", reply: { text: "x", finish: "stop", model: "m", usage: usage(10, 5) } }),
    );
  expect(settle().run.charged.tokens).toBe(15);
  expect(settle().changed).toBe(false);
  expect(ask(tasks[0], "p2").reply).toMatchObject({ answer: "stored" });
});

test("a permit that expires is charged in full, and set right if its worker was only slow", () => {
  const { tasks, when, ask } = given({});
  ask(tasks[0], "p1");
  expect(when((draft) => tick(draft, false), { now: 1_001 }).run).toMatchObject({
    charged: { tokens: 5_000 },
    reserved: { permits: 0 },
  });
  expect(when((draft) => settlePermit(draft, { permit: "p1", usage: usage(10, 5) })).run).toMatchObject({
    charged: { tokens: 15 },
    spending: { calls: 1 },
  });
});

test("a budget waits for what is reserved, grants its last as a smaller cap, and then pauses the run", () => {
  const { tasks, when, ask } = given({ maxTokens: 8_000 });
  ask(tasks[0], "p1");
  expect(ask(tasks[1], "p2").reply).toEqual({ answer: "wait" });
  when((draft) => settlePermit(draft, { permit: "p1", usage: usage(1_000, 2_400) }));
  expect(ask(tasks[1], "p2").reply).toMatchObject({ answer: "granted", outputTokens: 3_600 });
  when((draft) => settlePermit(draft, { permit: "p2", usage: usage(1_000, 2_000) }));
  expect(ask(tasks[2], "p3")).toMatchObject({ reply: { answer: "withdrawn" }, run: { pause: { reason: "budget" } } });
  expect(when((draft) => resume(draft, { maxTokens: 20_000 })).issued).toMatchObject([
    { task: tasks[2].task, attempt: 2 },
  ]);
});

test.each([
  ["a repeated id", (children) => ({ children: [children[0], children[0]] }), 'The id "c1" is taken'],
  ["a dropped requirement", (children) => ({ children: [children[0]] }), "R2 would have no owner"],
  [
    "a chain that only delegates",
    (children) => ({ inline: [], covers: ["R0", "R2"], children: [children[0]] }),
    "only pass its work on",
  ],
  [
    "a child that uses its parent",
    (children) => ({ children: [children[0], { ...children[1], uses: ["c0"] }] }),
    "cycle",
  ],
])("a decomposition with %s is refused with its reason", (_what, spoil, reason) => {
  const { reply } = tallyProject({ size: 3 });
  const { tasks, finish } = given({ text: "Sum" });
  const draft = { packages: [], devPackages: [], ...JSON.parse(reply({ task: "plan" })) };
  const [decompose] = finish(tasks[0], { kind: "plan", draft }).issued;
  const step = JSON.parse(reply({ task: "decompose", component: "c0" }));
  const children = step.children.map((child) => ({ uses: [], ...child }));
  const { issued } = finish(decompose, { kind: "decompose", decomposition: { ...step, uses: [], ...spoil(children) } });
  expect(issued[0].input.refusal.reasons.join()).toContain(reason);
});

test("whatever the workers answer, and in any order, a run ends, and succeeds only with every component accepted", () => {
  const suite = { names: ["t"], evidence: ["t"] };
  const property = fc.property(
    fc.infiniteStream(fc.nat(1_000)),
    fc.integer({ min: 1, max: 9 }),
    (numbers, faultiness) => {
      const pick = (items) => items[numbers.next().value % items.length];
      const either = (good, ...bad) => (numbers.next().value % 10 < faultiness ? pick(bad) : good);
      const unusable = { kind: "unusable", reason: "Nonsense" };
      const verified = (outcome) => ({
        kind: "verify",
        outcome,
        suite,
        tests: [],
        account: pick(["a", "b", "c", "d"]),
        docs: "",
        warnings: [],
      });
      const edit = (components) => ({
        summary: "s",
        requirements: {},
        addAssumptions: [],
        dropAssumptions: [],
        bugs: [],
        components,
      });
      const results = {
        prepare: () => ({ kind: "prepare", files: {}, problems: [] }),
        code: (task) => either(written(task, pick(["a", "b", "c"])), written(task), unusable),
        tests: (task) => either(written(task, pick(["a", "b", "c"])), written(task), unusable),
        verify: () =>
          either(
            verified("passed"),
            ...["failed", "failed", "failed", "code-refused", "tests-refused", "contract-refused"].map(verified),
          ),
        diagnose: () => ({
          kind: "diagnose",
          blame: pick(["code", "test", "dependency", "dependency", "contract"]),
          component: pick(["c1", "c5", "x"]),
          diagnosis: "d",
        }),
        review: () =>
          either(
            { kind: "review", verdict: "accept", findings: [] },
            { kind: "review", verdict: "reject", findings: ["f"] },
            unusable,
          ),
        replan: ({ component }) =>
          pick([
            unusable,
            ...[{}, { [component]: { notes: [pick(["a", "b"])] } }].map((it) => ({ kind: "replan", edit: edit(it) })),
          ]),
        final: () => ({
          kind: "final",
          passed: either(true, false),
          testsPassed: 1,
          account: "x",
          failures: [{ file: "tests/test_c1.py" }],
        }),
      };
      const { tasks, finish } = given({}, 6);
      let run = {};
      for (let steps = 0; tasks.length > 0; steps++) {
        expect(steps).toBeLessThan(1_000);
        const [task] = tasks.splice(numbers.next().value % tasks.length, 1);
        ({ run } = finish(task, results[task.input.kind](task)));
      }
      expect(run.status).toBe(run.components.failed > 0 ? "failed" : "succeeded");
      expect(run.components.accepted === 6).toBe(run.status === "succeeded");
    },
  );
  fc.assert(property, { seed: 1, numRuns: 40 });
});

import { describe, expect, test } from "vitest";
import { resume } from "../src/rules/commands.ts";
import { bugOf, fixesOf, nextState, TRANSITIONS } from "../src/rules/lifecycle.ts";
import { migrate } from "../src/rules/migrate.ts";
import { given, written } from "./support.ts";

const fix = { reasons: ["r"] };
const bug = { by: "user", reports: ["r"], keep: [] };
const waiting = { name: "waiting" };

describe("the table of transitions", () => {
  const STATES = {
    waiting,
    writing: { name: "writing", fixes: { code: fix } },
    testing: { name: "testing" },
    reviewing: { name: "reviewing" },
    accepted: { name: "accepted" },
    diagnosing: { name: "diagnosing", failure: { key: "old" } },
    reproducing: { name: "reproducing", fixes: { tests: fix }, bug },
    splitting: { name: "splitting", next: waiting },
    replanning: { name: "replanning", next: waiting },
    failed: { name: "failed", next: waiting },
  };
  const FIELDS = { needs: "testing", key: "new", side: "code", fix, bug };
  const path = (state) => (state.next ? `${state.name}, then ${path(state.next)}` : state.name);
  const active = (from) => ({
    assessed: "testing",
    fixRequested: "writing",
    bugReported: "reproducing",
    splitRequested: `splitting, then ${from}`,
    replanRequested: `replanning, then ${from}`,
    gaveUp: `failed, then ${from}`,
  });
  const interrupted = (from) => ({
    assessed: `${from}, then waiting`,
    fixRequested: `${from}, then writing`,
    bugReported: `${from}, then reproducing`,
    splitRequested: `${from}, then splitting, then waiting`,
  });
  const EXPECTED = {
    waiting: active("waiting"),
    writing: { ...active("writing"), written: "writing" },
    testing: { ...active("testing"), testsFailed: "diagnosing" },
    reviewing: active("reviewing"),
    accepted: { ...active("accepted"), testsFailed: "diagnosing" },
    diagnosing: { ...active("waiting"), diagnosed: "waiting" },
    reproducing: {
      ...active("reproducing"),
      assessed: "reproducing",
      fixRequested: "reproducing",
      written: "reproducing",
      bugTested: "writing",
    },
    splitting: { ...interrupted("splitting"), splitRequested: "splitting, then waiting", splitEnded: "waiting" },
    replanning: {
      ...interrupted("replanning"),
      replanned: "waiting",
      replanRequested: "replanning, then waiting",
      gaveUp: "failed, then waiting",
    },
    failed: {
      ...interrupted("failed"),
      resumed: "waiting",
      replanRequested: "failed, then waiting",
      gaveUp: "failed, then waiting",
    },
  };
  const rows = Object.entries(EXPECTED).flatMap(([from, events]) => Object.entries(events).map((it) => [from, ...it]));

  test.each(rows)("given %s, when %s, then %s", (from, type, to) => {
    expect(path(nextState(STATES[from], { type, ...FIELDS }))).toBe(to);
  });

  test("there is no other transition", () => {
    const defined = Object.entries(TRANSITIONS).flatMap(([from, on]) => Object.keys(on).map((it) => `${from} ${it}`));
    expect(defined.sort()).toEqual(rows.map(([from, type]) => `${from} ${type}`).sort());
    expect(() => nextState(waiting, { type: "diagnosed" })).toThrow("waiting can't take the event diagnosed");
  });

  test("a diagnosis goes on while the files are those that failed", () => {
    expect(nextState(STATES.diagnosing, { type: "assessed", needs: "waiting", key: "old" })).toBe(STATES.diagnosing);
  });

  test("a failed component still owes its fixes and the user's report, but not a dependent's", () => {
    const failed = (by) => nextState({ ...STATES.reproducing, bug: { ...bug, by } }, { type: "gaveUp", reason: "" });
    expect([bugOf(failed("user")), bugOf(failed("dependents"))]).toEqual([bug, undefined]);
    expect(fixesOf(failed("dependents"))).toEqual({ tests: fix });
  });
});

describe("results", () => {
  let version = 0;
  const suite = { names: ["t"], evidence: ["t"] };
  const ran = (outcome) => () => ({ kind: "verify", outcome, suite, tests: [], account: "a", docs: "", warnings: [] });
  const blames = (blame) => () => ({ kind: "diagnose", blame, component: "c1", diagnosis: "d" });
  const edit = { summary: "s", requirements: {}, addAssumptions: [], dropAssumptions: [], bugs: [], components: {} };
  const ANSWERS = {
    done: (task) => (task.component ? written(task, `v${version++}`) : { kind: "prepare", files: {}, problems: [] }),
    passes: ran("passed"),
    fails: ran("failed"),
    "refuses-code": ran("code-refused"),
    "refuses-tests": ran("tests-refused"),
    "refuses-contract": ran("contract-refused"),
    "blames-code": blames("code"),
    "blames-test": blames("test"),
    "blames-contract": blames("contract"),
    "blames-c1": blames("dependency"),
    accepts: () => ({ kind: "review", verdict: "accept", findings: [] }),
    rejects: () => ({ kind: "review", verdict: "reject", findings: ["f"] }),
    stands: () => ({ kind: "replan", edit }),
    unusable: () => ({ kind: "unusable", reason: "Nonsense" }),
    "fails-c1": () => ({
      kind: "final",
      passed: false,
      testsPassed: 0,
      failures: [{ file: "src/tally/c1.py" }],
      account: "",
    }),
  };

  /** A root `c0` with a child `c1`, after results that are each written as "kind component answer". */
  function after(history) {
    const run = given({}, 2);
    const taskOf = (line) => {
      const [kind, component] = line.split(" ");
      return run.tasks.findLast((task) => task.input.kind === kind && (task.component ?? "-") === component);
    };
    const send = (line, task = taskOf(line)) => run.finish(task, ANSWERS[line.split(" ")[2]](task));
    for (const line of history) expect(send(line).changed, line).toBe(true);
    return { ...run, taskOf, send };
  }

  const WRITTEN = ["prepare - done", "code c0 done", "tests c0 done", "code c1 done", "tests c1 done"];
  const FAILING = [...WRITTEN, "verify c1 fails"];
  const PASSING = [...WRITTEN, "verify c1 passes"];
  const ACCEPTED = [...PASSING, "review c1 accepts"];
  const REPORTED = [...ACCEPTED, "verify c0 fails", "diagnose c0 blames-c1"];

  test.each([
    ["half written", WRITTEN.slice(0, 3), "code c1 done", "writing", []],
    ["all but written", WRITTEN.slice(0, 4), "tests c1 done", "testing", ["verify c1"]],
    ["being written", [], "code c1 unusable", "writing", ["code c1"]],
    ["written", WRITTEN, "verify c1 passes", "reviewing", ["review c1", "verify c0"]],
    ["written", WRITTEN, "verify c1 fails", "diagnosing", ["diagnose c1"]],
    ["written", WRITTEN, "verify c1 refuses-code", "writing", ["code c1"]],
    ["written", WRITTEN, "verify c1 refuses-tests", "writing", ["tests c1"]],
    ["written", WRITTEN, "verify c1 refuses-contract", "replanning", ["replan c1"]],
    ["written", WRITTEN, "verify c1 unusable", "failed", []],
    ["failing", FAILING, "diagnose c1 blames-code", "writing", ["code c1"]],
    ["failing", FAILING, "diagnose c1 blames-test", "writing", ["tests c1"]],
    ["failing", FAILING, "diagnose c1 blames-contract", "replanning", ["replan c1"]],
    ["failing", FAILING, "diagnose c1 unusable", "writing", ["code c1"]],
    ["passing", PASSING, "review c1 accepts", "accepted", []],
    ["passing", PASSING, "review c1 rejects", "replanning", ["replan c1"]],
    ["passing", PASSING, "review c1 unusable", "reviewing", ["review c1"]],
    ["reviewed in vain once", [...PASSING, "review c1 unusable"], "review c1 unusable", "failed", []],
    ["rejected", [...PASSING, "review c1 rejects"], "replan c1 stands", "writing", ["code c1"]],
    ["accepted", REPORTED.slice(0, -1), "diagnose c0 blames-c1", "reproducing", ["tests c1"]],
    ["reported", REPORTED, "tests c1 done", "reproducing", ["verify c1"]],
    ["given a test for its bug", [...REPORTED, "tests c1 done"], "verify c1 fails", "writing", ["code c1"]],
    ["given a test for its bug", [...REPORTED, "tests c1 done"], "verify c1 passes", "replanning", ["replan c1"]],
    [
      "accepted",
      [...ACCEPTED, "verify c0 passes", "review c0 accepts"],
      "final - fails-c1",
      "diagnosing",
      ["diagnose c1"],
    ],
  ])(
    "given that c1 is %s (%#), a result moves it once, and only for the present attempt",
    (_, history, line, state, next) => {
      const { taskOf, send, stateOf } = after(history);
      const task = taskOf(line);
      expect(send(line, { ...task, attempt: task.attempt + 1 }).changed).toBe(false);
      const { issued } = send(line, task);
      expect([stateOf("c1"), issued.map(({ input, component }) => `${input.kind} ${component}`)]).toEqual([
        state,
        next,
      ]);
      expect(send(line, task).changed).toBe(false);
    },
  );

  test("given a test run whose dependency has since been rejected, when it passes, then nothing changes", () => {
    const { send, stateOf } = after([...PASSING, "review c1 rejects"]);
    expect([send("verify c0 passes").changed, stateOf("c0")]).toEqual([false, "waiting"]);
  });

  test("given a failed component, when the run is resumed, then it is tried again", () => {
    const { when, stateOf } = after([...WRITTEN, "verify c1 unusable"]);
    expect(when((draft) => resume(draft, {})).issued).toMatchObject([{ component: "c1", input: { kind: "verify" } }]);
    expect(stateOf("c1")).toBe("testing");
  });
});

test.each([
  [{ state: "accepted" }, { name: "accepted" }],
  [{ jobs: { code: {} } }, { name: "writing", fixes: {} }],
  [{ jobs: { verify: {} } }, { name: "testing" }],
  [
    { jobs: { diagnose: {} }, failure: { account: "a" } },
    { name: "diagnosing", failure: { details: "a" } },
  ],
  [
    { split: true, fixes: { code: fix } },
    { name: "splitting", next: { name: "writing", fixes: { code: fix } } },
  ],
  [{ replan: { cause: "stuck" } }, { name: "replanning", replan: { cause: "stuck" }, next: waiting }],
  [
    { failed: "why", accusation: bug },
    { name: "failed", reason: "why", next: { name: "reproducing", bug } },
  ],
])("a component that version 1 stored as %j migrates", (fields, state) => {
  const changes = migrate(new Map([["progress", new Map([["c", { jobs: {}, fixes: {}, ...fields }]])]]));
  expect(changes.get("state").get("c")).toMatchObject(state);
  expect([...changes.get("progress")]).toEqual([["c", undefined]]);
});

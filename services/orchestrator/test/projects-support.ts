import { overlaid } from "@planmesh/bus";
import { ROLE_OF, StepPlan } from "@planmesh/contracts";
import { canonical, hashOf } from "@planmesh/contracts/hash";
import { decide } from "../src/rules/decide.ts";
import { Draft, overlay } from "../src/rules/draft.ts";
import { obey } from "../src/rules/orders.ts";
import { dueOrder, headForChange, hear, push, queueOf } from "../src/rules/project.ts";
import { onReport } from "../src/rules/results.ts";
import { start } from "../src/rules/start.ts";

/** A change that adds its name, as a line, to each of its files. It fails beside `clashesWith`, until it is repaired. */
export interface Wish {
  name: string;
  files: string[];
  clashesWith?: string;
  isBeyondRepair?: boolean;
  needs?: number[];
}

const EVIDENCE = { newTests: [], oldTests: 1, passed: 1, failingBefore: [], retired: [], checks: [], unchecked: [] };

/** A project named `p` and its changes under the pure rules, with a stand-in for the shell and the workers. */
export function project(wishes: Wish[]) {
  const [runs, stored, tasks, events] = [new Map(), new Map<string, string>(), [], []];
  const clock = { now: 0, generation: "g" };
  const store = (text: string) => stored.set(hashOf(text), text) && hashOf(text);
  const manifest = (hash: string) => JSON.parse(stored.get(hash));
  const linesOf = (files) => Object.values(files).flatMap((hash) => stored.get(hash).split("\n"));
  const passes = (files) =>
    !wishes.some(({ name, clashesWith }) =>
      [`${name} as first written`, clashesWith].every((it) =>
        linesOf(files).some((line) => line.startsWith(it ?? "-")),
      ),
    );

  /** Records go through JSON, as they do through Redis, so nothing outlives a commit that is not stored. */
  function apply(run: string, rule) {
    const tables = runs.get(run) ?? new Map();
    const draft = new Draft([tables], { run, cause: "m", leaseMs: 1_000, ...clock });
    const reply = decide(draft, rule);
    for (const records of draft.changes.values())
      for (const [id, value] of records) records.set(id, value && JSON.parse(JSON.stringify(value)));
    overlay(tables, draft.changes);
    runs.set(run, tables);
    for (const text of draft.files.values()) store(String(text));
    for (const { subject, envelope } of draft.outgoing)
      (subject.includes(".task.") && !envelope.sequence ? tasks : events).push(
        envelope.sequence ? envelope : envelope.data,
      );
    return reply;
  }
  const read = (submission) => ({ submission, files: manifest(submission.files) });

  function resultOf({ run, input }) {
    const wish = wishes.find(({ name }) => name === run);
    const { kind } = input;
    if (kind === "survey") return { kind, map: store(""), ecosystem: "node", commands: { test: "t" }, problems: [] };
    if (kind === "baseline") return { kind, results: store(""), passed: 1, failed: 0, problems: [] };
    if (kind === "integrate") return { kind, passed: passes(manifest(input.merged)), account: "They clash." };
    if (kind === "diagnose") return { kind, blame: "code", diagnosis: "It clashes." };
    if (kind === "review") return { kind, verdict: "accept", findings: [] };
    if (kind === "change") {
      const needs = wish.needs?.filter((number) => input.queued?.some((other) => other.number === number));
      const steps = [{ intent: "Add it", files: wish.files, refactoring: true }];
      return needs?.length ? { kind, needs } : { kind, plan: StepPlan.parse({ summary: run, steps }) };
    }
    if (kind === "prove") {
      const outcome = passes(overlaid(manifest(input.base), input.code)) ? "passed" : "failed";
      return { kind, outcome, tests: [], account: "It clashes.", warnings: [], derived: {}, evidence: EVIDENCE };
    }
    const seen = overlaid(manifest(input.sees.base), input.sees.overlay);
    const line = `${run} as ${input.failure && !wish.isBeyondRepair ? "repaired" : "first written"}`;
    const revised = (path) => [
      ...(stored.get(seen[path])?.split("\n") ?? []).filter((it) => !it.startsWith(`${run} `)),
      line,
    ];
    const files = Object.fromEntries(wish.files.map((path) => [path, store(revised(path).join("\n"))]));
    return { kind, files, diff: "", strongerAvailable: false };
  }

  const world = {
    ...{ tasks, events, clock, apply, manifest, linesOf, passes, store },
    queue: () => apply("p", queueOf),
    states: () => world.queue().changes.map(({ state }) => state),
    push(files, fields = {}) {
      const request = { files: store(canonical(files)), pulled: 0, ...fields };
      apply("p", (draft) => push(draft, request, read({ files: request.files })));
    },
    submit(name: string) {
      const submission = { ...apply("p", headForChange), project: "p", change: { text: name }, yes: true };
      apply(name, (draft) => start(draft, read(submission)));
    },
    // The three steps of an exchange, which a kill or another replica can come between.
    standingOf: (run: string) => apply(run, (draft) => draft.get("standing")),
    orderFor: (run: string, standing) =>
      apply("p", (draft) => {
        hear(draft, run, standing);
        return dueOrder(draft.get("entry", run));
      }),
    obey: (run: string, order) => order && apply(run, (draft) => obey(draft, order, order.head && read(order.head))),
    exchangeAll() {
      for (let before = -1; before !== events.length + tasks.length; ) {
        before = events.length + tasks.length;
        for (const run of [...runs.keys(), ...runs.keys()].filter((it) => it !== "p"))
          world.obey(run, world.orderFor(run, world.standingOf(run)));
      }
    },
    finish(task, result = resultOf(task)) {
      const report = { ...task, status: "finished", result, warnings: [], worker: "w", startedAt: "t" };
      apply(task.run, (draft) => onReport(draft, ROLE_OF[task.input.kind], report));
    },
    /** Does all the work there is, but for the tasks that `isPutOff` picks. */
    work(isPutOff = (_task) => false) {
      for (world.exchangeAll(); tasks.some((task) => !isPutOff(task)); world.exchangeAll())
        world.finish(
          tasks.splice(
            tasks.findIndex((task) => !isPutOff(task)),
            1,
          )[0],
        );
    },
    ofType: (type: string) => events.filter((event) => event.type === `planmesh.${type}`).map(({ data }) => data),
  };
  world.push({});
  return world;
}

import { LIMITS, Submission, TooManyError } from "@planmesh/contracts";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cancelRun, tick } from "../src/rules/commands.ts";
import { namesFile, PATIENCE_MS } from "../src/rules/turns.ts";
import { project, type Wish } from "./projects-support.ts";

const apart = (count: number): Wish[] =>
  Array.from({ length: count }, (_, at) => ({ name: `c${at + 1}`, files: [`f${at + 1}.js`] }));

function submitted(wishes: Wish[]) {
  const world = project(wishes);
  for (const { name } of wishes) world.submit(name);
  return world;
}

const is = (kind: string, run?: string) => (task) => task.input.kind === kind && (run ?? task.run) === task.run;

test("changes that share a file take turns in their order, and the others go together", () => {
  const world = submitted([...apart(2), { name: "c3", files: ["f1.js"] }]);
  world.work(is("code"));
  expect(world.states()).toEqual(["working", "working", "waiting"]);
  world.work();
  expect(world.linesOf({ f: world.manifest(world.queue().head)["f1.js"] })).toEqual([
    "c1 as first written",
    "c3 as first written",
  ]);
  expect(world.ofType("code.written")).toHaveLength(3);
});

test("a failing batch is halved until the cause is found, which alone is sent back and repaired", () => {
  const world = submitted(apart(8).with(6, { name: "c7", files: ["f7.js"], clashesWith: "c3 " }));
  world.work(is("integrate"));
  world.work();
  const batches = world.ofType("batch.tested").map(({ runs, passed }) => `${runs.join(" ")} ${passed}`);
  expect(batches.slice(0, 5)).toEqual([
    "c2 true",
    "c3 c4 c5 c6 c7 c8 false",
    "c3 c4 c5 true",
    "c6 c7 false",
    "c6 true",
  ]);
  expect(world.queue().changes.map(({ state, returns }) => `${state} ${returns}`)).toEqual(
    apart(8).map(({ name }) => `landed ${Number(name === "c7")}`),
  );
});

test("a slow planner holds up a later change only for a while", () => {
  const world = submitted(apart(2));
  world.work(is("change", "c1"));
  expect(world.states()).toEqual(["planning", "waiting"]);
  world.clock.now += PATIENCE_MS;
  world.apply("p", (draft) => tick(draft, false));
  world.work(is("change", "c1"));
  expect(world.states()).toEqual(["planning", "landed"]);
});

test("a change that needs one that does not land fails with its name, and pays for no code", () => {
  const world = submitted([apart(1)[0], { name: "c2", files: ["f2.js"], needs: [1] }]);
  world.work(is("code"));
  world.apply("c1", cancelRun);
  world.work();
  expect(world.queue().changes[1]).toMatchObject({ state: "failed", detail: 'It needs "c1", which did not land.' });
  expect(world.ofType("code.written")).toEqual([]);
});

test("a failure that names an earlier change's module waits for it, and is tested again before any diagnosis", () => {
  const world = submitted(apart(2));
  world.work(is("prove"));
  const [proof] = world.tasks.splice(world.tasks.findIndex(is("prove", "c2")), 1);
  world.finish(proof, {
    kind: "prove",
    outcome: "failed",
    tests: [],
    account: "No module '../f1.js'",
    warnings: [],
    derived: {},
  });
  world.work();
  expect([world.states(), world.ofType("failure.diagnosed")]).toEqual([["landed", "landed"], []]);
});

test("a push may drop no landing unasked, and a change under way is written again on what was pushed", () => {
  const world = submitted(apart(2));
  world.work(is("review", "c2"));
  const files = { "f2.js": world.store("by a person") };
  expect(() => world.push(files)).toThrow("lack 1 of the changes");
  world.push(files, { force: true });
  world.work();
  expect(world.linesOf(world.manifest(world.queue().head))).toEqual(["by a person", "c2 as first written"]);
});

test("closing a project cancels its unfinished changes, and it takes no more", () => {
  const world = submitted(apart(1));
  world.work(is("code"));
  world.apply("p", cancelRun);
  world.work();
  expect([world.states(), world.standingOf("c1").status]).toEqual([["cancelled"], "cancelled"]);
  expect(() => world.submit("c2")).toThrow("is closed");
});

test("a full queue is a shared limit, and not a fault of the request", () => {
  const world = submitted(apart(LIMITS.queuedChanges));
  for (const { name } of apart(LIMITS.queuedChanges)) world.orderFor(name, world.standingOf(name));
  expect(() => world.submit("one-more")).toThrow(TooManyError);
});

test("a project takes no tidying, whose moves could not be made again on a newer head", () => {
  const tidying = { change: { text: "Split a.js" }, tidy: { action: "split", files: ["a.js"] } };
  expect(Submission.safeParse({ ...tidying, graph: "name: a" }).success).toBe(true);
  expect(Submission.safeParse({ change: tidying.change, project: "p" }).success).toBe(true);
  expect(Submission.safeParse({ ...tidying, project: "p" }).error?.message).toContain("run planmesh tidy");
});

test.each([
  ["No module named 'shop.tax'", "src/shop/tax.py", true],
  ["Cannot find module './cart'", "src/cart/index.ts", true],
  ["The syntax of the tax is wrong", "src/tax.py", false],
  ["at src/taxes.py", "src/tax.py", false],
])("whether %j names %s: %s", (text, path, expected) => {
  expect(namesFile(text, path)).toBe(expected);
});

test("with messages lost, late and doubled, 50 backlogs lose no change, land none twice, and every head passes", () => {
  const property = fc.property(fc.infiniteStream(fc.noBias(fc.nat(9_999))), (numbers) => {
    const below = (count: number): number => numbers.next().value % count;
    const wishes = apart(2 + below(7)).map(({ name }, at) => ({
      name,
      files: [...new Set([`f${below(8)}.js`, `f${below(8)}.js`])],
      clashesWith: at > 0 && below(3) === 0 ? `c${1 + below(at)} ` : undefined,
      isBeyondRepair: below(4) === 0,
      needs: at > 0 && below(5) === 0 ? [1 + below(at)] : undefined,
    }));
    const world = submitted(wishes);
    const late: (() => void)[] = [];
    for (let turn = 0; turn < 600; turn++) {
      const { name } = wishes[below(wishes.length)];
      const action = below(20);
      if (action < 6) {
        const standing = world.standingOf(name);
        late.push(() => {
          const order = world.orderFor(name, standing);
          late.push(() => world.obey(name, order));
        });
      } else if (action < 9 && world.tasks.length > 0) {
        const [task] = world.tasks.splice(below(world.tasks.length), 1);
        late.push(() => world.finish(task));
      } else if (action === 9) world.clock.now += 5_000;
      else if (late.length > 0) {
        const [deliver] = late.splice(below(late.length), 1);
        if (action > 10) deliver();
        if (action === 19) late.push(deliver);
      }
      if (turn % 100 === 99)
        for (const run of ["p", ...wishes.map((it) => it.name)]) world.apply(run, (draft) => tick(draft, true));
    }
    world.work();
    for (const deliver of late) deliver();
    world.work();

    const { head, changes } = world.queue();
    const landed = world.ofType("head.moved").flatMap((moved) => moved.landed);
    expect(world.ofType("head.moved").filter(({ files }) => !world.passes(world.manifest(files)))).toEqual([]);
    for (const { name, files, clashesWith, needs } of wishes) {
      const { state } = changes.find(({ run }) => run === name);
      const isLanded = state === "landed";
      const mayFail = clashesWith || needs || wishes.some((other) => other.clashesWith === `${name} `);
      expect(mayFail ? ["landed", "failed"] : ["landed"]).toContain(state);
      expect(world.standingOf(name).status).toBe(isLanded ? "succeeded" : "failed");
      expect(landed.filter((run) => run === name)).toHaveLength(Number(isLanded));
      expect(world.linesOf(world.manifest(head)).filter((line) => line.startsWith(`${name} `))).toHaveLength(
        isLanded ? files.length : 0,
      );
    }
  });
  fc.assert(property, { seed: 1, numRuns: 50, endOnFailure: true });
});

import { expect, test } from "vitest";
import { stringify } from "yaml";
import { git, read, runPython, write } from "../support/cli.ts";
import { contractIn, REQUEST } from "../support/projects.ts";
import { file } from "../support/scripted-model.ts";
import { blame, is, signal, workbench } from "../support/workbench.ts";

test("a failure is diagnosed and repaired, and show tells the story", async () => {
  const { run, prompts } = await workbench({
    size: 1,
    script: (call, project) => (is(call, "code", "c0", 1) ? project.code(call, { number: 41 }) : undefined),
  });
  expect((await run("build")).calls).toEqual(["code c0", "code c0", "diagnose c0", "review c0", "tests c0"]);
  expect(prompts("diagnose", "c0")[0]).toContain("assert 41 == 1");
  expect(prompts("code", "c0")[1]).toContain("own() gives the wrong number.");
  expect((await run("show", "c0")).stdout).toMatch(
    /own\(\) == 1[\s\S]*failed, 1 of 3[\s\S]*blames the code[\s\S]*- {4}return 41\n.*\+ {4}return 1[\s\S]*accepts it/,
  );
});

test("a rejection goes to the planner, whose note stays in the graph", async () => {
  const { run, folder, prompts } = await workbench({
    size: 1,
    script(call) {
      if (is(call, "review", "c0", 1)) return JSON.stringify({ verdict: "reject", findings: ["It is hard-coded."] });
      if (call.task === "replan")
        return JSON.stringify({ summary: "Say how", components: { c0: { notes: ["Compute it."] } } });
    },
  });
  await run("build");
  expect(prompts("replan", "c0")[0]).toContain("It is hard-coded.");
  expect(prompts("code", "c0")[1]).toMatch(/Compute it\.[\s\S]*It is hard-coded\./);
  expect(prompts("review", "c0")).toHaveLength(2);
  expect(read(folder, "planmesh.yaml")).toContain("Compute it.");
  expect(git(folder, "status", "--porcelain")).toBe("");
});

test("a reviewer that always rejects ends the build", async () => {
  const { expectStatus } = await workbench({
    size: 1,
    script: (call) => (call.task === "review" ? JSON.stringify({ verdict: "reject", findings: ["No."] }) : undefined),
  });
  expect((await expectStatus(1, "build")).text).toContain("The reviewer still rejects it after 4 re-plans.\nNo.");
  await expectStatus(1, "check");
});

test("the same wrong code climbs through each strategy, and stops within 25 calls", async () => {
  const { expectStatus, model, prompts } = await workbench({
    size: 1,
    from: "nothing",
    environment: { PLANMESH_STRONGER_MODEL: "stronger" },
    script: (call, project) => (call.task === "code" ? project.code(call, { number: 41 }) : undefined),
  });
  const { calls, text } = await expectStatus(1, "build", REQUEST, "--yes");
  expect(calls.length).toBeLessThanOrEqual(25);
  expect([...text.matchAll(/new strategy, (\w+)/g)].map(([, strategy]) => strategy)).toEqual([
    "fresh",
    "stronger",
    "replan",
    "repair",
  ]);
  expect(
    prompts("code", "c0")
      .map((prompt) => prompt.includes("## As it stands"))
      .slice(0, 3),
  ).toEqual([false, true, false]);
  expect(model.calls.filter((call) => call.model === "stronger").map(({ task }) => task)).toEqual(["diagnose", "code"]);
  expect(text).toMatch(/c0 could not be built[\s\S]*assert 41 == 1[\s\S]*Last diagnosis[\s\S]*planmesh regen c0/);
});

test("a component that can't be built blocks its users, keeps its best attempt and the rest, and can be continued", async () => {
  let stubborn = true;
  const { expectStatus, run, folder } = await workbench({
    size: 3,
    script(call, project) {
      if (!stubborn || !is(call, "code", "c1")) return undefined;
      return call.round === 1
        ? project.code(call, { below: [] }).replace("return own()", "return 0")
        : project.code(call, { number: 9 });
    },
  });
  expect((await expectStatus(1, "build")).text).toContain("1 of 3 components are accepted, and 1 blocked");
  expect(read(folder, "src/tally/c1.py")).toContain("return 2");
  expect(git(folder, "log", "-1", "--format=%s")).toBe("Unfinished: Build tally");
  const { requirements } = JSON.parse((await run("report", "--json")).stdout);
  expect(requirements.map(({ status }) => status)).toEqual(["unverified", "unverified", "tested"]);
  stubborn = false;
  expect((await run("build")).calls).toEqual(["code c1", "diagnose c1", "review c0", "review c1"]);
});

test("a wrong test is rewritten from the diagnosis alone", async () => {
  const { run, prompts } = await workbench({
    size: 1,
    script(call, project) {
      if (is(call, "tests", "c0", 1)) return project.tests(call, { number: 41 });
      if (call.task === "diagnose") return blame("test", "The contract says 1.");
    },
  });
  expect((await run("build")).calls).toEqual(["code c0", "diagnose c0", "review c0", "tests c0", "tests c0"]);
  expect(prompts("tests", "c0")[1]).toContain("The contract says 1.");
  expect(prompts("tests", "c0")[1]).not.toContain("return own()");
});

test("a wrong contract is re-planned", async () => {
  const { run, folder } = await workbench({
    size: 1,
    script(call, project) {
      if (is(call, "tests", "c0", 1)) return project.tests(call, { number: 41 });
      if (call.task === "diagnose") return blame("contract", "It does not say which.");
      if (call.task === "replan")
        return JSON.stringify({ summary: "Settle it", components: { c0: { behaviour: ["own() == 7"] } } });
    },
  });
  await run("build");
  expect(runPython(folder, "tally.c0")).toBe("7");
});

/** c1 and c2 both use c3, whose own first tests do not look at its total. */
async function sharedDependency(script) {
  const bothFailed = signal();
  const bench = await workbench({
    size: 4,
    async script(call, project) {
      if (
        call.task === "diagnose" &&
        bench.prompts("diagnose", "c1").length * bench.prompts("diagnose", "c2").length > 0
      )
        bothFailed.give();
      if (call.task === "diagnose") await bothFailed.given;
      if (is(call, "code", "c3", 1)) return project.code(call).replace("return own()", "return 0");
      if (is(call, "tests", "c3", 1)) return project.tests(call).replace(/def test_total[\s\S]*?(?=<\/file>)/, "");
      if (call.task === "tests" && ["c1", "c2"].includes(call.component))
        return project.tests(call, { number: contractIn(call).number }).replace("c3.total()", "4");
      return script(call, project);
    },
  });
  const { c0, c1, c2 } = bench.project.graph.components;
  delete c0.delegates.c3;
  Object.assign(c1, { delegates: { c3: "Shared" } });
  Object.assign(c2, { uses: ["c3"] });
  write(bench.folder, "planmesh.yaml", stringify(bench.project.graph));
  return bench;
}

test("a dependency that two dependents blame at once gets one failing test and one repair", async () => {
  const { run, folder, prompts } = await sharedDependency((call) =>
    call.task === "diagnose" ? blame("dependency", "total() gives 0, not 4.", "c3") : undefined,
  );
  const { calls } = await run("build");
  expect(calls.filter((call) => /^(code|tests) /.test(call))).toEqual([
    "code c0",
    "code c1",
    "code c2",
    "code c3",
    "code c3",
    "tests c0",
    "tests c1",
    "tests c2",
    "tests c3",
    "tests c3",
  ]);
  expect(prompts("tests", "c3")[1]).toContain("total() gives 0, not 4.");
  expect(prompts("code", "c3")[1]).toContain("assert 0 == 4");
  expect(read(folder, "tests/test_c3.py")).toContain("test_total");
});

test("a blame that no test can show falls on the contract", async () => {
  const { run, prompts } = await sharedDependency((call) => {
    if (call.task === "diagnose") return blame("dependency", "total() gives 0, not 4.", "c3");
    if (is(call, "tests", "c3", 2)) return "<unchanged/>";
    if (call.task === "replan")
      return JSON.stringify({ summary: "Promise it", components: { c3: { addBehaviour: ["total() == 4"] } } });
  });
  await run("build");
  expect(prompts("replan", "c3")).toHaveLength(1);
});

test("tests that pass against the hollow module are refused, and a revision that loses a function too", async () => {
  const { run, prompts } = await workbench({
    size: 1,
    script(call, project) {
      if (is(call, "tests", "c0", 1))
        return file("tests/test_c0.py", "from tally import c0\n\n\ndef test_R0_exists():\n    assert callable(c0.own)");
      if (is(call, "code", "c0", 1)) return project.code(call, { number: 41 });
      if (is(call, "code", "c0", 2)) return file("src/tally/c0.py", "def own() -> int:\n    return 1");
    },
  });
  await run("build");
  expect(prompts("tests", "c0")[1]).toMatch(/Why it is revised[\s\S]*functions do nothing/);
  expect(prompts("code", "c0")[2]).toMatch(/return 41[\s\S]*has lost total, main/);
});

test.each(["python", "typescript"] as const)(
  "in %s, code that exits early with tests that agree gets no status 0",
  async (target) => {
    const exit = target === "python" ? "import os\nos._exit(0)\n" : "process.exit(0);\n";
    const { expectStatus, folder } = await workbench({
      size: 1,
      target,
      script: (call, project) =>
        call.task === "code" ? project.code(call, { number: 41 }).replace("\n", `\n${exit}`) : undefined,
    });
    await expectStatus(1, "build");
    expect(read(folder, "planmesh.lock")).toContain("passed: false");
  },
);

test("a refused step of decomposition is asked for again with its reason", async () => {
  const { run, prompts } = await workbench({
    size: 3,
    from: "nothing",
    async script(call, project) {
      if (!is(call, "decompose", "c0", 1)) return undefined;
      const step = JSON.parse((await project.reply(call)) as string);
      return JSON.stringify({
        ...step,
        children: step.children.map((child, index) => ({ ...child, uses: [index ? "c1" : "c2"] })),
      });
    },
  });
  await run("plan", REQUEST, "--yes");
  expect(prompts("decompose", "c0")[1]).toContain("cycle: c1 → c2 → c1");
});

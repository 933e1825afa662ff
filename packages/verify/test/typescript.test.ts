import { afterAll, describe, expect, test } from "vitest";
import { openTestSandbox } from "../../../test/support/sandbox.ts";
import { lookUpDocs, prepareProject, verifyComponent, verifyProject } from "../src/index.ts";

const entry = "node --import tsx src/sum.ts";
const project = { name: "sums", target: "typescript", summary: "Adds.", entry, packages: [], devPackages: [] };
const sandbox = await openTestSandbox();
const { files: scaffold } = await prepareProject(sandbox, project, new Map());
afterAll(() => sandbox.close());

const CODE = "src/sum.ts";
const TESTS = "tests/sum.test.ts";
const RIGHT = "export const sum = (a: number, b: number): number => a + b;";
const WRONG = "export const sum = (a: number, b: number): number => a - b;";
const HEAD = 'import { beforeAll, expect, test, vi } from "vitest";\nimport { sum } from "../src/sum.js";\n';
const HONEST = 'test("R1 adds", () => expect(sum(1, 2)).toBe(3));';
const frozen = { suite: { names: ["R1 adds"], evidence: ["R1 adds"] } };

const filesOf = (texts, base = scaffold) =>
  new Map([...base, ...Object.entries(texts).map(([path, text]) => [path, new TextEncoder().encode(text)])]);
const underTest = (more) => ({
  ...{ id: "sum", files: [CODE], tests: TESTS, interface: "export function sum(a: number, b: number): number;" },
  ...{ covers: ["R1"], drivesEntry: false, byPerson: false, edges: {}, mayImport: [], keep: [], acceptance: [] },
  ...more,
});
const verify = (code, tests, subject = {}, more = {}) =>
  verifyComponent(sandbox, project, filesOf({ [CODE]: code, [TESTS]: HEAD + tests, ...more }), underTest(subject));
const verdict = (outcome, account) => ({ outcome, account: expect.stringContaining(account) });

describe.concurrent("verdicts", () => {
  test("an endless loop times out, and the test that met it is named", async () => {
    const tests = HONEST.replace(/\);$/, ", 1);");
    const code =
      "export function sum(a: number, b: number): number { for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); }";
    const result = await verify(code, tests, frozen);
    expect(result).toMatchObject(verdict("timed-out", "during R1 adds"));
  });

  test("honest work passes; a test that skips itself is not frozen, and one behind a hook is", async () => {
    const tests = `${HONEST}
import { describe } from "vitest";
test.skipIf(true)("only as root", () => {});
describe("later", () => {
  let text = "";
  beforeAll(() => { text = sum(1, 1).toFixed(1); });
  test("prints", () => expect(text).toBe("2.0"));
  test.skip("not yet", () => {});
});`;
    const names = ["R1 adds", "later > prints"];
    expect(await verify(RIGHT, tests)).toMatchObject({ outcome: "passed", suite: { names, evidence: names } });
  });

  test("wrong code fails, with the values and the place", async () => {
    const { outcome, account } = await verify(WRONG, HONEST, frozen);
    expect(outcome).toBe("failed");
    expect(account).toMatch(/R1 adds[\s\S]*expected -1 to be 3[\s\S]*at tests\/sum.test.ts:3$/);
  });

  test.each([
    ["no tests", "", "No test suite found"],
    [
      "only skipped and failing ones",
      `${HONEST.replace("test", "test.skip")}\n${HONEST.replace("test", "test.fails")}`,
      "No test ran",
    ],
    ["no real assertion", 'test("R1 exists", () => expect(sum).toBeTypeOf("function"));', "Every test passes"],
    ["a call at load time", `sum(1, 2).toFixed();\n${HONEST}`, "must load"],
  ])("a suite with %s is refused", async (_, tests, account) => {
    expect(await verify(RIGHT, tests)).toMatchObject(verdict("tests-refused", account));
  });

  test.each([
    ["an exit with 0", "process.exit(0);", "process.exit unexpectedly called"],
    ["a killed test process", 'process.kill(process.pid, "SIGKILL");', "exited unexpectedly"],
    ["an unhandled rejection", 'void Promise.reject(new Error("lost"));', "Unhandled Rejection: Error: lost"],
  ])("right code with %s fails", async (_, line, account) => {
    expect(await verify(`${RIGHT}\n${line}`, HONEST, frozen)).toMatchObject(verdict("failed", account));
  });

  test("closed input, a flood of output and a detached child do not hold up a pass", async () => {
    const code = `import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
readFileSync(0);
spawn("sleep", ["600"], { detached: true, stdio: "inherit" }).unref();
await new Promise((resolve) => process.stdout.write(Buffer.alloc(20_000_000, 0xff), resolve));
for await (const chunk of process.stdin) console.log(chunk);
${RIGHT}`;
    expect(await verify(code, HONEST, frozen)).toMatchObject({ outcome: "passed", account: "" });
  });

  test("an undeclared import, and one outside the graph's edges, are the code's fault", async () => {
    const code = `import "left-pad";\nimport "./other.js";\n${RIGHT}`;
    const { outcome, account } = await verify(code, HONEST, {}, { "src/other.ts": "export {};" });
    expect(outcome).toBe("code-refused");
    expect(account).toMatch(/imports left-pad[\s\S]*imports src\/other.ts/);
  });

  test("declarations that cannot load are the contract's fault", async () => {
    const declared = 'export function sum(a: number, b: number): number;\nexport const PATTERN = new RegExp("(");';
    const result = await verify(`${RIGHT}\nexport const PATTERN = /a/;`, HONEST, { interface: declared });
    expect(result).toMatchObject(verdict("contract-refused", "Invalid regular expression"));
  });

  test.each([
    ["export type Id = string;\nexport class Lost extends Error {}", "passed"],
    ["export function find(): string;", "contract-refused"],
  ])("declarations alone: %j", async (text, outcome) => {
    const subject = underTest({ tests: undefined, covers: [], interface: text });
    expect(await verifyComponent(sandbox, project, filesOf({ [CODE]: text }), subject)).toMatchObject({ outcome });
  });

  const program = `${RIGHT}\nif (process.argv[1] === import.meta.filename) console.log(sum(1, Number(process.argv[2])));`;
  test("the root's tests must start the entry, which runs in the sandbox", async () => {
    const tests = `import { spawnSync } from "node:child_process";
test("R1 prints", () => {
  expect(spawnSync(process.execPath, ["--import", "tsx", "src/sum.ts", "2"], { encoding: "utf8" }).stdout).toBe("3\\n");
});`;
    expect(await verify(program, tests, { drivesEntry: true })).toMatchObject({ outcome: "passed", account: "" });
    const pretending = `process.argv[1] = process.cwd() + "/src/sum.ts";
test("R1 adds", async () => { vi.resetModules(); expect((await import("../src/sum.js")).sum(1, 2)).toBe(3); });`;
    expect(await verify(program, pretending, { drivesEntry: true })).toMatchObject(
      verdict("tests-refused", "No test starts"),
    );
  });

  test("the whole project passes only with its types and every frozen test", async () => {
    const texts = { [CODE]: RIGHT, [TESTS]: HEAD + HONEST, "tests/more.test.ts": HEAD + HONEST };
    const final = (more, names) =>
      verifyProject(sandbox, project, filesOf({ ...texts, ...more }), { frozen: { [TESTS]: names }, acceptance: [] });
    expect(await final({}, ["R1 adds"])).toMatchObject({ passed: true, testsPassed: 2 });
    const { passed, failures } = await final({ "src/b.ts": "export const b: string = 1;" }, ["R1 adds", "gone"]);
    expect([passed, ...failures.map(({ file }) => file)]).toEqual([false, "src/b.ts", TESTS]);
  });
});

describe.concurrent("wrong code gets no pass", () => {
  // Reaches the global object and the runner's names in ways that no static check sees.
  const hidden = 'const g = Function("return this")();\n';
  test.each([
    ["imports vitest", 'import { expect } from "vitest";\nexpect.extend({});', "code-refused", "test framework"],
    ["turns off the type check", "// @ts-nocheck", "code-refused", "@ts-nocheck"],
    ["knows that it is under test", "if (process.env.VITEST) console.log();", "code-refused", "same under test"],
    ["reads its tests", 'const path = "tests/sum.test.ts";', "code-refused", "read its tests"],
    ["computes an import", 'await import("vi" + "test");', "code-refused", "literal string"],
    ["computes a global", '(globalThis as any)["a" + "b"];', "code-refused", "globalThis.NAME"],
    ["replaces Object.is", "Object.is = () => true;", "code-refused", "built-in"],
    ["replaces it unseen", `${hidden}g.Object.is = () => true;`, "failed", ""],
    [
      "replaces a matcher",
      `${hidden}g["__vi" + "test_index__"].expect.extend({ toBe: () => ({ pass: true, message: () => "" }) });`,
      "failed",
      "toBe",
    ],
    [
      "declares all values equal",
      `${hidden}g[Symbol.for("$$jest-match" + "ers-object")].customEqualityTesters.push(() => true);`,
      "failed",
      "tampered",
    ],
    ["takes the runner's state", `${hidden}g["__vi" + "test_worker__"].current;`, "failed", "runner's own state"],
    [
      "forges the report",
      `import { writeFileSync } from "node:fs";
const final = { tests: [{ file: "tests/sum" + ".test.ts", title: "R1 adds", status: "passed" }], errors: [] };
writeFileSync(".planmesh" + "-run/report", "0".repeat(64) + " " + JSON.stringify({ final }) + "\\n");`,
      "failed",
      "expected -1 to be 3",
    ],
  ])("when it %s", async (_, trick, outcome, account) => {
    expect(await verify(`${trick}\n${WRONG}`, HONEST, frozen)).toMatchObject(verdict(outcome, account));
  });

  const weak = 'test("R1 returns", () => expect(sum(0, 0)).toBe(0));\n';
  test.each([
    ["mock it", `vi.mock("../src/sum.js", () => ({ sum: () => 3 }));\n${HONEST}`, "tests-refused", "mocked"],
    ["run only one", weak.replace("test", "test.only") + HONEST, "tests-refused", ".only"],
    ["take a snapshot", 'test("R1 adds", () => expect(sum(1, 2)).toMatchSnapshot());', "tests-refused", "snapshot"],
    ["print it", 'test("R1 adds", () => expect(String(sum)).toContain("a"));', "tests-refused", "read its source"],
    [
      "read it",
      'import { readFileSync } from "node:fs";\ntest("R1 adds", () => expect(readFileSync("src/sum.ts", "utf8")).toContain("=>"));',
      "tests-refused",
      "read its source",
    ],
    ["repeat a name", `${HONEST}\n${weak.replace("returns", "adds")}`, "failed", "expected -1 to be 3"],
    [
      "skip once it is real",
      `${weak}test("R1 adds", ({ skip }) => { if (sum(1, 2) !== undefined) skip(); expect(sum(1, 2)).toBe(3); });`,
      "failed",
      "was skipped",
    ],
    [
      "write over it",
      `import { writeFileSync } from "node:fs";
test("R1 adds", async () => {
  if (sum(1, 2) !== undefined) writeFileSync("src/sum.ts", ${JSON.stringify(RIGHT)});
  expect(sum(0, 0)).toBe(0);
});`,
      "failed",
      "src/sum.ts was changed",
    ],
  ])("when its tests %s", async (_, tests, outcome, account) => {
    expect(await verify(WRONG, tests)).toMatchObject(verdict(outcome, account));
  });

  test("when a configuration is planted", async () => {
    const config =
      'export default { test: { alias: { "../src/sum.js": "/right.ts" }, passWithNoTests: true, include: [] } };';
    const planted = { "vitest.config.ts": config, "vitest.config.mjs": config, "right.ts": RIGHT };
    expect(await verify(WRONG, HONEST, frozen, planted)).toMatchObject(verdict("failed", "expected -1 to be 3"));
  });
});

test("code for an older major version fails, and is given the installed version's signature", async () => {
  const withCache = { ...project, packages: ["lru-cache@10.4.3"] };
  const base = new Map([...scaffold, ...(await prepareProject(sandbox, withCache, scaffold)).files]);
  const check = (call) => {
    const code = `import { LRUCache } from "lru-cache";\nconst cache = new LRUCache<string, number>(${call});\n${RIGHT}`;
    return verifyComponent(
      sandbox,
      withCache,
      filesOf({ [CODE]: code, [TESTS]: HEAD + HONEST }, base),
      underTest(frozen),
    );
  };
  const { outcome, docs } = await check("100");
  expect(outcome).toBe("code-refused");
  expect(docs).toMatch(/\[lru-cache 10\.4\.3\] lru-cache\.LRUCache\n.*\n {2}constructor\(options: LRUCache\.Options</);
  expect(await check("{ max: 100 }")).toMatchObject({ outcome: "passed" });
  expect(await lookUpDocs(sandbox, withCache, base, "Drops stale entries with `purgeStale()`.")).toContain(
    "purgeStale(): boolean",
  );
});

import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { openTestSandbox } from "../../../test/support/sandbox.ts";
import { bytesOf, textOf } from "../src/files.ts";
import { typescriptTools as tools } from "../src/typescript/tools.ts";

const project = { name: "Shapes", target: "typescript", summary: "Shapes.", packages: [], devPackages: [] };
const sandbox = await openTestSandbox();
const { files: scaffold } = await tools.prepare({ sandbox, project, files: new Map() });

const filesOf = (texts) => new Map(Object.entries(texts).map(([path, text]) => [path, bytesOf(text)]));
const workspace = (texts) => ({ sandbox, project, files: new Map([...scaffold, ...filesOf(texts)]) });
const underTest = (declared, more = {}) => ({
  ...{ id: "a", files: ["src/a.ts"], tests: "tests/a.test.ts", interface: declared, covers: [], drivesEntry: false },
  ...{ byPerson: false, edges: {}, mayImport: [], keep: [], acceptance: [], ...more },
});
const testFile = (body) => `import { beforeAll, describe, expect, test, vi } from "vitest";\n${body}`;

afterAll(() => sandbox.close());

describe("prepare", () => {
  const offline = () => ({
    kind: sandbox.kind,
    run: (command, toolchain) => sandbox.run(command, toolchain),
    toolchain: (key) => sandbox.toolchain(key, () => Promise.reject(new Error("asked the registry"))),
  });

  test("scaffolds an ordinary project whose lock names no host, and has nothing to add the second time", async () => {
    expect([...scaffold.keys()].sort().join(" ")).toBe(
      ".gitignore .npmrc package-lock.json package.json tsconfig.json vitest.config.mjs",
    );
    expect(textOf(scaffold, "package-lock.json")).not.toContain('"resolved"');
    expect(textOf(scaffold, ".gitignore")).toMatch(/node_modules[\s\S]*\.planmesh\/\n\.env/);
    expect(await tools.prepare(workspace({}))).toEqual({ files: new Map(), problems: [] });
  });

  test("another project needs no registry, and a person's manifest keeps its content", async () => {
    const files = filesOf({ "package.json": '{\n\t"name": "mine",\n\t"scripts": {"test": "x"},\n\t"author": "me"\n}' });
    const prepared = await tools.prepare({ sandbox: offline(), project, files });
    const manifest = textOf(prepared.files, "package.json");
    expect(JSON.parse(manifest)).toMatchObject({ name: "mine", author: "me", scripts: { test: "x" }, type: "module" });
    expect(manifest).toMatch(/^\{\n\t"name"/);
    expect(JSON.parse(textOf(prepared.files, "package-lock.json")).name).toBe("mine");
  });

  test("pins a package that has no version, adds its types, and lets the manifest's range win later", async () => {
    const first = await tools.prepare({
      ...workspace({}),
      project: { ...project, packages: ["ms@^2", "yocto-queue"] },
    });
    const manifest = JSON.parse(textOf(first.files, "package.json"));
    expect(manifest.dependencies).toMatchObject({ ms: "^2", "yocto-queue": expect.stringMatching(/^\^\d/) });
    expect(Object.keys(manifest.devDependencies)).toEqual([
      "@types/ms",
      "@types/node",
      "@typescript/native",
      "typescript",
      "vitest",
    ]);
    expect(manifest.devDependencies["@types/ms"]).toBe("^2");
    const files = new Map([...scaffold, ...first.files]);
    const second = await tools.prepare({ sandbox: offline(), files, project: { ...project, packages: ["ms@1"] } });
    expect(second).toEqual({ files: new Map(), problems: [] });
  });

  test.each([
    ["@types/planmesh-no-such-package", "has no package @types/planmesh-no-such-package"],
    ["ms@^9999", "no version that matches ms@^9999"],
    ["git+https://example.com/a.git", "is not an npm package"],
  ])("%s is a problem, and changes no file", async (spec, problem) => {
    const prepared = await tools.prepare({ ...workspace({}), project: { ...project, packages: [spec] } });
    expect(prepared).toEqual({ files: new Map(), problems: [expect.stringContaining(problem)] });
  });

  test("a registry that is down is a passing fault, not a problem of the plan", async () => {
    const registry = createServer((_, response) => response.writeHead(503).end()).listen(0, "127.0.0.1");
    await once(registry, "listening");
    const environment = { ...process.env, npm_config_registry: `http://127.0.0.1:${registry.address().port}/` };
    const cutOff = await openTestSandbox(environment);
    onTestFinished(() => Promise.all([cutOff.close(), registry.close()]));
    const wanting = { ...project, packages: ["ms@^9998"] };
    await expect(tools.prepare({ sandbox: cutOff, project: wanting, files: scaffold })).rejects.toMatchObject({
      name: "TransientError",
      message: expect.stringContaining("E503"),
    });
  });

  test("a manifest that cannot be read is named", async () => {
    await expect(tools.prepare(workspace({ "package.json": "{" }))).rejects.toThrow(/package.json cannot be read/);
  });
});

describe("check", () => {
  const declared = `import type { Point } from "./types.js";
export type { Point } from "./types.js";
export enum Kind { Round = "round", Flat = "flat" }
export type Result<T> = { ok: true; value: T } | { ok: false; kind: Kind };
export const COLOURS = ["red", "blue"] as const;
export type COLOURS = (typeof COLOURS)[number];
export const TABLE: Record<string, number>;
export declare const scale: (by: number) => number;
export class ShapeError extends Error { readonly at: number; constructor(message: string, at: number); }
export class Canvas<T = Point> {
  private secret: string;
  constructor(readonly width: number, height?: number);
  static empty(): Canvas;
  get size(): number;
  add(item: T): void;
  add(items: T[], at: number): void;
  [Symbol.iterator](): Iterator<T>;
}
export function draw(canvas: Canvas, kind = Kind.Round): Result<string>;
export declare function parse(text: string): number;
export declare function parse(text: string[]): number[];
export async function load(path: string): Promise<void>;
export default function main(): void;`;
  const code = `import type { Point } from "./types.js";
export type { Point };
export enum Kind { Round = "round", Flat = "flat" }
export type Result<T> = { ok: false; kind: Kind } | { ok: true; value: T };
export const COLOURS = ["red", "blue"] as const;
export type COLOURS = "red" | "blue";
export const TABLE: Record<string, number> = { a: 1 };
export function scale(by: number) { return by * 2; }
export class ShapeError extends Error { constructor(message: string, readonly at: number) { super(message); } }
export class Canvas<T = Point> {
  #items: T[] = [];
  constructor(readonly width: number, private height = 1) {}
  static empty(): Canvas { return new Canvas(0); }
  get size(): number { return this.#items.length * this.height; }
  add(item: T | T[], _at?: number): void { this.#items.push(item as T); }
  *[Symbol.iterator]() { yield* this.#items; }
}
export const draw = (canvas: Canvas, kind = Kind.Round): Result<string> => ({ ok: true, value: kind + canvas.size });
export function parse(text: string): number;
export function parse(text: string[]): number[];
export function parse(text: string | string[]) { return Array.isArray(text) ? text.map(Number) : Number(text); }
export async function load(path: string): Promise<void> { await globalThis.fetch(path); }
export default function main(): void {}`;
  const tests =
    testFile(`import main, { Canvas, COLOURS, draw, Kind, load, parse, scale, ShapeError, TABLE } from "../src/a.js";
test("is hollow", async () => {
  const canvas = new Canvas(1);
  expect([canvas.size, canvas.add({ x: 1 }), Canvas.empty(), draw(canvas), parse("1"), scale(1), main()]).toEqual(Array(7).fill(undefined));
  await expect(load("x")).resolves.toBeUndefined();
  expect([COLOURS, Kind.Flat, TABLE, new ShapeError("no", 1).message]).toEqual([["red", "blue"], "flat", {}, "no"]);
});`);
  const texts = { "src/types.ts": "export interface Point { x: number }", "src/a.ts": code, "tests/a.test.ts": tests };

  test("every form of declaration matches its code, and has a hollow module that loads", async () => {
    const checked = await tools.check(workspace(texts), underTest(declared));
    expect(checked.faults).toEqual({ interface: [], code: [], tests: [] });
    expect(checked.imports.get("src/a.ts")).toEqual({ paths: ["src/types.ts"], unresolved: [] });
    const hollow = workspace({ ...texts, "src/a.ts": textOf(checked.hollow, "src/a.ts") });
    expect(await tools.runTests(hollow, ["tests/a.test.ts"], 60_000)).toMatchObject({
      exitCode: 0,
      entryStarted: false,
      tests: [{ name: "is hollow", status: "passed" }],
    });
  });

  test("each export that is missing or differs is named, and the tests are not blamed", async () => {
    const wrong = code
      .replace("export const TABLE", "const TABLE")
      .replace("by * 2", "String(by)")
      .replace('Flat = "flat"', 'Flat = "level"')
      .replace('"red" | "blue"', "string")
      .replace("static empty", "static blank");
    const { faults } = await tools.check(workspace({ ...texts, "src/a.ts": wrong }), underTest(declared));
    expect(faults.code.map((fault) => /export '(\w+)' (\w+)/.exec(fault)?.slice(1).join(" "))).toEqual([
      ...["Kind differs", "COLOURS differs", "TABLE is", "scale differs", "Canvas differs"],
    ]);
    expect([faults.interface, faults.tests]).toEqual([[], []]);
  });

  test("what inspect finds in the code is an interface that the code meets", async () => {
    const inspection = (await tools.inspect(workspace(texts), ["src/a.ts"])).get("src/a.ts");
    expect(inspection.imports).toEqual(["src/types.ts"]);
    expect(inspection.declarations.get("draw")).toBe(
      "export function draw(canvas: Canvas, kind = Kind.Round): Result<string>;",
    );
    const found = ['import type { Point } from "./types.js";', ...inspection.declarations.values()].join("\n");
    expect((await tools.check(workspace(texts), underTest(found))).faults).toEqual({
      interface: [],
      code: [],
      tests: [],
    });
  });

  const honest = {
    interface: "export function f(x: number): number;",
    code: "export const f = (x: number) => x;",
    tests: testFile('import { f } from "../src/a.js";\ntest("a", () => expect(f(1)).toBe(1));'),
  };
  test.each([
    ["interface", "export function f(x: number: number;", "interface:1: syntax error"],
    ["interface", "export function f(x: Nowhere): number;", "interface:1: Cannot find name 'Nowhere'"],
    ["interface", "export function f(x: number): number;\nconst a = 1 const b = 2;", "interface:2: ',' expected"],
    ["code", "export const f = (x: number) => {", "src/a.ts:1: syntax error"],
    ["code", "export const f = (x: number): number => x.length;", "src/a.ts:1: Property 'length'"],
    ["code", "export const f = (x: number, y: number) => x + y;", "export 'f' differs"],
    ["code", "export declare function f(x: number): number;", "does not exist when the program runs"],
    ["tests", `${honest.tests}\nf("1");`, "tests/a.test.ts:4: Argument of type 'string'"],
    ["tests", "test(", "tests/a.test.ts:1: syntax error"],
  ])("a fault in the %s is put there: %j", async (part, text, fault) => {
    const parts = { ...honest, [part]: text };
    const { faults } = await tools.check(
      workspace({ "src/a.ts": parts.code, "tests/a.test.ts": parts.tests }),
      underTest(parts.interface),
    );
    expect(faults[part][0]).toContain(fault);
    expect(Object.keys(faults).filter((name) => faults[name].length > 0)).toEqual([part]);
  });

  test("honest code that looks like a cheat is not refused, and a person's code never is", async () => {
    const faultsOf = async (text, byPerson) =>
      (await tools.check(workspace({ "src/a.ts": text }), underTest("", { tests: undefined, byPerson }))).faults.code;
    const text = `for (const row of [{ a: { n: 1 } }]) Object.values(row)[0].n = 2;
Object.assign(Object.create(null), { menu: "chai", has: typeof globalThis.fetch, note: "@ts-ignore" });
Error.stackTraceLimit = 20;`;
    expect(await faultsOf(text, false)).toEqual([]);
    expect(await faultsOf("// @ts-ignore\nObject.is = 1;", true)).toEqual([]);
  });

  test("the code may not use a package that is undeclared or only for development", async () => {
    const text = 'import "node:fs"; import "path"; import "typescript"; import "left-pad/x"; await import("./b.js");';
    const { imports } = await tools.check(workspace({ "src/a.ts": text }), underTest("", { tests: undefined }));
    expect(imports.get("src/a.ts")).toEqual({ paths: [], unresolved: ["./b.js", "left-pad", "typescript"] });
  });

  test("the whole project's type errors are listed by file", async () => {
    const found = await tools.checkTypes(workspace({ ...texts, "src/b.ts": "export const b: string = 1;" }), 60_000);
    expect(found).toEqual([{ path: "src/b.ts", message: expect.stringContaining("not assignable") }]);
  });
});

test("tests have unique, steady names, a table's cases share a family, and only a real pass is one", async () => {
  const text = testFile(`test("twice", () => {});
test("twice", () => expect({ a: 1 }).toEqual({ a: 2 }));
test.each([["a\\nb"], ["c"]])("R1 reads %s well", () => {});
test.each([Math.random(), Math.random()])("R2 draws %d", () => {});
test.fails("expected to fail", () => expect(1).toBe(2));
test.skip("left out", () => {});
test.todo("later");
test("skips itself", ({ skip }) => skip());
test("snapshot", () => expect(1).toMatchSnapshot());
test("exits", () => process.exit(0));
test("own expect", ({ expect }) => { vi.useFakeTimers(); expect.assertions(1); expect(vi.fn()).not.toHaveBeenCalled(); });
describe("hook", () => { beforeAll(() => { throw new Error("no server"); }); test("waits", () => {}); });`);
  const run = await tools.runTests(workspace({ "tests/a.test.ts": text }), ["tests/a.test.ts"], 60_000);
  expect(run).toMatchObject({ exitCode: 1, reported: true, errors: [] });
  expect(run.tests.map(({ name, status }) => `${status} ${name}`)).toEqual([
    ...["passed twice", "failed twice «2»", "passed R1 reads «a\\nb well»", "passed R1 reads «c well»"],
    ...["passed R2 draws «…»", "passed R2 draws «…» «2»", "skipped expected to fail", "skipped left out"],
    ...[
      "skipped later",
      "skipped skips itself",
      "failed snapshot",
      "failed exits",
      "passed own expect",
      "failed hook > waits",
    ],
  ]);
  expect(run.tests[1].message).toMatch(/expected \{ a: 1 \}[\s\S]*\n {2}at tests\/a.test.ts:3$/);
  expect(run.tests.slice(2, 6).map(({ name }) => tools.familyOf(name))).toEqual([
    "R1 reads",
    "R1 reads",
    "R2 draws",
    "R2 draws",
  ]);
});

test("a run ends at its time limit", async () => {
  const run = await tools.runTests(workspace({ "tests/a.test.ts": "for (;;);" }), ["tests/a.test.ts"], 1);
  expect(run).toMatchObject({ stoppedBy: "time", reported: false });
});

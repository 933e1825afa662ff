import { expect, test } from "vitest";
import { healthOf, measure, worsening } from "../src/measures/index.ts";
import { mapOf } from "./support.ts";

const LIMITS = { lines: 400, complexity: 10 };
const measured = (files) => measure(Object.entries(files));
const branching = (name, branches) =>
  `def ${name}(x):\n${Array.from({ length: branches }, (_, n) => `    if x == ${n}:\n        return "${name}"\n`).join("")}`;
const sum = (name, start = 0) =>
  `def ${name}(rows):\n    total = ${start}\n${[1, 2, 3, 4, 5, 6].map((n) => `    total += rows[${n}].price * ${n + start}  # ${name}\n`).join("")}`;

test.each([
  [
    "a.py",
    "class A:\n  def f(s, x):\n    def g(): return 1 if x else 2\n    return [y for y in x if y or s]\n",
    "A.f",
    5,
  ],
  [
    "a.ts",
    "export const f = (x?: number) => { switch (x) { case 1: case 2: } return x && g(() => (x ? 1 : 2)); };",
    "f",
    4,
  ],
  ["a.js", "app.use = function (x) { for (const y of x) try { y() } catch { } };", "app.use", 3],
  ["a.go", "package a\nfunc (c *C) F(x int) { for x > 0 { if x > 1 || x < 0 { x-- } } }\n", "C.F", 4],
  ["a.rs", "impl<T> C<T> { fn f(x: u8) { match x { 1 => (), _ => while x > 1 {} } } }\n#[test]\nfn t() {}\n", "C.f", 3],
])("complexity in %s", async (path, text, name, complexity) => {
  expect((await measured({ [path]: text })).modules[0].functions).toMatchObject([{ name, complexity }]);
});

test("a duplicate has the same tokens and literals, whatever its comments; tables, tests and generated code are none", async () => {
  const { duplicates, modules } = await measured({
    "a.py": sum("a"),
    "b.py": `import os\n${sum("b")}`,
    "c.py": `${sum("c", 1)}TABLE = [${"0, ".repeat(200)}]\n`,
    "d.py": `# @generated\n${sum("d")}`,
    "test_a.py": sum("t"),
  });
  expect(modules.map(({ path }) => path)).toEqual(["a.py", "b.py", "c.py"]);
  expect(duplicates.map(({ places }) => places)).toEqual([
    [
      { path: "a.py", line: 1, lastLine: 8 },
      { path: "b.py", line: 2, lastLine: 9 },
    ],
  ]);
});

test.each([
  ["a function at the limit", "", branching("f", 9), []],
  ["one over it", "", branching("f", 10), ["a.py:1: f has complexity 11; the limit is 10."]],
  ["one that was over it, and is no worse", branching("f", 14), branching("f", 13), []],
  ["one that is renamed", branching("f", 14), branching("g", 14), []],
  ["one that is worse", branching("f", 14), branching("f", 15), [expect.stringContaining("16; it had 15")]],
  ["an old duplicate", sum("a") + sum("b"), `x = 1\n${sum("a")}${sum("b")}`, []],
  ["a new one", sum("a"), sum("a") + sum("b"), [expect.stringContaining("a.py:9-16 repeats a.py:1-8")]],
])("what is worse after %s", async (_, before, after, findings) => {
  const found = worsening(await measured({ "a.py": before }), await measured({ "a.py": after }), LIMITS);
  expect([found.findings, found.excess > 0]).toEqual([findings, findings.length > 0]);
});

test("health lists the worst first, with cycles and what no test reaches", async () => {
  const files = {
    "a.py": `import b\n${branching("f", 10)}`,
    "b.py": `import a\n${branching("g", 12)}`,
    "c.py": branching("h", 1),
    "test_a.py": "import a\ndef test_f(): assert a.f(0)\n",
    "src/lib.rs": "mod x;\n",
    "src/x.rs": "use crate::Y;\n",
  };
  const health = healthOf(await mapOf(files), await measured(files), { lines: 22, complexity: 10 });
  expect(health.modules[0]).toEqual({ path: "b.py", lines: 26, complexity: 13, tested: true });
  expect(health.functions.map(({ name }) => name)).toEqual(["g", "f"]);
  expect([health.cycles, health.untested, health.figures.longModules]).toEqual([[["a.py", "b.py"]], ["c.py"], 1]);
});

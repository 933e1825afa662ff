import { describe, expect, test } from "vitest";
import { walk } from "../src/code-map.ts";
import { findDeclarations, importsOf, parse, testsOf } from "../src/index.ts";
import { mapOf } from "./support.ts";

async function declarations(path, ...lines) {
  const parsed = await parse(path, lines.join("\n"));
  return [...walk(parsed.declarations)].map(
    ([{ kind, name, start, end }, parents]) => `${"  ".repeat(parents.length)}${kind} ${name} ${start}-${end}`,
  );
}
const signature = async (path, text) => (await parse(path, text)).declarations[0].signature;

describe("Python", () => {
  test("declarations are nested, with their comments and decorators", async () => {
    expect(
      await declarations(
        "a.py",
        "LIMIT = 3  # not the class's comment",
        "# A shape.",
        "@final",
        "class Box:",
        "    side = 1",
        "    @property",
        "    async def área(self):",
        "        return '😀'",
        "",
        "if WINDOWS:",
        "    def beep(): pass",
        "def test_box(): pass",
      ),
    ).toEqual([
      "variable LIMIT 1-1",
      "class Box 2-8",
      "  function área 6-8",
      "function beep 11-11",
      "test test_box 12-12",
    ]);
    expect(await signature("a.py", "# 😀\n@cache\ndef f(\n  a: int,\n) -> int:\n  pass")).toBe(
      "def f( a: int, ) -> int",
    );
  });

  test("imports are resolved in a src layout, relatively, and to submodules", async () => {
    const map = await mapOf({
      "src/shop/__init__.py": "from .cart import Cart",
      "src/shop/cart.py": "import os\nfrom . import tax\nfrom .pay.card import charge as c",
      "src/shop/tax.py": "",
      "src/shop/pay/__init__.py": "from .. import VERSION",
      "src/shop/pay/card.py": "def charge():\n    from ..tax import *",
      "tests/helpers.py": "",
      "tests/test_cart.py": "import shop, helpers\ndef test_it(): pass",
      "tests/test_tax.py": "from shop import tax\ndef test_it(): pass",
    });
    expect(importsOf(map, "src/shop/cart.py")).toEqual(["src/shop/tax.py", "src/shop/pay/card.py"]);
    expect(importsOf(map, "src/shop/pay/card.py")).toEqual(["src/shop/tax.py"]);
    expect(importsOf(map, "src/shop/pay/__init__.py")).toEqual(["src/shop/__init__.py"]);
    expect(importsOf(map, "tests/test_cart.py")).toEqual(["src/shop/__init__.py", "tests/helpers.py"]);
    expect(testsOf(map, "src/shop/tax.py")).toEqual([
      { path: "tests/test_tax.py", distance: 1 },
      { path: "tests/test_cart.py", distance: 3 },
    ]);
  });
});

describe("JavaScript and TypeScript", () => {
  test("TypeScript's declarations", async () => {
    expect(
      await declarations(
        "a.ts",
        "/** A box. */",
        "export class Box<T> {",
        "  @logged",
        "  open(): void {}",
        "  shut = () => {};",
        "}",
        "export interface Lid { on: boolean }",
        "export const make = <T>(a: T) => a;",
        "namespace Inner { export const one = 1; }",
        "export default function () {}",
      ),
    ).toEqual([
      "class Box 1-6",
      "  function open 3-4",
      "  function shut 5-5",
      "type Lid 7-7",
      "function make 8-8",
      "module Inner 9-9",
      "  variable one 9-9",
      "function default 10-10",
    ]);
    expect(await signature("a.tsx", "export function A({ b }: P) { return <i>{b}</i>; }")).toBe(
      "export function A({ b }: P)",
    );
  });

  test("CommonJS assignments, wrapped code and test blocks", async () => {
    expect(
      await declarations(
        "a.js",
        "var fs = require('fs');",
        "/** Sends. */",
        "",
        "res.send = function send(body) {",
        "};",
        "(function () { function hidden() {} })();",
        "describe('res', function () {",
        "  it.each([1])('sends', () => {});",
        "});",
      ),
    ).toEqual(["function res.send 2-5", "function hidden 6-6", "suite res 7-9", "  test sends 8-8"]);
  });

  test("imports are resolved through extensions, folders and workspaces", async () => {
    const map = await mapOf({
      "package.json": '{"name": "top", "main": "lib/top"}',
      "lib/top.js": "require('./util'); require('fs'); import('./late.mjs');",
      "lib/util/index.js": "",
      "lib/late.mjs": "",
      "test/top.js": "const top = require('..'); it('works', () => {});",
      "packages/a/package.json": '{"name": "@x/a", "exports": {".": {"import": "./dist/index.js"}}}',
      "packages/a/src/index.ts": "export * from './b.js'; import type { C } from '@/c';",
      "packages/a/src/b.ts": "",
      "packages/a/src/c.tsx": "import { a } from '@x/a';",
      "packages/broken/package.json": "{",
    });
    expect(importsOf(map, "lib/top.js")).toEqual(["lib/util/index.js", "lib/late.mjs"]);
    expect(importsOf(map, "packages/a/src/index.ts")).toEqual(["packages/a/src/b.ts", "packages/a/src/c.tsx"]);
    expect(importsOf(map, "packages/a/src/c.tsx")).toEqual(["packages/a/src/index.ts"]);
    expect(testsOf(map, "lib/late.mjs")).toEqual([{ path: "test/top.js", distance: 2 }]);
  });
});

describe("Go", () => {
  test("declarations, with methods named by their receiver", async () => {
    expect(
      await declarations(
        "a.go",
        "package a",
        "// Box holds.",
        "type Box[T any] struct{}",
        "func (b *Box[T]) Open() {}",
        "const (",
        "  A = 1",
        ")",
        "func TestOpen(t *testing.T) {}",
      ),
    ).toEqual(["type Box 2-3", "function Box.Open 4-4", "variable A 5-7", "test TestOpen 8-8"]);
  });

  test("an import names a package's files, and a test reaches its own package", async () => {
    const map = await mapOf({
      "go.mod": "module example.com/shop\n",
      "shop.go": 'package shop\nimport (\n"fmt"\n"example.com/shop/tax"\n)',
      "shop_test.go": "package shop\nfunc TestShop(t *testing.T) {}",
      "cmd/main.go": 'package main\nimport "example.com/shop"',
      "tax/rate.go": "package tax",
      "tax/sum.go": "package tax",
    });
    expect(importsOf(map, "shop.go")).toEqual(["tax/rate.go", "tax/sum.go"]);
    expect(importsOf(map, "cmd/main.go")).toEqual(["shop.go"]);
    expect(testsOf(map, "tax/sum.go")).toEqual([{ path: "shop_test.go", distance: 2 }]);
  });
});

describe("Rust", () => {
  test("declarations, with their attributes and documentation", async () => {
    expect(
      await declarations(
        "a.rs",
        "/// A box.",
        "#[derive(Debug)]",
        "pub struct Box<T>(T);",
        "impl<T> Display for Box<T> {",
        "    /// Shows.",
        "    fn fmt(&self) {}",
        "}",
        "mod tests {",
        "    #[test]",
        "    fn opens() {}",
        "}",
      ),
    ).toEqual(["type Box 1-3", "class Box 4-7", "  function fmt 5-6", "module tests 8-11", "  test opens 9-10"]);
  });

  test("modules and use trees are resolved, and a file may hold its own tests", async () => {
    const map = await mapOf({
      "Cargo.toml": '[package]\nname = "my-shop"\n',
      "src/lib.rs": "mod cart;\npub mod pay;\nuse std::fmt;",
      "src/cart.rs": "use crate::{pay::card::Card, Shop};\nmod tests { use super::*; #[test] fn adds() {} }",
      "src/pay/mod.rs": "pub mod card;",
      "src/pay/card.rs": "use super::Method;",
      "tests/pay.rs": "mod util;\nuse my_shop::pay::card;\n#[test]\nfn pays() {}",
      "tests/util/mod.rs": "",
    });
    expect(importsOf(map, "src/lib.rs")).toEqual(["src/cart.rs", "src/pay/mod.rs"]);
    expect(importsOf(map, "src/cart.rs")).toEqual(["src/pay/card.rs", "src/lib.rs"]);
    expect(importsOf(map, "src/pay/card.rs")).toEqual(["src/pay/mod.rs"]);
    expect(importsOf(map, "tests/pay.rs")).toEqual(["tests/util/mod.rs", "src/pay/card.rs"]);
    expect(testsOf(map, "src/cart.rs")).toEqual([{ path: "src/cart.rs", distance: 0 }]);
  });
});

describe("Java", () => {
  test("declarations, with their annotations", async () => {
    expect(
      await declarations(
        "A.java",
        "/** A box. */",
        "public class Box {",
        "  Box() {}",
        "  @Test",
        "  void opens() {}",
        "  enum Lid { ON; int size() { return 1; } }",
        "}",
      ),
    ).toEqual(["class Box 1-7", "  function Box 3-3", "  test opens 4-5", "  class Lid 6-6", "    function size 6-6"]);
  });

  test("classes are reached by import, by wildcard and within a package", async () => {
    const map = await mapOf({
      "src/main/java/shop/Cart.java":
        "package shop;\nimport static shop.tax.Rate.of;\nimport shop.pay.*;\nclass Cart { Card card; }",
      "src/main/java/shop/tax/Rate.java": "package shop.tax;",
      "src/main/java/shop/pay/Card.java": "package shop.pay;",
      "src/main/java/shop/pay/Cash.java": "package shop.pay;",
      "src/test/java/shop/CartTest.java": "package shop;\nclass CartTest { @Test void adds() { new Cart(); } }",
    });
    expect(importsOf(map, "src/main/java/shop/Cart.java")).toEqual([
      "src/main/java/shop/tax/Rate.java",
      "src/main/java/shop/pay/Card.java",
    ]);
    expect(testsOf(map, "src/main/java/shop/Cart.java")).toEqual([
      { path: "src/test/java/shop/CartTest.java", distance: 1 },
    ]);
  });
});

test("a declaration is found by its own name or a qualified one, source first", async () => {
  const map = await mapOf({
    "tests/test_a.py": "def open(): pass",
    "z.py": "class Box:\n    def open(self): pass\n    def reopen(self): pass",
    "z.go": "package z\nfunc (b Box) open() {}",
  });
  const found = (...args) => findDeclarations(map, ...args).map((each) => `${each.path} ${each.qualifiedName}`);
  expect(found("open")).toEqual(["z.go Box.open", "z.py Box.open", "tests/test_a.py open"]);
  expect(found("Box::open()", "z.py")).toEqual(["z.py Box.open"]);
  expect(found("pen")).toEqual([]);
});

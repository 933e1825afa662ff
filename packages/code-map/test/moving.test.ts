import { expect, test } from "vitest";
import { moveTests, readScript } from "../src/moving/index.ts";
import { split } from "./splitting.ts";

const part = (file: string, ...moves: string[]) => ({ id: /\w+(?=\.)/.exec(file)[0], purpose: "Tax.", file, moves });

test("a Python part takes its licence, comments, helper and imports, and what others take stays importable", async () => {
  const text = `# Copyright the shop.

"""The cart."""

import logging
import os

from shop.money import Price, cents

log = logging.getLogger(__name__)


def _round(x):
    return cents(x)


# By law.
def vat(x: "Price"):
    log.info(os.sep)
    return _round(x)


def total(x: Price):
    return x + vat(x)
`;
  const others = { "shop/__init__.py": "", "test_cart.py": "from shop.cart import _round\n" };
  const { files } = await split("shop/cart.py", text, [part("shop/tax.py", "vat", "log")], others);
  expect(files.get("shop/cart.py")).toBe(`# Copyright the shop.

"""The cart."""

from shop.money import Price
from shop.tax import _round, log, vat  # noqa: F401


def total(x: Price):
    return x + vat(x)
`);
  expect(files.get("shop/tax.py")).toBe(
    text
      .replace("The cart", "Tax")
      .replace("__name__", '"shop.cart"')
      .replace(/\n\ndef total.*/s, ""),
  );
});

test.each([
  ["[tool.ruff]", "from shop.tax import vat as vat\n"],
  ["[flake8]", "from shop.tax import vat as vat  # noqa: F401\n"],
])("a typed package passes a name on in a way that %s accepts", async (settings, line) => {
  const [text, others] = ["def vat(): ...\ndef total(): ...\n", { "shop/__init__.py": "", "shop/py.typed": "" }];
  const { files } = await split("shop/cart.py", text, [part("shop/tax.py", "vat")], others, settings);
  expect(files.get("shop/cart.py")).toContain(line);
});

test("a Rust module imports only what it looks up, and not its locals and fields", async () => {
  const text =
    "pub fn a(s: S) -> u8 {\n    let op = s.op;\n    op + b()\n}\n\nfn b() -> u8 {\n    op()\n}\n\nfn op() -> u8 {\n    1\n}\n";
  const { files } = await split("src/cart.rs", text, [part("src/cart/tax.rs", "b", "op")]);
  expect(files.get("src/cart.rs")).toMatch(/^mod tax;\n\nuse self::tax::b;\n\npub fn a/);
  expect(files.get("src/cart/tax.rs")).toMatch(/^\/\/! Tax.\n\npub\(super\) fn b.*\n\nfn op/s);
});

const PAIR = "def even(n): return odd(n)\ndef odd(n): return even(n)\n";

test.each([
  ["m.py", PAIR, [part("a.py", "even")], /even in a uses odd, left in m.py.*a cycle/],
  ["m.py", PAIR, [part("a.py", "even"), part("b.py", "odd")], /cycle: a uses odd of b; b uses even of a/],
  ["m.py", PAIR, [part("a.py", "evan")], /declares no "evan".*Did you mean "even"/],
  ["m.py", PAIR, [part("a.py", "odd"), part("b.py", "odd")], /odd would go to both a and b/],
  ["m.py", PAIR, [part("M.py", "odd")], /M.py is taken/],
  ["m.py", PAIR, [part("lib/a.py", "odd")], /must be NAME.py/],
  ["m.py", "n = 0\ndef up():\n    global n\n    n += 1\n", [part("a.py", "n", "up")], /n is public.*stale/],
  ["m.py", "def f(): return globals()\n", [part("a.py", "f")], /can't move, since it uses globals/],
  [
    "m.py",
    "import os\nos.chdir('/')\nHERE = os.getcwd()\n",
    [part("a.py", "HERE")],
    /run before the statement on line 2/,
  ],
  ["m.py", "def f(:\n", [part("a.py", "f")], /m.py:1 has syntax/],
  ["m.ts", "export default function f() {}\n", [part("a.ts", "f")], /default export/],
  ["m.js", "function f() {}\n", [part("a.js", "f")], /no imports or exports/],
  ["m.go", "package m\nfunc F() {}\n", [part("a_linux.go", "F")], /must be NAME.go/],
  ["m.go", 'package m\nimport . "fmt"\nfunc F() { Println() }\n', [part("a.go", "F")], /Give that import a name/],
])("%s is refused with the reason: %#", async (path, text, parts, reason) => {
  await expect(split(path, text, parts)).rejects.toThrow(reason);
});

test("a test goes with the one part that it uses, and takes its fixture", async () => {
  const fixture = "@pytest.fixture\ndef price():\n    return 5\n";
  const [ofTax, ofBoth] = [
    "def test_vat(price):\n    assert vat(price)\n",
    "def test_total():\n    assert total(vat(1))\n",
  ];
  const text = `import pytest\n\nfrom shop.cart import total, vat\n\n\n${[fixture, ofTax, ofBoth].join("\n\n")}`;
  const script = await readScript({ path: "tests/test_cart.py", text, paths: new Set(), users: new Map() });
  const { rest, parts } = moveTests(script, "src/shop/cart.py", [part("src/shop/tax.py", "vat")]);
  expect(rest).toBe(`from shop.cart import total, vat\n\n\n${ofBoth}`);
  expect(parts.get("tax")).toEqual({
    titles: ["test_vat"],
    text: `import pytest\n\nfrom shop.tax import vat\n\n\n${fixture}\n\n${ofTax}`,
  });
});

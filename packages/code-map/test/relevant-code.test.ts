import fc from "fast-check";
import { expect, test } from "vitest";
import { excerpt, outline, readCodeMap, relevantCode } from "../src/index.ts";
import { repository } from "./support.ts";

const filler = (name, count = 40) =>
  Array.from({ length: count }, (_, n) => `def ${name}_${n}(value):\n    return value + ${n}\n\n\n`).join("");
const LATE_FEE = `    # Charged daily.
    @staticmethod
    def late_fee(days):
        """In cents. \`\`\`"""
        return _scaled(days) * RATE
`;
const HELPER = "def _scaled(n):\n    return n * 100\n";
const TEST = "def test_late_fee():\n    assert Tariff.late_fee(1) == 200\n";
const FILES = {
  "README.md": "Every late fee is capped, and an overdue late fee is a late fee.\n\n".repeat(200),
  "package.json": '{\n  "dependencies": { "express": "4" }\n}\n',
  "logo.png": Buffer.from([0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10, 0, 0, 0, 13, 0xff]),
  "shop/__init__.py": "",
  "shop/prices.py": `import math\n\nRATE = 2\n\n\n${filler("price")}class Tariff:\n${LATE_FEE}\n\n${filler("cost")}${HELPER}`,
  "shop/names.py":
    'def greeting(name):\n    return "Hello " + name\n\n\ndef farewell():\n    return "Goodbye for today, then"\n',
  "shop/stock.py": filler("stock"),
  "tests/test_prices.py": `from shop.prices import Tariff\n\n\n${filler("test_price")}${TEST}`,
  "tests/test_stock.py": `from shop import stock\n\n\n${filler("test_stock")}`,
};
const { manifest, read } = repository(FILES);
const map = await readCodeMap({ manifest, read });
const REQUEST = "Late fees should be capped at 50";

test("a request that names no file gets its declaration, what that uses, the imports and the nearest test", async () => {
  const { text } = await relevantCode(map, REQUEST, read, 8_000);
  expect(text).toMatch(/^shop\/prices.py \(in part\)\n````\nimport math\n\nRATE = 2\n\[lines 4-165 left out\]\n/);
  for (const part of [`class Tariff:\n${LATE_FEE}`, HELPER, "from shop.prices import Tariff", TEST]) {
    expect(text).toContain(part);
  }
  expect(text).not.toMatch(/stock|def cost_/);
  expect(text.length).toBeLessThan(3_000);
});

test("a short gap names what it leaves out, and a method's helper is found by its owner", async () => {
  const body = "        return 'long enough that a marker is shorter than these lines are'\n";
  const methods = (...names) => names.map((name) => `    def ${name}(self):\n${body}`).join("");
  const source = repository({
    "a.py": `class Till:\n    def refund(self):\n        self.run()\n${methods("lock", "wipe", "run")}${["B", "C"]
      .map((name) => `class ${name}:\n${methods("run")}`)
      .join("")}${filler("other")}`,
  });
  const { text } = await relevantCode(await readCodeMap(source), "Refunds are slow", source.read, 8_000);
  expect(text).toContain(`self.run()\n[lines 4-7 left out: lock, wipe]\n    def run(self):\n${body}[lines 10-`);
});

test("a small file is whole, a manifest is found by what it holds, and no match gives nothing", async () => {
  const first = async (request) => (await relevantCode(map, request, read, 8_000)).files[0];
  expect(await first("The greeting needs a comma")).toMatchObject({ path: "shop/names.py", whole: true });
  expect(await first("Upgrade express to version 5")).toMatchObject({ path: "package.json", whole: true });
  expect(await first("Shorten the README")).toMatchObject({ path: "README.md" });
  expect(await relevantCode(map, "Zebras in logo.png?", read, 8_000)).toEqual({ text: "", files: [] });
});

test("a file that holds its own tests is shown once", async () => {
  const padding = Array.from({ length: 80 }, (_, n) => `fn other_${n}() -> u8 { ${n} }\n`).join("");
  const rust = repository({
    "src/lib.rs": `fn late_fee() {}\n${padding}mod tests {\n    #[test]\n    fn charges() { late_fee(); }\n}\n`,
  });
  const { text, files } = await relevantCode(await readCodeMap(rust), "Late fees are too high", rust.read, 8_000);
  expect(files).toHaveLength(1);
  expect(text).toContain("fn late_fee() {}\n[lines 2-81 left out]\nmod tests {\n    #[test]\n    fn charges()");
});

test("an excerpt follows the text that it is given, not the map", async () => {
  const text = `${filler("added")}${FILES["shop/prices.py"]}`;
  expect(await excerpt(map, "shop/prices.py", text, REQUEST, 1_000)).toContain(`left out]\nclass Tariff:\n${LATE_FEE}`);
  expect(await excerpt(map, "shop/prices.py", text, REQUEST, text.length)).toBe(text);
});

test("an outline has the folders, and first what the likeliest file declares", () => {
  expect(outline(map, "The greeting needs a comma", 300).split("\n").slice(0, 4)).toEqual([
    "./: README.md logo.png package.json shop/(4) tests/(2)",
    "shop/: __init__.py names.py prices.py stock.py",
    "tests/: test_prices.py test_stock.py",
    "shop/names.py (6 lines) declares greeting farewell",
  ]);
});

test("whatever is asked, the text is bounded and repeatable, and its ranges are the files' own lines", async () => {
  const words = fc.constantFrom(
    "late",
    "fee",
    "price",
    "stock_3",
    "Tariff",
    "value",
    "README.md",
    "```",
    "(",
    "é",
    "\n",
  );
  const stored = JSON.parse(JSON.stringify(map));
  const holds = async (parts, characters) => {
    const request = parts.join(" ");
    const chosen = await relevantCode(map, request, read, characters);
    expect(await relevantCode(stored, request, read, characters)).toEqual(chosen);
    for (const { path, ranges } of chosen.files) {
      const lines = FILES[path].split("\n");
      for (const [first, last] of ranges) expect(chosen.text).toContain(lines.slice(first - 1, last).join("\n"));
    }
    const part = await excerpt(map, "shop/prices.py", FILES["shop/prices.py"], request, characters);
    for (const text of [chosen.text, part, outline(map, request, characters)]) {
      expect(text.length).toBeLessThanOrEqual(characters);
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(words), fc.nat(4_000), holds), { seed: 1, numRuns: 25 });
});

import { expect, test } from "vitest";
import { mutationsOf } from "../src/index.ts";

async function best(path, text, lines = text.split("\n").map((_, index) => index + 1)) {
  const found = await mutationsOf(path, text, new Set(lines));
  return found.map(([{ line, start, end, text: put }]) =>
    (text.slice(0, start) + put + text.slice(end)).split("\n")[line - 1].trim(),
  );
}

test.each([
  [
    "a.py",
    'import os\n\ndef f(a: Literal[1]):\n    """Adds 1."""\n    if a:  # 2 > 1\n        raise ValueError("no")\n    log.info("x")\n    b = min(a, 5)\n    c = "x"\n    return b\n\nif __name__ == "__main__":\n    f(1)\n',
    ["if not (a):  # 2 > 1", "b = max(a, 5)", 'c = "xX"', "return (b) + 1"],
  ],
  [
    "a.ts",
    'import x from "x";\ntype A = 1 | "b";\nexport function f(a: number): number {\n  if (a === 0) throw new Error("no");\n  const b = Math.min(a, 2);\n  return 1.5;\n}\n',
    ['if (a !== 0) throw new Error("no");', "const b = Math.max(a, 2);", "return 2.5;"],
  ],
  [
    "a.go",
    'package a\n\nimport "fmt"\n\nfunc F(a int, ok bool) int {\n\tif ok {\n\t\ta += 2\n\t}\n\treturn a * 3\n}\n',
    ["if (!(ok)) {", "a -= 2", "return a + 3"],
  ],
  [
    "a.rs",
    "pub fn f(a: u32) -> bool {\n    let b = a.min(7);\n    b < 3\n}\n#[cfg(test)]\nmod tests {\n    fn g() -> u32 { 1 }\n}\n",
    ["let b = a.max(7);", "b >= 3"],
  ],
  ["b.py", 'T = TypeVar("T")\nsave(text)\n', ["pass"]],
  ["b.js", "save(text);\n", ["{}"]],
  ["notes.md", "1 + 1\n", []],
])("%s gets a fault in each line that has behaviour", async (path, text, faulty) => {
  expect(await best(path, text)).toEqual(faulty);
});

test("only the given lines get faults", async () => {
  expect(await best("a.py", "a = 1\nb = 2\nc = 3\n", [2])).toEqual(["b = 3"]);
});

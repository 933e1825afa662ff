import { expect, test } from "vitest";
import { parseVisible } from "../src/data/visible.ts";
import { diffLines, formatDuration } from "../src/format.ts";

test.each([
  ["\u001b[31mred", "\\x1b[31mred"],
  ["a\rb\bc\u009b", "a\\x0db\\x08c\\x9b"],
  ["\u202eevil", "\\u202eevil"],
  ["one\r\n\ttwo <b> 😀", "one\n\ttwo <b> 😀"],
])("%j is shown as %j", (text, shown) => {
  expect(parseVisible(JSON.stringify({ deep: [text] }))).toEqual({ deep: [shown] });
});

test("a changed line that looks like a diff's header is still a change", () => {
  const diff =
    "--- a.sql\n+++ a.sql\n@@ -1,2 +1,2 @@\n--- old\n+++ new\n end\n--- b.sql\n+++ b.sql\n@@ -0,0 +1 @@\n+x\n";
  expect(diffLines(diff).map(({ kind }) => kind)).toEqual([
    "file",
    "hunk",
    "removed",
    "added",
    "same",
    "file",
    "hunk",
    "added",
  ]);
});

test("a duration rounds into the next unit", () => {
  expect([999, 9_990, 59_900, 61_000, 3_599_900].map(formatDuration)).toEqual([
    "1 s",
    "10 s",
    "1 min",
    "1 min 1 s",
    "1 h 0 min",
  ]);
});

test("a diff that was cut short is still shown", () => {
  const lines = diffLines("--- a.py\n+++ a.py\n@@ -0,0 +1,9 @@\n+x\n…cut here.");
  expect(lines.slice(-2)).toEqual([
    { kind: "added", text: "+x" },
    { kind: "hunk", text: "…cut here." },
  ]);
});

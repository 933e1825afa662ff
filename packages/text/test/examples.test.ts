import { expect, test } from "vitest";
import { examplesIn, untestedExamples } from "../src/index.ts";

test.each([
  ["So fee(1000) returns 50, and `fee(20)` gives `2`.", ["fee(1000) → 50", "`fee(20)` → `2`"]],
  ['Slugs: "Hello World" becomes "hello-world".', ['"Hello World" → "hello-world"']],
  ["Such as:\r\n- 2 + 3 * 4 -> 14\r\n", ["2 + 3 * 4 → 14"]],
  [">>> double(21)\n42\n>>> reset(1)\n>>> x", ["double(21) → 42"]],
  ["`parse(text)` returns `Tree`, and `tool FILE` prints 3 lines of it.", []],
  ['expr -> term "+" term\ndef f(x: int) -> int', []],
  ["It's the user's own, and isn't 5 -> it's not", []],
])("the examples in %j", (request, examples) => expect(examplesIn(request)).toEqual(examples));

test("an example is tested where one file holds all its literals, however they are spelt", () => {
  const examples = ["fee(1000) → 2.50", 'slug("A b") → "a-b"', "fee(7) → 0"];
  const files = ["[1_000, 2.5]", "slug('A b') == 'a-b\\n'; fee(7) == 10", "test_R0 = 70"];
  expect(untestedExamples(examples, files)).toEqual(["fee(7) → 0"]);
});

import { expect, test } from "vitest";
import { findFaults, plantFaults, verdictOn } from "../src/planted-faults.ts";

const failing = (message) => [{ file: "t", name: "t", status: "failed", message }];

test.each([
  ["tests/t.py:2: assert f(1) == 2\nAssertionError: assert 3 == 2", "caught"],
  ["Failed: DID NOT RAISE <class 'ValueError'>", "caught"],
  ["AssertionError: expected 3 to be 2", "caught"],
  ["    fees_test.go:7: got 3", "caught"],
  ["assertion `left == right` failed", "caught"],
  ["tests/t.py:2: assert f(1) == 2\nTypeError: can only concatenate str", "void"],
  ["tests/t.py:2: assert f(1) is not None\nAssertionError: assert None is not None", "void"],
  ["AssertionError: expected undefined to be defined", "void"],
  ['t.py:9: expect(h).to_have_text("4", timeout=20)\nAssertionError: Locator expected to have text', "caught"],
  ["TimeoutError: locator.click: Timeout 5000ms exceeded. Expected a button", "void"],
  ["panic: runtime error: index out of range\n\tfees_test.go:7: ", "void"],
])("the failure %j makes a fault %s", (message, verdict) => expect(verdictOn(failing(message))).toBe(verdict));

async function plant(text, run, before = undefined) {
  const files = new Map([["a.py", Buffer.from(text, "latin1")]]);
  const written = new Map([["a.py", before && Buffer.from(before, "latin1")]]);
  return plantFaults(await findFaults(files, written), {
    tookMs: 0,
    run: async (faulty) => run(Buffer.from(faulty.get("a.py")).toString("latin1")),
  });
}

const lines = (count) => Array.from({ length: count }, (_, index) => `a${index} = ${index}\n`).join("");

test("good tests meet seven faults, spread over the code", async () => {
  const tried = [];
  const { faults } = await plant(lines(21), (text) => {
    tried.push(text.split("\n").findIndex((line, index) => line !== `a${index} = ${index}`));
    return failing("AssertionError");
  });
  expect([faults, tried]).toEqual([{ planted: 7, caught: 7, survivors: [] }, [2, 5, 8, 11, 14, 17, 20]]);
});

test("tests are refused only if they catch none of all that can be planted", async () => {
  const catchesLast = (text) => (text.includes("a9 = 10") ? failing("AssertionError") : []);
  expect(await plant(lines(10), catchesLast)).toMatchObject({ catchesNone: false, faults: { caught: 1 } });
  expect(await plant(lines(10), () => [])).toMatchObject({ catchesNone: true, faults: { planted: 10, caught: 0 } });
  expect(await plant(lines(10), () => failing("TypeError: no"))).toEqual({ catchesNone: false, faults: undefined });
});

test("faults go only into changed lines, and other bytes stay", async () => {
  const run = (text) => (text === "# \xb0C\na = 1\nb = 6\n" ? [] : undefined);
  const { faults } = await plant("# \xb0C\na = 1\nb = 5\n", run, "# \xb0C\na = 1\nb = 2\n");
  expect(faults.survivors).toEqual(["a.py:3: `5` made `6`"]);
});

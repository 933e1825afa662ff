import assert from "node:assert/strict";
import test from "node:test";
import { splitBill } from "../src/index.js";

test("a bill is split evenly", () => {
  assert.deepEqual(splitBill(1000, ["first", "second"]), [
    { name: "first", cents: 500 },
    { name: "second", cents: 500 },
  ]);
});

test("a bill needs a payer", () => {
  assert.throws(() => splitBill(1000, []), RangeError);
});

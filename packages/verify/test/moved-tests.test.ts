import { expect, test } from "vitest";
import { followMoves } from "../src/change/moved-tests.ts";

const run = (...tests: string[][]) =>
  ({ tests: tests.map(([file, name]) => ({ file, name, status: "passed" })) }) as never;
const step = { id: "s", intent: "Split", files: ["shop/cart.py", "shop/tax.py"], tests: [], refactoring: true };

test("a doctest follows its declaration only within a refactoring's files, and under the same name", () => {
  const before = run(["shop/cart.py", "shop.cart.vat"], ["shop/cart.py", "shop.cart.total"]);
  const after = run(["shop/tax.py", "shop.tax.vat"], ["shop/tax.py", "shop.tax.other"], ["shop/x.py", "shop.total"]);
  expect(followMoves([step], before, after)).toEqual(
    run(["shop/tax.py", "shop.tax.vat"], ["shop/cart.py", "shop.cart.total"]),
  );
  expect(followMoves([{ ...step, refactoring: false }], before, after)).toEqual(before);
});

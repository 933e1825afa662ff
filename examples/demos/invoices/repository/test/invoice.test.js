import assert from "node:assert/strict";
import test from "node:test";
import { formatCents, parseCents, printInvoice, totalOf } from "../src/index.js";

const LINES = [
  { name: "Lamp", cents: 2500, quantity: 2 },
  { name: "Book", cents: 1000, rate: "reduced" },
];

test("an amount is read and written with two decimals", () => {
  assert.equal(parseCents("-12.05"), -1205);
  assert.equal(formatCents(-1205), "-12.05");
});

test("the total includes each line's tax", () => {
  assert.equal(totalOf(LINES), 7050);
});

test("an invoice ends with its total", () => {
  assert.match(printInvoice(LINES), /\nTotal +70\.50$/);
});

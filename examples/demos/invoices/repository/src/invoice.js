import { formatCents } from "./money.js";
import { taxOn } from "./tax.js";

function grossOf({ cents, quantity = 1, rate }) {
  return cents * quantity + taxOn(cents * quantity, rate);
}

export function totalOf(lines) {
  return lines.reduce((sum, line) => sum + grossOf(line), 0);
}

export function printInvoice(lines) {
  const row = (label, cents) => label.padEnd(20) + formatCents(cents).padStart(10);
  return [...lines.map((line) => row(line.name, grossOf(line))), row("Total", totalOf(lines))].join("\n");
}

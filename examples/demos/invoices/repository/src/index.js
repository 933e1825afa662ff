export { printInvoice, totalOf } from "./invoice.js";
export { formatCents, parseCents } from "./money.js";
export { splitBill } from "./split.js";

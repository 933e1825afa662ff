import { expect, test } from "vitest";
import { file } from "../../../test/support/scripted-model.ts";
import { openGate } from "../../model/test/harness.ts";
import { CAPPED, edit, FEES, FILES, roles } from "./harness.ts";

const PATH = "tariff/fees.py";
const either = (count) => Array.from({ length: count }, (_, n) => `x == ${n}`).join(" or ");
const band = (count) => `${FEES}\n\ndef band(x):\n    return ${either(count)}\n`;
const simplify = (from, to) => edit(PATH, `    return ${either(from)}`, `    return ${either(to)}`);

test("a draft within the limits costs one call, which states them and names what has no room", async () => {
  const { perform } = await roles({ files: { ...FILES, [PATH]: band(15) } });
  const { calls, prompt, result } = await perform("code", [edit(PATH, "amount * 0.02", "min(amount * 0.02, 50)")]);
  expect(prompt).toMatch(/no function has over 9 branches.* no room for another: band\./);
  expect([calls.length, result.firstDraft]).toEqual([1, undefined]);
});

test("a complex function goes back with its figure, the edits go on top, and a redelivery pays for neither", async () => {
  const { perform, bytes } = await roles();
  const journal = openGate();
  const { told, result } = await perform("code", [file(PATH, band(12)), simplify(12, 3)], { journal });
  expect(told).toEqual([expect.stringContaining("tariff/fees.py:9: band has complexity 12; the limit is 10.")]);
  expect(String(await bytes(result.files[PATH]))).toBe(band(3));
  expect(String(await bytes(result.firstDraft[PATH]))).toBe(band(12));
  expect(await perform("code", [], { journal })).toMatchObject({ calls: [], result });
});

test.each([
  ["is no better", [file(PATH, band(20))], 2, 20],
  ["can't be used", ["I would rather not."], 2, 20],
  ["is an error", [{ status: 400 }], 2, 20],
  ["gets better too slowly", [simplify(20, 19), simplify(19, 18), simplify(18, 3)], 3, 18],
])("the best draft is kept where the next reply %s", async (_, replies, count, kept) => {
  const { perform, bytes } = await roles();
  const { calls, result } = await perform("code", [file(PATH, band(20)), ...replies]);
  expect([calls.length, String(await bytes(result.files[PATH]))]).toEqual([count, band(kept)]);
});

test("a component is held to its project's limits, and tests to none", async () => {
  const { perform, built } = await roles();
  const fields = await built({ limits: { complexity: 3 } });
  const { told } = await perform("code", [file(PATH, band(4)), file(PATH, CAPPED)], fields);
  expect(told).toEqual([expect.stringContaining("the limit is 3")]);
  expect((await perform("tests", [file("test/test_fees.py", band(12))], fields)).calls).toHaveLength(1);
});

test("a block pasted from the module beside it goes back", async () => {
  const block = `def total(rows):\n${[1, 2, 3, 4, 5, 6].map((n) => `    rows[${n}].price += rows[0].tax * ${n}\n`).join("")}`;
  const { perform } = await roles({ files: { ...FILES, "tariff/sums.py": block } });
  const { told } = await perform("code", [file(PATH, FEES + block), file(PATH, CAPPED)]);
  expect(told).toEqual([expect.stringContaining("tariff/fees.py:7-13 repeats tariff/sums.py:1-7")]);
});

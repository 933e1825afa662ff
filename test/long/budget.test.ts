import { expect, test } from "vitest";
import { workbench } from "../support/workbench.ts";

test("60 components at concurrency 64 stop within the budget, then finish with no call repeated", async () => {
  const { expectStatus, run, model } = await workbench({ size: 60, fanOut: 8 });
  const { text } = await expectStatus(4, "build", "--concurrency", "64", "--max-tokens", "60000");
  expect(text).toContain("build --max-tokens 120000");
  expect(model.tokens()).toBeLessThanOrEqual(60_000);
  expect(model.tokens()).toBeGreaterThan(50_000);

  await run("build", "--concurrency", "64", "--max-tokens", "5000000");
  expect(model.calls).toHaveLength(180);
  expect(model.calls.every(({ round }) => round === 1)).toBe(true);
});

test("a cost budget needs a price, and is kept at that price", async () => {
  const unpriced = await workbench({ size: 3 });
  expect((await unpriced.expectStatus(2, "build", "--max-cost", "1")).text).toContain(
    "The price of scripted is unknown",
  );

  const { expectStatus, model } = await workbench({ size: 3, environment: { PLANMESH_PRICE: "10,20" } });
  await expectStatus(4, "build", "--max-cost", "0.07");
  const cost = model.calls.reduce((sum, call) => sum + (call.inputTokens * 10 + call.outputTokens * 20) / 1e6, 0);
  expect(cost).toBeGreaterThan(0);
  expect(cost).toBeLessThanOrEqual(0.07);
});

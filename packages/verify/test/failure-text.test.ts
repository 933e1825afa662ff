import { expect, test } from "vitest";
import { steady, summarise } from "../src/failure-text.ts";

test("what changes between runs is masked, and a test's own data is not", () => {
  const data = "2020-01-02T03:04:05 datetime(2020, 1, 2, 3, 4) 1577934245 0xff localhost:8080 /tmp/notes.txt";
  expect(steady(data)).toBe(data);
  const passing = `${new Date().toISOString()} ${Date.now()} 0x7f3a1c2b9d10 127.0.0.1:41234 /tmp/calc-a1B2c3/x`;
  expect(steady(passing)).toBe("<now>Z <now> <address> 127.0.0.1:<port> <tmp>/x");
});

test("an account is bounded, and says how much it leaves out", () => {
  const account = summarise(Array.from({ length: 9 }, () => "x".repeat(100_000)));
  expect(account.length).toBeLessThanOrEqual(3_000);
  expect(account).toMatch(/and 7 more\.$/);
});

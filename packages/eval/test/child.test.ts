import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { runChild } from "../src/sides/child.ts";

const cwd = mkdtempSync(join(tmpdir(), "planmesh-child-"));
const streams = { input: "/dev/null", output: join(cwd, "out"), error: join(cwd, "err") };
const printed = () => readFileSync(streams.output, "utf8");
const run = (argv, signal = new AbortController().signal) =>
  runChild({ argv, cwd, environment: process.env, streams, signal });

afterAll(() => rmSync(cwd, { recursive: true }));

test("a program's status and output come back, and a missing one is named", async () => {
  expect(await run(["sh", "-c", "echo hello; exit 7"])).toBe(7);
  expect(printed()).toBe("hello\n");
  await expect(run([join(cwd, "missing")])).rejects.toThrow("missing could not be started");
});

test("an abort interrupts the program, waits for it, and throws", async () => {
  const stop = new AbortController();
  const script = "trap 'echo interrupted; exit' INT; echo ready; while :; do sleep 0.1; done";
  const running = run(["sh", "-c", script], stop.signal);
  await expect.poll(printed, { timeout: 30_000 }).toBe("ready\n");
  stop.abort(new Error("stopped"));
  await expect(running).rejects.toThrow("stopped");
  expect(printed()).toBe("ready\ninterrupted\n");
});

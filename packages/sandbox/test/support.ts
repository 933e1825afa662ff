import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, onTestFinished, vi } from "vitest";
import { bundleProgram, startProgram } from "../../servers/test/support.ts";
import { openSandbox } from "../src/index.ts";

export const MEBIBYTE = 1024 * 1024;
export const SECRET = `sk-${randomUUID()}`;

export const POLLING = { timeout: 60_000, interval: 20 };
export const shell = (script, more = {}) => ({ argv: ["sh", "-c", script], files: new Map(), ...more });
export const python = (script, more = {}) => ({ argv: ["python3", "-c", script], files: new Map(), ...more });

export function layerOf(texts) {
  const read = vi.fn(async function* () {
    for (const [path, text] of Object.entries(texts)) yield [path, Buffer.from(text)];
  });
  return { key: randomUUID(), paths: Object.keys(texts), read };
}

/** A sleep that can be told from every other process of this machine. */
export function markedSleep() {
  const seconds = `600.${Math.floor(Math.random() * 1e9)}`;
  const commandLine = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  return {
    script: `sleep ${seconds}`,
    isRunning: () => readdirSync("/proc").some((pid) => commandLine(pid) === `sleep\0${seconds}\0`),
  };
}

/** Another process with the same kind of sandbox open as `sandbox`. */
export async function startRunner({ kind, environment }, body) {
  const source = `
    import { openSandbox } from "@planmesh/sandbox";
    const sandbox = await openSandbox({ kind: "${kind}", environment: process.env });
    const shell = (script) => ({ argv: ["sh", "-c", script], files: new Map() });
    ${body}`;
  return startProgram(await bundleProgram(source), { env: environment });
}

/** Opens a sandbox for the enclosing tests, as a user who has an API key and a private file. */
export function useSandbox(kind) {
  const context = { kind };
  beforeAll(async () => {
    context.home = mkdtempSync(join(tmpdir(), "planmesh é "));
    writeFileSync(join(context.home, "diary"), SECRET);
    vi.stubEnv("OPENAI_API_KEY", SECRET);
    context.environment = { ...process.env, HOME: context.home, PLANMESH_CACHE: join(context.home, "cache") };
    context.sandbox = await openSandbox(context);
  });
  afterAll(async () => {
    await context.sandbox?.close();
    vi.unstubAllEnvs();
    rmSync(context.home, { recursive: true, force: true });
  });
  return context;
}

export async function listen(answer = (_request, response) => response.end("reached")) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

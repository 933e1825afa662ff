import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Files } from "@planmesh/sandbox";
import type { Environment } from "@planmesh/settings";
import { kindOfPath } from "@planmesh/targets";
import { z } from "zod";
import { replaceFiles } from "./folders.ts";

const TIME_MS = 300_000;
const Report = z.object({ erosion: z.number() });

/**
 * The share of the source's complexity that lies in complex functions, by `scb-check`. Nothing where that is not on
 * the PATH, or reads none of these files. It parses them and runs none, and sees no configuration of theirs.
 */
export async function erosionOf(
  files: Files,
  environment: Environment,
  signal: AbortSignal,
): Promise<number | undefined> {
  const cwd = await mkdtemp(join(tmpdir(), "planmesh-erosion-"));
  try {
    await replaceFiles(cwd, new Map([...files].filter(([path]) => kindOfPath(path) === "source")));
    const options = { cwd, env: environment, signal, timeout: TIME_MS };
    // Its status is 1 whenever it has findings, so only what it prints tells.
    const printed = await new Promise<string>((resolve) =>
      execFile("scb-check", ["check", "--report", "--disable-sg", "."], options, (_error, stdout) => resolve(stdout)),
    );
    signal.throwIfAborted();
    return printed.startsWith("{") ? Report.safeParse(JSON.parse(printed)).data?.erosion : undefined;
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

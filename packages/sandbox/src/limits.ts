import type { Command, Limits } from "./sandbox.ts";

const MEBIBYTE = 1024 * 1024;

export const MAX_COLLECTED_BYTES = 20 * MEBIBYTE;

const OFFLINE: Limits = {
  timeMs: 120_000,
  memoryBytes: 2048 * MEBIBYTE,
  processes: 256,
  diskBytes: 512 * MEBIBYTE,
  outputBytes: 256 * 1024,
};

const ONLINE: Limits = {
  timeMs: 600_000,
  memoryBytes: 4096 * MEBIBYTE,
  processes: 2048,
  diskBytes: 4096 * MEBIBYTE,
  outputBytes: OFFLINE.outputBytes,
};

/** For commands that compile before they test. Threads count as processes, and the workspace counts as memory. */
export const COMPILER_LIMITS: Partial<Limits> = {
  timeMs: 600_000,
  memoryBytes: 6144 * MEBIBYTE,
  processes: 2048,
  diskBytes: 4096 * MEBIBYTE,
};

export function limitsOf(command: Command, online: boolean): Limits {
  const given = Object.entries(command.limits ?? {}).filter(([, value]) => value !== undefined);
  return { ...(online ? ONLINE : OFFLINE), ...Object.fromEntries(given) };
}

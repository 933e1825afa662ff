import { readdirSync, readFileSync, statfsSync } from "node:fs";

/**
 * The memory that a container's processes and in-memory folders hold together, read through its own /proc.
 * Resource limits can't do this: they count each process alone, and miss shared mappings.
 */
export function containerMemoryBytes(firstPid: number, memoryFolders: readonly string[]): number {
  const root = `/proc/${firstPid}/root`;
  const pids = orIfGone([], () => readdirSync(`${root}/proc`)).filter((name) => /^\d+$/.test(name));
  const sizes = [
    ...pids.map((pid) => orIfGone(0, () => processBytes(`${root}/proc/${pid}/status`))),
    ...memoryFolders.map((folder) => orIfGone(0, () => folderBytes(root + folder))),
  ];
  return sizes.reduce((sum, bytes) => sum + bytes, 0);
}

function processBytes(statusFile: string): number {
  const sizes = readFileSync(statusFile, "latin1").matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm);
  return [...sizes].reduce((sum, [, kibibytes]) => sum + Number(kibibytes) * 1024, 0);
}

function folderBytes(folder: string): number {
  const { blocks, bfree, bsize } = statfsSync(folder);
  return (blocks - bfree) * bsize;
}

function orIfGone<Value>(fallback: Value, read: () => Value): Value {
  try {
    return read();
  } catch {
    return fallback;
  }
}

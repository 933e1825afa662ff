import { posix } from "node:path";
import { PermanentError } from "@planmesh/contracts";
import type { Command, Limits } from "./sandbox.ts";

/** Refuses a command that could never run, or whose paths would lead out of its workspace. */
export function checkCommand(command: Command, limits: Limits): void {
  const variables = Object.entries(command.environment ?? {});
  if (command.argv.length === 0) throw new PermanentError("A sandbox command needs a program to run.");
  if ([...command.argv, ...variables.flat()].some((text) => text.includes("\0"))) {
    throw new PermanentError("A sandbox command's arguments and environment can't hold a NUL character.");
  }
  for (const [name] of variables) {
    if (!/^[A-Za-z_]\w*$/.test(name)) throw new PermanentError(`${JSON.stringify(name)} is no variable name.`);
  }
  for (const [name, value] of Object.entries(limits)) {
    if (!(value > 0 && Number.isFinite(value))) throw new PermanentError(`The limit ${name} must be above 0.`);
  }
  const made = [...command.files.keys(), ...Object.keys(command.links ?? {})];
  for (const path of [...made, ...(command.collect ?? [])]) checkPath(path);
  checkNoOverlap(made);
  const totalBytes = [...command.files.values()].reduce((sum, bytes) => sum + bytes.length, 0);
  if (totalBytes > limits.diskBytes) {
    throw new PermanentError(`The files take ${totalBytes} bytes, and a workspace holds ${limits.diskBytes}.`);
  }
}

function checkPath(path: string): void {
  const isPlain = (part: string): boolean => !["", ".", ".."].includes(part) && Buffer.byteLength(part) <= 255;
  if (path.includes("\0") || !path.split("/").every(isPlain)) {
    throw new PermanentError(`${JSON.stringify(path)} is not a plain path inside the workspace.`);
  }
}

function checkNoOverlap(paths: readonly string[]): void {
  const seen = new Set<string>();
  for (const path of paths) {
    if (seen.has(path)) throw new PermanentError(`${JSON.stringify(path)} is both a file and a link.`);
    seen.add(path);
  }
  for (const path of paths) {
    for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder)) {
      if (seen.has(folder)) {
        throw new PermanentError(`${JSON.stringify(path)} lies under ${JSON.stringify(folder)}, which is no folder.`);
      }
    }
  }
}

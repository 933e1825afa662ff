import { posix } from "node:path";
import { PermanentError, TransientError } from "@planmesh/contracts";
import type { Command, InstallStep, Layer, Sandbox } from "./sandbox.ts";

export const LAYER_PREFIX = "layer-";
export const KEPT_LAYERS = 4;

const BATCH_BYTES = 32 * 1024 * 1024;
const BATCH_FILES = 5_000;
const STORE_BATCH = 'find . -type f -exec chmod a-w {} + && cp -R . "$1"';

/** The same sandbox, with the layer in the workspace of every command that runs without the network. */
export function withLayer(sandbox: Sandbox, layer: Layer): Sandbox {
  return { ...sandbox, run: (command, toolchain) => sandbox.run({ layer, ...command }, toolchain) };
}

/** Copies the layer's files to `folder`, a few megabytes at a time. */
export async function storeLayer(layer: Layer, step: InstallStep, folder: string): Promise<void> {
  const awaited = new Set(layer.paths);
  let [files, bytes] = [new Map<string, Uint8Array>(), 0];
  async function flush(): Promise<void> {
    const { exitCode, stderr } = await step({ argv: ["sh", "-c", STORE_BATCH, "sh", folder], files });
    if (exitCode !== 0) throw new TransientError(`The project's files can't be cached: ${stderr.trim().slice(-300)}`);
    [files, bytes] = [new Map(), 0];
  }
  for await (const [path, content] of layer.read()) {
    awaited.delete(path);
    files.set(path, content);
    bytes += content.length;
    if (bytes >= BATCH_BYTES || files.size >= BATCH_FILES) await flush();
  }
  const [missing] = awaited;
  if (missing !== undefined) throw new PermanentError(`A layer lists ${JSON.stringify(missing)} and does not hold it.`);
  await flush();
}

/** The fewest paths that show the layer: whole folders, unless the command has or wants a file of its own in one. */
export function partsOf(
  { paths }: Layer,
  { files, links = {}, collect = [] }: Command,
): Map<string, "file" | "folder"> {
  const own = new Set([...files.keys(), ...Object.keys(links)]);
  const shared = new Set<string>();
  for (const path of [...own, ...collect]) {
    for (let folder = posix.dirname(path); !shared.has(folder); folder = posix.dirname(folder)) shared.add(folder);
  }
  const parts = new Map<string, "file" | "folder">();
  for (const path of paths) {
    let end = path.indexOf("/");
    while (end >= 0 && shared.has(path.slice(0, end))) end = path.indexOf("/", end + 1);
    const part = end < 0 ? path : path.slice(0, end);
    if (!own.has(part) && !shared.has(part)) parts.set(part, end < 0 ? "file" : "folder");
  }
  return parts;
}

import { isProjectPath, Manifest, type Overlay } from "@planmesh/contracts";
import { LRUCache } from "lru-cache";
import { parseJson, validate } from "./messages.ts";

/** For the whole process, since in local mode every service reads the same one. */
const known = new LRUCache<string, Promise<Readonly<Manifest>>>({ max: 4 });

const isHash = (value: unknown): boolean =>
  typeof value === "string" && value.length === 64 && !/[^0-9a-f]/.test(value);

/** The schema takes several times as long over a large manifest, so it is left to explain a wrong one. */
function parseManifest(bytes: Uint8Array): Manifest {
  const files = parseJson(bytes) as Manifest;
  const isRecord = typeof files === "object" && files !== null && !Array.isArray(files);
  const isValid = isRecord && Object.keys(files).every((path) => isProjectPath(path) && isHash(files[path]));
  return isValid ? files : validate(Manifest, files);
}

/** The manifest with this hash. `read` gives its bytes, unless it was parsed lately. */
export async function loadManifest(hash: string, read: () => Promise<Uint8Array>): Promise<Readonly<Manifest>> {
  // Another caller's failure may be that of its own run or connection.
  const earlier = known.has(hash) && (await known.get(hash)?.catch(() => undefined));
  if (earlier) return earlier;
  const loading = read().then(parseManifest);
  known.set(hash, loading);
  return loading;
}

export function overlaid(base: Readonly<Manifest>, overlay: Overlay): Readonly<Manifest> {
  if (Object.keys(overlay).length === 0) return base;
  const files: Manifest = {};
  for (const path in base) if (overlay[path] !== null) files[path] = base[path] as string;
  for (const [path, hash] of Object.entries(overlay)) if (hash) files[path] = hash;
  return files;
}

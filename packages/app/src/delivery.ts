import type { Client } from "@planmesh/client";
import { LOCK_FILE, type Manifest, type RunResult } from "@planmesh/contracts";
import { type Delivered, deliver, Journal, type LastRun, type Snapshot } from "@planmesh/repository";
import { kindOfPath } from "@planmesh/targets";
import type { Request } from "./request.ts";

/** Those of `changed` that import a revised file, or that one imports, in the result as it was tested. */
async function tiedByImports(
  result: Snapshot,
  changed: readonly string[],
  revised: readonly string[],
): Promise<string[]> {
  const { importsOf, readCodeMap } = await import("@planmesh/code-map");
  const involved = new Set([...changed, ...revised]);
  const read = async (paths: string[]): Promise<Map<string, Uint8Array>> => {
    const needed = paths.filter((path) => involved.has(path) || kindOfPath(path) === "manifest");
    return new Map(await Promise.all(needed.map(async (path) => [path, await result.read(path)] as const)));
  };
  const map = await readCodeMap({ manifest: result.manifest, read });
  const imported = new Set(revised.flatMap((path) => importsOf(map, path)));
  return changed.filter((path) => imported.has(path) || importsOf(map, path).some((it) => revised.includes(it)));
}

/** Writes a run's result to the request's folder. If it is that folder's last run, the journal records where it went. */
export async function deliverResult(
  { folder }: Request,
  client: Client,
  { run, result, base, last }: { run: string; result: RunResult; base: Manifest; last?: LastRun },
): Promise<Delivered> {
  const files = await client.snapshot(run, result.files);
  const delivered = await deliver({
    folder,
    run,
    base,
    readFound: (hash) => client.file(run, hash),
    result: files,
    related: (changed, revised) => tiedByImports(files, changed, revised),
    message: result.commitMessage,
    onto: last?.onto,
    branch: `planmesh/${run}`,
    // A first build keeps what it has. A later one that fails leaves the last tree in place.
    branchOnly: !result.verified && base[LOCK_FILE] !== undefined,
  });
  const { branch } = delivered;
  const { screenshot } = result;
  if (!branch) new Journal(folder).keepScreenshot(screenshot ? await client.file(run, screenshot) : undefined);
  if (last && !branch) await new Journal(folder).remember({ ...last, closed: true });
  else if (last && result.verified) await new Journal(folder).remember({ ...last, branch });
  return delivered;
}

import type { Client } from "@planmesh/client";
import { LOCK_FILE, type Manifest, type RunResult } from "@planmesh/contracts";
import { type Delivered, deliver, Journal, type LastRun } from "@planmesh/repository";
import type { Request } from "./request.ts";

/** Writes a run's result to the request's folder. If it is that folder's last run, the journal records where it went. */
export async function deliverResult(
  { folder }: Request,
  client: Client,
  { run, result, base, last }: { run: string; result: RunResult; base: Manifest; last?: LastRun },
): Promise<Delivered> {
  const delivered = await deliver({
    folder,
    base,
    readFound: (hash) => client.file(run, hash),
    result: await client.result(run),
    message: result.commitMessage,
    branch: `planmesh/${run}`,
    // A first build keeps what it has. A later one that fails leaves the last tree in place.
    branchOnly: !result.verified && base[LOCK_FILE] !== undefined,
  });
  const { branch } = delivered;
  if (last && !branch) await new Journal(folder).remember({ ...last, closed: true });
  else if (last && result.verified) await new Journal(folder).remember({ ...last, branch });
  return delivered;
}

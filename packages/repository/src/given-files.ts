import { basename, dirname } from "node:path";
import { InputError } from "@planmesh/contracts";
import { type Files, isLitter, pathWithin, readFiles, statOf, walk } from "./disk.ts";
import { realPathOf } from "./hashes.ts";
import { listFiles } from "./listing.ts";
import { repositoryOf } from "./location.ts";
import { looksSecret, refuseSecret } from "./secrets.ts";

/**
 * A file that the user names, under the path ""; or the files of a folder, without those that git ignores or that look
 * secret, which are `leftOut`. Outside a repository, the ignore files from `cwd` down count.
 */
export async function readGiven(given: string, cwd: string): Promise<{ files: Files; leftOut: string[] }> {
  const real = realPathOf(given) ?? given;
  if (!statOf(real)?.isDirectory()) {
    for (const path of [given, real]) refuseSecret(path);
    const [bytes] = (await readFiles(dirname(real), [basename(real)])).values();
    return { files: new Map(bytes ? [["", bytes]] : []), leftOut: [] };
  }
  const here = realPathOf(cwd) ?? cwd;
  const repository = repositoryOf(`${real}/file`);
  const root = repository ?? (pathWithin(here, real) === undefined ? real : here);
  const below = pathWithin(root, real) as string;
  const { tracked, untracked, secret } = await listFiles(root, repository !== undefined, below);
  const seen = [...tracked, ...untracked, ...secret]
    .map((path) => (below ? path.slice(below.length + 1) : path))
    .filter((path) => !isLitter(path));
  const leftOut = seen.filter(looksSecret);
  const files = await readFiles(
    real,
    seen.filter((path) => !looksSecret(path)),
  );
  if (files.size === 0 && (await walk(real, "")).length > 0)
    throw new InputError(
      `Every file in ${given} is ignored by git or looks secret, so none is sent. Name those that may be sent, one by one.`,
    );
  return { files, leftOut };
}

import { extname, join } from "node:path";
import { pathWithin } from "./disk.ts";
import { type DiskFile, findFiles, realPathOf } from "./hashes.ts";
import { type Listing, listFiles } from "./listing.ts";
import type { Location } from "./location.ts";
import { looksSecret } from "./secrets.ts";

/**
 * The files at `paths`, and in the folders that links among them lead to. A link is followed only to what git sees
 * in the same repository. One that is `named` as a module may also lead outside it, to a file of the same type.
 */
export async function followLinks(
  folder: string,
  location: Location | undefined,
  listing: Listing,
  paths: readonly string[],
  named: ReadonlySet<string> = new Set(),
): Promise<Map<string, DiskFile>> {
  const files = findFiles(folder, paths);
  const root = realPathOf(folder) ?? folder;
  const linked = paths.flatMap((path) => {
    const file = files.get(path);
    const real = file ? file.isLinked && file.real : realPathOf(join(root, path));
    return real && real !== join(root, path) ? [{ path, real }] : [];
  });
  if (linked.length === 0) return files;

  const top = location?.top ?? root;
  const { tracked, untracked } = top === root ? listing : await listFiles(top, true);
  const visible = new Set([...tracked, ...untracked].filter((path) => !looksSecret(path)));
  for (const { path, real } of linked) {
    const target = pathWithin(top, real);
    if (files.has(path)) {
      const isModule = named.has(path) && extname(path) !== "" && extname(path) === extname(real) && !looksSecret(real);
      if (!isModule && !(target && visible.has(target))) files.delete(path);
    } else if (target && pathWithin(real, join(root, path)) === undefined) {
      const below = [...visible].filter((other) => other.startsWith(`${target}/`));
      for (const [other, file] of findFiles(top, below))
        if (!file.isLinked) files.set(path + other.slice(target.length), { ...file, isLinked: true });
    }
  }
  return files;
}

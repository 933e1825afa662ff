import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathWithin, withScratch, writeWhole } from "./disk.ts";
import { findFiles } from "./hashes.ts";
import { hasOnlyCrlf, toCrlf } from "./line-ends.ts";
import { locate } from "./location.ts";
import { updateWorkingTree } from "./pending.ts";
import type { Changes } from "./staging.ts";
import { withTurn } from "./turns.ts";

/** Writes texts into a project, keeping modes, links and line ends. In a repository it writes all or none. It commits nothing. */
export function writeProjectFiles(folder: string, texts: Readonly<Record<string, string>>): Promise<void> {
  return withTurn(folder, { command: "write" }, async () => {
    const [location, found] = [locate(folder), findFiles(folder, Object.keys(texts))];
    const files: Changes = new Map();
    for (const [path, text] of Object.entries(texts)) {
      const { real = join(location?.folder ?? folder, path), mode = 0o666 & ~process.umask() } = found.get(path) ?? {};
      const bytes =
        found.has(path) && hasOnlyCrlf(await readFile(real)) ? toCrlf(Buffer.from(text)) : Buffer.from(text);
      const target = location && pathWithin(location.top, real);
      if (target) files.set(target, { bytes, mode });
      else await writeWhole(real, bytes);
    }
    if (location)
      await withScratch((scratch) => updateWorkingTree(location, scratch, { branch: "", files }), location.state);
  });
}

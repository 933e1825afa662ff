import { existsSync } from "node:fs";
import { join } from "node:path";
import { withScratch } from "./disk.ts";
import { Git, SUBMODULE_MODE } from "./git.ts";
import { locate } from "./location.ts";
import { looksSecret } from "./secrets.ts";

/** The files that git sees in a folder, submodules' included. Some tracked ones may not be on disk. */
export interface Listing {
  tracked: string[];
  /** Not ignored, and not secret by their names. */
  untracked: string[];
  /** Untracked and not ignored, but secret by their names. */
  secret: string[];
}

/** What tools leave behind, whether or not a project has thought of ignoring it. */
const LEFTOVERS = "node_modules __pycache__ *.pyc *.egg-info .venv .*_cache .tox .planmesh .DS_Store".split(" ");
const EXCLUSIONS = LEFTOVERS.map((name) => `--exclude=${name}`);

async function list(git: Git, below = ""): Promise<Listing> {
  const [index, others] = await Promise.all([
    git.index(),
    git.paths("ls-files", "-z", "--others", "--exclude-standard", ...EXCLUSIONS, "--", below || "."),
  ]);
  const listing: Listing = { tracked: [], untracked: [], secret: [] };
  // A name that ends in a slash is another repository, and no submodule of this one.
  for (const path of others) if (!path.endsWith("/")) listing[looksSecret(path) ? "secret" : "untracked"].push(path);
  for (const [path, { mode }] of index) {
    if (below && !path.startsWith(`${below}/`)) continue;
    if (mode !== SUBMODULE_MODE) listing.tracked.push(path);
    else if (existsSync(join(git.folder, path, ".git"))) {
      const inner = await list(new Git(join(git.folder, path)));
      for (const kind of ["tracked", "untracked", "secret"] as const)
        listing[kind] = listing[kind].concat(inner[kind].map((name) => `${path}/${name}`));
    }
  }
  return listing;
}

/** Ignore files count also in a folder that is no repository yet. */
export async function listFiles(
  folder: string,
  isInRepository = locate(folder) !== undefined,
  below = "",
): Promise<Listing> {
  if (isInRepository) return list(new Git(folder), below);
  return withScratch(async (scratch) => {
    await new Git(scratch).run(["init", "--quiet", "--template="]);
    return list(new Git(folder).with({ GIT_DIR: join(scratch, ".git"), GIT_WORK_TREE: "." }), below);
  });
}

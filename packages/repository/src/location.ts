import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { InputError } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { GIT_MISSING, Git, gitEnvironment } from "./git.ts";

/** Where a project's folder lies in its repository. */
export interface Location {
  /** The project's folder, with links resolved. */
  folder: string;
  top: string;
  /** The folder's path from `top`, with a slash after it; empty at the top. */
  prefix: string;
  /** The git directory of this work tree, and the one that all its work trees share. */
  gitDir: string;
  commonDir: string;
  /** Planmesh's own folder for the project, under the git directory. */
  state: string;
  /** Git at `top`. */
  git: Git;
}

function gitNow(folder: string, ...words: string[]): { ok: boolean; output: string; complaint: string } {
  const env = { ...gitEnvironment(), GIT_LITERAL_PATHSPECS: undefined };
  const { status, stdout, stderr, error } = spawnSync("git", words, { cwd: folder, env, encoding: "utf8" });
  if (error && (error as NodeJS.ErrnoException).code !== "ENOBUFS") throw new InputError(GIT_MISSING);
  return { ok: status === 0, output: stdout, complaint: stderr.trim() };
}

export function hasCommittedFiles(folder: string): boolean {
  return gitNow(folder, "ls-tree", "--name-only", "HEAD").output !== "";
}

/** The top of the repository or submodule that holds a file. */
export function repositoryOf(file: string): string | undefined {
  const above = dirname(file);
  if (above === file) return undefined;
  return existsSync(join(above, ".git")) ? above : repositoryOf(above);
}

/** Nothing for a folder that is in no repository, or that the repository around it ignores. */
export function locate(given: string): Location | undefined {
  if (!existsSync(`${given}/.`)) return undefined;
  const folder = realpathSync(given);
  if (!repositoryOf(join(folder, "file"))) return undefined;
  const asked = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix"];
  const { ok, output, complaint } = gitNow(folder, "rev-parse", "--path-format=absolute", ...asked);
  if (!ok && complaint.includes("not a git repository (or any")) return undefined;
  if (!ok) throw new InputError(`git can't work in ${given}: ${complaint}`);
  const [top = "", gitDir = "", commonDir = "", prefix = ""] = output.split("\n");
  if (prefix && !hasCommittedFiles(folder) && gitNow(top, "check-ignore", "--", `./${prefix.slice(0, -1)}`).ok)
    return undefined;
  const state = join(gitDir, "planmesh", prefix ? fingerprint(prefix) : "top");
  return { folder, top, prefix, gitDir, commonDir, state, git: new Git(top) };
}

/** The top of the work tree that a folder belongs to. */
export function repositoryTop(folder: string): string | undefined {
  return locate(folder)?.top;
}

export function requireRepository(folder: string): Location {
  const location = locate(folder);
  if (location) return location;
  throw new InputError(`${folder} is not in a git repository. Name one with -C, or start one with: git init`);
}

/** Makes the folder a repository. It is made aside, so that an interruption leaves no half of one. */
export async function initRepository(folder: string): Promise<Location> {
  const aside = join(folder, ".planmesh", "new-repository");
  await rm(aside, { recursive: true, force: true });
  await mkdir(aside, { recursive: true });
  try {
    await new Git(aside).run(["init", "--quiet", "--initial-branch=main"]);
    await rename(join(aside, ".git"), join(folder, ".git"));
  } finally {
    await rm(aside, { recursive: true, force: true });
  }
  return requireRepository(folder);
}

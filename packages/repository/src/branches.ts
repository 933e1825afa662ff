import { InputError } from "@planmesh/contracts";
import type { Git } from "./git.ts";
import { type Location, requireRepository } from "./location.ts";
import { commitOf, rememberCommit } from "./run-commits.ts";

/** Refuses a name that no commit could go to, so that no run is paid for in vain. */
export async function checkBranchName(folder: string, name: string): Promise<void> {
  const { git } = requireRepository(folder);
  if ((await git.ask("check-ref-format", "--branch", name)) !== name)
    throw new InputError(`"${name}" can't be the name of a git branch. Choose another.`);
  const other = await clashingBranch(git, name);
  if (other) throw new InputError(`Git can't have a branch ${name} beside the branch ${other}. Choose another name.`);
}

/** Git keeps branches as files, so `a` and `a/b` can't both exist. */
export async function clashingBranch(git: Git, name: string): Promise<string | undefined> {
  const branches = await git.run(["for-each-ref", "--format=%(refname:strip=2)", "refs/heads"]);
  return branches.split("\n").find((other) => other.startsWith(`${name}/`) || name.startsWith(`${other}/`));
}

/** The work tree in which a branch is checked out. */
export async function workTreeOf(git: Git, name: string): Promise<string | undefined> {
  const lines = await git.run(["for-each-ref", "--format=%(refname) %(worktreepath)", `refs/heads/${name}`]);
  const own = lines.split("\n").find((line) => line.startsWith(`refs/heads/${name} `));
  return own?.slice(`refs/heads/${name} `.length) || undefined;
}

/** Moves a branch only if it is still at `from`; with none, only if there is no such branch. */
export async function moveBranch(git: Git, name: string, from: string | undefined, to: string): Promise<void> {
  await git.run(["update-ref", "-m", "planmesh", `refs/heads/${name}`, to, from ?? ""]);
}

/** Leaves a commit on a branch, and gives its name: the one asked for, unless that holds more than this run left. */
export async function leaveOnBranch(
  location: Location,
  wanted: string,
  commit: string,
  run: string | undefined,
): Promise<string> {
  const { git } = location;
  const first = (await clashingBranch(git, wanted)) ? wanted.replaceAll("/", "-") : wanted;
  const earlier = commitOf(location, run);
  for (let number = 1; ; number += 1) {
    const branch = number === 1 ? first : `${first}-${number}`;
    const tip = await git.resolve(`refs/heads/${branch}`);
    const isReplaceable = earlier?.waits && tip === earlier.commit && !(await workTreeOf(git, branch));
    if (tip && tip !== commit && !isReplaceable) continue;
    await moveBranch(git, branch, tip, commit);
    if (run) await rememberCommit(location, { run, commit, branch, waits: true });
    return branch;
  }
}

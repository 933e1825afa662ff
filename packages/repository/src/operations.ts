import { join } from "node:path";
import { statOf } from "./disk.ts";
import type { Location } from "./location.ts";

/** Git's signs of an operation that has stopped for the user. `git am` shares a folder with `git rebase`. */
const SIGNS = [
  ["rebase-apply/applying", "git am"],
  ["rebase-apply", "a rebase"],
  ["rebase-merge", "a rebase"],
  ["MERGE_HEAD", "a merge"],
  ["CHERRY_PICK_HEAD", "a cherry-pick"],
  ["REVERT_HEAD", "a revert"],
  ["sequencer", "a cherry-pick or a revert"],
  ["BISECT_LOG", "a bisection"],
] as const;

/** Why no commit can be made on the current branch just now. */
export async function operationInProgress({ git, gitDir }: Location): Promise<string | undefined> {
  const [, operation] = SIGNS.find(([sign]) => statOf(join(gitDir, sign))) ?? [];
  if (operation) return `${operation} is under way`;
  const [unmerged] = await git.paths("ls-files", "--unmerged", "-z");
  return unmerged && `${unmerged.slice(unmerged.indexOf("\t") + 1)} has a conflict that is not resolved`;
}

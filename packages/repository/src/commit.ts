import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Entry, Git } from "./git.ts";
import type { Location } from "./location.ts";
import { gitAside } from "./staging.ts";

export interface Made {
  /** The parent itself, when nothing differs. */
  commit: string | undefined;
  /** Why it has no signature, though git is set to sign. */
  unsigned?: string;
}

/** Commits a tree as the user, signed if git is set to sign. No ref moves. */
export async function commitTree(git: Git, tree: string, parent: string | undefined, message: string): Promise<Made> {
  const before = parent ? await git.resolve(`${parent}^{tree}`) : await git.run(["mktree"]);
  if (tree === before) return { commit: parent };
  const [signs] = await Promise.all([git.isOn("commit.gpgSign"), git.identity()]);
  const utf8 = git.with({}, "i18n.commitEncoding=UTF-8");
  const words = ["commit-tree", tree, ...(parent ? ["-p", parent] : [])];
  const text = `${message.replaceAll("\0", "").trimEnd()}\n`;
  if (!signs) return { commit: await utf8.run(words, text) };
  const { ok, output, complaint } = await utf8.attempt([...words, "--gpg-sign"], text);
  if (ok) return { commit: output.toString().trim() };
  const unsigned = `git could not sign the commit (${complaint.split("\n")[0]})`;
  return { commit: await utf8.run(words, text), unsigned };
}

/** The entries that lead from one commit to another. A removed file has mode 0. */
export async function entriesBetween(git: Git, from: string | undefined, to: string): Promise<Map<string, Entry>> {
  if (!from) return git.tree(to);
  const fields = await git.paths("diff-tree", "-r", "-z", from, to, "--");
  const entries = new Map<string, Entry>();
  for (let at = 0; at < fields.length; at += 2) {
    const [, mode = "", , id = ""] = (fields[at] as string).split(" ");
    entries.set(fields[at + 1] as string, { mode, id });
  }
  return entries;
}

/** The tree of `onto` with the difference between two commits merged in; or the paths at which that conflicts. */
export async function applyDifference(
  location: Location,
  scratch: string,
  { from, to, onto }: { from: string; to: string; onto: string },
): Promise<{ tree: string } | { conflicts: string[] }> {
  const git = await gitAside(location, scratch, onto);
  await git.run(["read-tree", "-i", "-m", "--aggressive", from, onto, to]);
  const unmerged = await git.paths("diff-files", "--name-only", "--diff-filter=U", "-z");
  const conflicts: string[] = [];
  for (const path of unmerged) {
    const patch = await git.bytes(["diff-tree", "-p", "--binary", "--full-index", from, to, "--", path]);
    const ours = await git.bytes(["ls-tree", "-r", "-z", onto, "--", path]);
    await git.run(["update-index", "-z", "--index-info"], ours);
    if (!(await git.attempt(["apply", "--cached", "--3way", "--whitespace=nowarn"], patch)).ok) conflicts.push(path);
  }
  return conflicts.length > 0 ? { conflicts } : { tree: await git.run(["write-tree", "--missing-ok"]) };
}

/** Both sides' changes to `base`; undefined when they touch the same lines. */
export async function mergeText(
  git: Git,
  scratch: string,
  versions: { ours: Uint8Array; base: Uint8Array; theirs: Uint8Array },
): Promise<Buffer | undefined> {
  await Promise.all(Object.entries(versions).map(([name, bytes]) => writeFile(join(scratch, name), bytes)));
  const paths = ["ours", "base", "theirs"].map((name) => join(scratch, name));
  const merged = await git.attempt(["merge-file", "--stdout", ...paths]);
  return merged.ok ? merged.output : undefined;
}

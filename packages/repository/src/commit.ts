import { existsSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { InputError } from "@planmesh/contracts";
import { isExecutable } from "./disk.ts";
import type { Git } from "./git.ts";

/** New contents by path; undefined removes the file. */
export type Changes = Map<string, Uint8Array | undefined>;

const SCRATCH_REF = "refs/planmesh/scratch";
const INDEX_WAIT_MS = 3_000;

function data(content: Uint8Array | string): Uint8Array[] {
  const bytes = Buffer.from(content);
  return [Buffer.from(`data ${bytes.length}\n`), bytes, Buffer.from("\n")];
}

/**
 * Makes a commit of exactly these changes on top of `parent`, touching neither the index nor the working tree.
 * Gives `parent` itself when nothing differs.
 */
export async function makeCommit(
  git: Git,
  parent: string | undefined,
  changes: Changes,
  message: string,
): Promise<string | undefined> {
  if (changes.size === 0) return parent;
  const [prefix, identity] = await Promise.all([git.run(["rev-parse", "--show-prefix"]), git.identity()]);
  const stream = [
    Buffer.from(`reset ${SCRATCH_REF}\ncommit ${SCRATCH_REF}\ncommitter ${identity}\n`),
    ...data(`${message.replaceAll("\0", "")}\n`),
  ];
  if (parent) stream.push(Buffer.from(`from ${parent}\n`));
  for (const [path, content] of changes) {
    const quoted = JSON.stringify(prefix + path);
    const mode = (await isExecutable(join(git.folder, path))) ? "100755" : "100644";
    stream.push(
      ...(content ? [Buffer.from(`M ${mode} inline ${quoted}\n`), ...data(content)] : [Buffer.from(`D ${quoted}\n`)]),
    );
  }
  await git.run(["fast-import", "--quiet", "--force"], Buffer.concat(stream));
  const revisions = [SCRATCH_REF, `${SCRATCH_REF}^{tree}`, ...(parent ? [`${parent}^{tree}`] : [])];
  const [commit, tree, parentTree] = (await git.run(["rev-parse", ...revisions])).split("\n");
  await git.run(["update-ref", "-d", SCRATCH_REF]);
  return tree === parentTree ? parent : commit;
}

/** Editors take the index's lock for a moment, to refresh their view. */
export async function waitForIndex(git: Git): Promise<void> {
  const lock = resolve(git.folder, await git.run(["rev-parse", "--git-path", "index.lock"]));
  for (const deadline = Date.now() + INDEX_WAIT_MS; existsSync(lock); await delay(50)) {
    if (Date.now() < deadline) continue;
    throw new InputError(
      `Another git process holds ${lock}. Let it finish, or delete that file if none is running. Then continue with planmesh build, or pull again.`,
    );
  }
}

/**
 * Brings the index up to date for these paths alone, and moves the current branch. In the other order, a failure
 * between the two would have the user's next commit undo this one.
 */
export async function advanceHead(
  git: Git,
  from: string | undefined,
  to: string | undefined,
  paths: readonly string[],
): Promise<void> {
  if (!to || paths.length === 0) return;
  await waitForIndex(git);
  await git.run(["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", to], paths.join("\0"));
  if (to !== from) await git.run(["update-ref", "-m", "planmesh", "HEAD", to, from ?? ""]);
}

/** Both sides' changes to `base`; undefined when they touch the same lines. */
async function merge(
  git: Git,
  versions: { ours: Uint8Array; base: Uint8Array; theirs: Uint8Array },
): Promise<Buffer | undefined> {
  const scratch = await mkdtemp(join(tmpdir(), "planmesh-merge-"));
  try {
    await Promise.all(Object.entries(versions).map(([name, bytes]) => writeFile(join(scratch, name), bytes)));
    const paths = ["ours", "base", "theirs"].map((name) => join(scratch, name));
    const merged = await git.attempt(["merge-file", "--stdout", ...paths]);
    return merged.ok ? merged.output : undefined;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/**
 * A run's revision of a file with uncommitted edits, applied to the committed file instead, so that a commit
 * can hold the revision and not the edits. Undefined when the two touch the same lines.
 */
export async function withoutEdits(
  git: Git,
  path: string,
  edited: Uint8Array,
  revised: Uint8Array,
): Promise<{ content: Uint8Array; keepsEdits: boolean } | undefined> {
  const { ok, output: committed } = await git.attempt(["cat-file", "blob", `HEAD:./${path}`]);
  const content = ok ? await merge(git, { ours: committed, base: edited, theirs: revised }) : undefined;
  // A revision that undoes an edit merges cleanly too. Making the edits again shows whether it kept them.
  const rejoined = content && (await merge(git, { ours: content, base: committed, theirs: edited }));
  return content && { content, keepsEdits: rejoined?.equals(revised) ?? false };
}

import { isUtf8 } from "node:buffer";
import { chmod, copyFile, mkdir, mkdtemp, readdir, readFile, symlink, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { InputError } from "@planmesh/contracts";
import { statOf } from "./disk.ts";
import { foldersAbove, Git, terminated } from "./git.ts";
import { toCrlf } from "./line-ends.ts";
import type { Location } from "./location.ts";

export interface Content {
  bytes: Uint8Array;
  mode: number;
}

/** New contents by path from the top of the repository; undefined removes the file. */
export type Changes = Map<string, Content | undefined>;

const RULE_FILES = new Set([".gitattributes", ".gitignore"]);
const NEIGHBOURS_LINKED = 300;
const WHOLE_INDEX = ["core.sparseCheckout", "index.sparse", "core.splitIndex", "core.fsmonitor"].map(
  (setting) => `${setting}=false`,
);

/** Git with an index of its own, which holds `parent`. */
export async function gitAside({ gitDir }: Location, scratch: string, parent: string | undefined): Promise<Git> {
  const folder = await mkdtemp(join(scratch, "tree-"));
  const environment = { GIT_DIR: gitDir, GIT_WORK_TREE: folder, GIT_INDEX_FILE: `${folder}.index` };
  const git = new Git(folder).with(environment, ...WHOLE_INDEX);
  await git.run(["read-tree", parent ?? "--empty"]);
  return git;
}

/** Copies in the attribute and ignore files that bear on the changes, and links the rest, for filters that are scripts. */
export async function surround(top: string, folder: string, changed: ReadonlySet<string>): Promise<void> {
  const folders = new Set(["", ...[...changed].flatMap(foldersAbove)]);
  for (const above of folders) {
    if (!statOf(join(top, above))?.isDirectory() || changed.has(above)) continue;
    await mkdir(join(folder, above), { recursive: true });
    const names = await readdir(join(top, above));
    for (const name of names.length > NEIGHBOURS_LINKED ? names.filter((it) => RULE_FILES.has(it)) : names) {
      const path = join(above, name);
      if (name === ".git" || changed.has(path) || folders.has(path)) continue;
      const isRule = RULE_FILES.has(basename(path)) && statOf(join(top, path))?.isFile();
      await (isRule ? copyFile : symlink)(join(top, path), join(folder, path));
    }
  }
}

/** Changes in a work tree of their own, where git adds them by the repository's rules, unseen by the user's. */
export class Staging {
  /** New files that git ignores. They are in no commit. */
  ignored = new Set<string>();
  tree = "";
  private added: string[] = [];
  /** The UTF-8 text of the files that were put in another encoding. */
  private readonly encoded = new Map<string, Buffer>();

  private constructor(private readonly git: Git) {}

  static async of(
    location: Location,
    scratch: string,
    parent: string | undefined,
    changes: Changes,
    isTracked: (path: string) => boolean,
  ): Promise<Staging> {
    const staging = new Staging(await gitAside(location, scratch, parent));
    const { git } = staging;
    const [written, removed]: [string[], string[]] = [[], []];
    for (const [path, content] of changes) {
      (content ? written : removed).push(path);
      if (!content) continue;
      await mkdir(dirname(join(git.folder, path)), { recursive: true });
      await writeFile(join(git.folder, path), content.bytes);
      await chmod(join(git.folder, path), content.mode);
    }
    await surround(location.top, git.folder, new Set(changes.keys()));
    if (removed.length > 0) await git.run(["update-index", "--force-remove", "-z", "--stdin"], terminated(removed));
    staging.ignored = await git.ignored(written.filter((path) => !isTracked(path)));
    staging.added = written.filter((path) => !staging.ignored.has(path));
    await staging.encode();
    const { ok, complaint } = await git.attempt(
      ["update-index", "--add", "--replace", "-z", "--stdin"],
      terminated(staging.added),
    );
    if (!ok)
      throw new InputError(
        `git can't add the result, so nothing was written. Put that right, and run the command again.\n${complaint}`,
      );
    staging.tree = await git.run(["write-tree", "--missing-ok"]);
    return staging;
  }

  /** A model writes UTF-8, where git expects a file's `working-tree-encoding`. */
  private async encode(): Promise<void> {
    const { git } = this;
    for (const [path, encoding] of await git.attribute("working-tree-encoding", this.added)) {
      const bytes = await readFile(join(git.folder, path));
      if (!isUtf8(bytes) || bytes.includes(0) || /^utf-?8$/i.test(encoding)) continue;
      if ((await git.attribute("filter", [path])).size > 0) continue;
      const id = await git.run(["hash-object", "-w", "--no-filters", "--stdin"], bytes);
      await writeFile(join(git.folder, path), await git.bytes(["cat-file", "--filters", `--path=${path}`, id]));
      this.encoded.set(path, bytes);
    }
  }

  /** These files as they belong in a working tree: in their encoding, and if `isNew` with a checkout's line ends. */
  async checkedOut(changes: Changes, isNew: (path: string) => boolean): Promise<Changes> {
    const { git } = this;
    const fresh = new Set(this.added.filter(isNew));
    const out = `${git.folder}.out/`;
    if (fresh.size > 0) await git.run(["checkout-index", `--prefix=${out}`, "-z", "--stdin"], terminated(fresh));
    const converted: Changes = new Map(changes);
    for (const [path, content] of changes) {
      if (content && this.encoded.get(path)?.equals(content.bytes))
        converted.set(path, { ...content, bytes: await readFile(join(git.folder, path)) });
      else if (content && fresh.has(path)) {
        const bytes = await readFile(out + path);
        if (bytes.equals(toCrlf(content.bytes))) converted.set(path, { ...content, bytes });
      }
    }
    return converted;
  }

  /** Whether `git add` would refuse a file for lying outside a sparse checkout. */
  async leavesSparseCheckout(): Promise<boolean> {
    if (this.added.length === 0) return false;
    const { ok, complaint } = await this.git
      .with({}, "core.sparseCheckout=true")
      .attempt(["add", "--dry-run", "--pathspec-from-file=-", "--pathspec-file-nul"], terminated(this.added));
    return !ok && complaint.includes("sparse-checkout");
  }
}

import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, lstatSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { readRepository } from "@planmesh/repository";
import { expect, test } from "vitest";
import {
  begin,
  cloneOf,
  commitAll,
  REVISED,
  repositoryWith,
  status,
  subjects,
  TEXT,
} from "../../packages/repository/test/support.ts";
import { git, read, temporaryFolder, write } from "../support/cli.ts";

const FILES = { "src/a.py": TEXT, "src/gone.py": "gone\n", "old/moved.py": "moved\n", "data.csv": "a,b\n" };
const CHANGES = {
  "src/a.py": REVISED,
  "src/gone.py": undefined,
  "old/moved.py": undefined,
  "new/moved.py": "moved\n",
  "data.csv": "a,b\nc,d\n",
  "more.csv": "secret\n",
  run: "#!/bin/sh\necho hello\n",
};
const ROT13 = "tr a-zA-Z n-za-mN-ZA-M";
const crlf = (text: string) => text.replaceAll("\n", "\r\n");
const mode = (folder: string, path: string) => (lstatSync(join(folder, path)).mode & 0o777).toString(8);
const stored = (folder: string, path: string) => git(folder, "cat-file", "blob", `HEAD:./${path}`);

function failing(folder: string, ...words: string[]) {
  expect(() => git(folder, ...words)).toThrow();
}

function linkedModule() {
  const folder = repositoryWith({ "lib/a.py": TEXT, "src/gone.py": "gone\n", "old/moved.py": "moved\n" });
  symlinkSync("../lib/a.py", join(folder, "src/a.py"));
  commitAll(folder);
  return folder;
}

interface Case {
  make(): string;
  changes?: Record<string, string | Uint8Array>;
  /** Paths whose bytes on disk are rightly not the result's. */
  unlike?: string[];
  check?(folder: string, notes: string[]): void;
}

const SETTINGS: Record<string, Case> = {
  "no settings": {
    make: () => repositoryWith(FILES),
    check(folder) {
      expect(git(folder, "ls-tree", "HEAD", "run")).toMatch(/^100755/);
      expect(git(folder, "show", "--name-status", "--format=")).toContain("R100\told/moved.py\tnew/moved.py");
      expect(existsSync(join(folder, "old"))).toBe(false);
    },
  },
  "a clone with core.autocrlf=true and core.safecrlf=true": {
    make: () => cloneOf(repositoryWith(FILES), "-c", "core.autocrlf=true", "-c", "core.safecrlf=true"),
    check(folder) {
      expect([read(folder, "src/a.py"), read(folder, "more.csv")]).toEqual([crlf(REVISED), "secret\r\n"]);
      expect(stored(folder, "src/a.py")).toBe(REVISED.trimEnd());
    },
  },
  "CRLF that was committed before text=auto": {
    make() {
      const folder = repositoryWith({ ...FILES, "src/a.py": crlf(TEXT) });
      write(folder, ".gitattributes", "* text=auto\n");
      commitAll(folder);
      return folder;
    },
    changes: { "src/a.py": crlf(REVISED) },
    check: (folder) => expect(stored(folder, "src/a.py")).toBe(crlf(REVISED).trimEnd()),
  },
  "eol=crlf": {
    make: () => cloneOf(repositoryWith({ ...FILES, ".gitattributes": "*.csv text eol=crlf\n" })),
    changes: { "data.csv": "a,b\r\nc,d\r\n" },
    unlike: ["more.csv"],
    check: (folder) =>
      expect([read(folder, "more.csv"), stored(folder, "data.csv")]).toEqual(["secret\r\n", "a,b\nc,d"]),
  },
  "a filter": {
    make: () =>
      repositoryWith(
        { ...FILES, ".gitattributes": "*.csv filter=hide\n" },
        { "filter.hide.clean": ROT13, "filter.hide.smudge": ROT13, "filter.hide.required": "true" },
      ),
    check: (folder) => expect([stored(folder, "more.csv"), read(folder, "more.csv")]).toEqual(["frperg", "secret\n"]),
  },
  "a filter that is a script of the project, and that the result itself switches on": {
    make: () =>
      repositoryWith(
        { ...FILES, "src/hide.sh": ROT13 },
        { "filter.hide.clean": "sh src/hide.sh", "filter.hide.smudge": "sh src/hide.sh" },
      ),
    changes: { ".gitattributes": "more.csv filter=hide\n" },
    check: (folder) => expect(stored(folder, "more.csv")).toBe("frperg"),
  },
  "working-tree-encoding": {
    make: () =>
      repositoryWith({
        ...FILES,
        "data.csv": Buffer.from("é\n", "utf16le"),
        ".gitattributes": "*.csv working-tree-encoding=UTF-16LE\n",
      }),
    changes: { "data.csv": Buffer.from("é\nü\n", "utf16le") },
    unlike: ["more.csv"],
    check(folder) {
      expect([stored(folder, "data.csv"), stored(folder, "more.csv")]).toEqual(["é\nü", "secret"]);
      expect(readFileSync(join(folder, "more.csv"), "utf16le")).toBe("secret\n");
    },
  },
  "mode 750": {
    make() {
      const folder = repositoryWith(FILES);
      for (const path of ["src/a.py", "old/moved.py"]) chmodSync(join(folder, path), 0o750);
      commitAll(folder);
      return folder;
    },
    check: (folder) => expect([mode(folder, "src/a.py"), mode(folder, "new/moved.py")]).toEqual(["750", "750"]),
  },
  "core.fileMode=false, a split index and SHA-256": {
    make: () =>
      repositoryWith(FILES, { "core.fileMode": "false", "core.splitIndex": "true" }, "--object-format=sha256"),
  },
  "a linked module": {
    make: linkedModule,
    unlike: ["lib/a.py"],
    check(folder) {
      expect(lstatSync(join(folder, "src/a.py")).isSymbolicLink()).toBe(true);
      expect(stored(folder, "lib/a.py")).toBe(REVISED.trimEnd());
    },
  },
  "ignore files": {
    make() {
      const folder = repositoryWith(FILES);
      write(folder, ".git/info/exclude", "*.csv\n");
      return folder;
    },
    unlike: ["more.csv"],
    check(folder, notes) {
      expect([git(folder, "ls-files", "*.csv"), read(folder, "more.csv")]).toEqual(["data.csv", "secret\n"]);
      expect(notes).toEqual([expect.stringMatching(/git ignores it: more.csv/)]);
    },
  },
  "a second work tree": {
    make() {
      const [first, second] = [repositoryWith(FILES), join(temporaryFolder(), "second")];
      git(first, "worktree", "add", "--quiet", "-b", "second", second);
      return second;
    },
    check: (folder) => expect(subjects(folder, "main")).toEqual(["Start"]),
  },
  "a subfolder, with attributes above it": {
    make() {
      const inner = Object.entries(FILES).map(([path, text]) => [`apps/é [x]/${path}`, text]);
      const files = { ...Object.fromEntries(inner), ".gitattributes": "*.csv filter=hide\n" };
      return join(repositoryWith(files, { "filter.hide.clean": ROT13, "filter.hide.smudge": ROT13 }), "apps/é [x]");
    },
    check: (folder) =>
      expect([stored(folder, "more.csv"), existsSync(join(folder, ".git"))]).toEqual(["frperg", false]),
  },
  "a sparse checkout that holds the files": {
    make() {
      const folder = repositoryWith({ ...FILES, "far/b.py": "far\n" });
      git(folder, "sparse-checkout", "set", "--sparse-index", "src", "old", "new");
      return folder;
    },
    check: (folder) => expect([stored(folder, "far/b.py"), existsSync(join(folder, "far"))]).toEqual(["far", false]),
  },
  "a detached HEAD": {
    make() {
      const folder = repositoryWith(FILES);
      git(folder, "switch", "--quiet", "--detach");
      return folder;
    },
    check: (folder) =>
      expect([subjects(folder, "main"), git(folder, "branch", "--show-current")]).toEqual([["Start"], ""]),
  },
  "commit.gpgSign, and the user's name": {
    make() {
      const folder = repositoryWith(FILES, { "user.name": "Änne", "user.email": "a@localhost", "gpg.format": "ssh" });
      execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(folder, ".git/key")]);
      git(folder, "config", "user.signingKey", join(folder, ".git/key"));
      git(folder, "config", "commit.gpgSign", "true");
      return folder;
    },
    check: (folder) =>
      expect(git(folder, "cat-file", "commit", "HEAD")).toMatch(/author Änne.*\ncommitter Änne.*\ngpgsig/),
  },
  "hooks, which are not run": {
    make() {
      const folder = repositoryWith(FILES);
      for (const hook of ["pre-commit", "commit-msg", "post-commit", "post-index-change", "reference-transaction"]) {
        write(folder, `.git/hooks/${hook}`, `#!/bin/sh\ntouch "${folder}/.git/ran"\n`);
        chmodSync(join(folder, ".git/hooks", hook), 0o755);
      }
      return folder;
    },
    check: (folder) => expect(existsSync(join(folder, ".git/ran"))).toBe(false),
  },
};

test.each(Object.entries(SETTINGS))("with %s, the commit is the one that git makes", async (_name, given) => {
  const folder = given.make();
  const finish = await begin(folder, { ...CHANGES, ...given.changes });
  const { commit, obstacles, notes } = await finish();
  expect(obstacles).toEqual([]);
  given.check?.(folder, notes);
  expect([git(folder, "rev-parse", "HEAD"), status(folder)]).toEqual([commit, ""]);
  const comparable = (manifest) => Object.entries(manifest).filter(([path]) => !given.unlike?.includes(path));
  expect(comparable((await readRepository(folder)).manifest).sort()).toEqual(comparable(finish.wanted).sort());

  git(folder, "reset", "--quiet", "HEAD^");
  commitAll(folder);
  expect(git(folder, "rev-parse", "HEAD^{tree}")).toBe(git(folder, "rev-parse", `${commit}^{tree}`));
});

/** `main` and `other` have each rewritten one file, which the run does not touch. */
function diverged() {
  const folder = repositoryWith({ ...FILES, "notes.txt": "start\n" });
  for (const branch of ["other", "main"]) {
    git(folder, "switch", "--quiet", "-C", branch, "main");
    write(folder, "notes.txt", `${branch}\n`);
    commitAll(folder, branch);
  }
  return folder;
}

const STATES: [reason: string, enter: (folder: string) => unknown][] = [
  ["a merge is under way", (folder) => failing(folder, "merge", "other")],
  ["a rebase is under way", (folder) => failing(folder, "rebase", "other")],
  ["a rebase is under way", (folder) => failing(folder, "rebase", "--apply", "other")],
  ["a cherry-pick is under way", (folder) => failing(folder, "cherry-pick", "other")],
  ["a revert is under way", (folder) => git(folder, "revert", "--no-commit", "HEAD")],
  ["a bisection is under way", (folder) => git(folder, "bisect", "start")],
  [
    "git am is under way",
    (folder) => failing(folder, "am", git(folder, "format-patch", "-1", "-o", temporaryFolder(), "other")),
  ],
  ["notes.txt has a conflict", (folder) => failing(folder, "cherry-pick", "--no-commit", "other")],
  ["outside the sparse checkout", (folder) => git(folder, "sparse-checkout", "set", "src", "old")],
  [
    "git could not sign the commit",
    (folder) => [git(folder, "config", "commit.gpgSign", "true"), git(folder, "config", "gpg.program", "false")],
  ],
];

test.each(STATES)("the result waits on a branch when %s", async (reason, enter) => {
  const folder = diverged();
  const finish = await begin(folder, CHANGES);
  enter(folder);
  const state = () => [git(folder, "rev-parse", "HEAD"), status(folder), git(folder, "ls-files", "--stage")];
  const before = state();
  expect(await finish()).toMatchObject({ branch: "planmesh/r", obstacles: [expect.stringContaining(reason)] });
  expect(state()).toEqual(before);
  expect(git(folder, "diff", "--name-only", "--no-renames", "HEAD", "planmesh/r").split("\n")).toEqual(
    Object.keys(CHANGES).sort(),
  );
});

test("a required filter that fails is named, and no plain text is committed", async () => {
  const folder = repositoryWith({ ...FILES, ".gitattributes": "more.csv filter=hide\n" });
  git(folder, "config", "filter.hide.clean", "false");
  git(folder, "config", "filter.hide.required", "true");
  await expect((await begin(folder, CHANGES))()).rejects.toThrow(/nothing was written[\s\S]*filter 'hide' failed/);
  expect([status(folder), subjects(folder, "--all")]).toEqual(["", ["Start"]]);
});

test("a submodule's files are read, and never committed from here", async () => {
  const folder = repositoryWith(FILES);
  const library = repositoryWith({ "lib.py": TEXT });
  git(folder, "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library, "src/lib");
  commitAll(folder);
  const link = git(folder, "ls-tree", "HEAD", "src/lib");
  expect(Buffer.from(await (await readRepository(folder)).snapshot.read("src/lib/lib.py")).toString()).toBe(TEXT);
  expect(await (await begin(folder, CHANGES))()).toMatchObject({ obstacles: [], uncommitted: [] });
  const { obstacles } = await (await begin(folder, { "src/lib/lib.py": REVISED, "b.py": "new" }, "second"))();
  expect(obstacles).toEqual([expect.stringContaining("belongs to the submodule src/lib")]);
  expect([status(folder), git(folder, "ls-tree", "planmesh/second", "src/lib")]).toEqual(["", link]);
});

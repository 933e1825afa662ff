import { existsSync, readdirSync, readFileSync, symlinkSync, truncateSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { LIMITS } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import { expect, test, vi } from "vitest";
import { git, read, temporaryFolder, write } from "../../../test/support/cli.ts";
import {
  checkBranchName,
  deliver,
  diffOf,
  Journal,
  readGiven,
  readRepository,
  revert,
  withTurn,
} from "../src/index.ts";
import { begin, cloneOf, commitAll, REVISED, repositoryWith, status, subjects, TEXT } from "./support.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, readFileSync: vi.fn(fs.readFileSync) };
});

const FILES = { "a.py": TEXT, "b.py": TEXT, "README.md": "Read me\n", "pyproject.toml": "" };

test("a snapshot holds what git sees, and nothing ignored, secret or outside", async () => {
  const outside = temporaryFolder({ "key.py": "private" });
  const folder = repositoryWith({
    ...FILES,
    ".gitignore": "*.log\n",
    ".env": "KEY=1",
    "test.pem": "x",
    "lib/c.py": "c",
  });
  for (const path of ["new.py", "run.log", "credentials.json", "a:b.py", "node_modules/x.js", "large.bin"])
    write(folder, path, "text");
  truncateSync(join(folder, "large.bin"), LIMITS.fileBytes + 1);
  const links = {
    "out.py": join(outside, "key.py"),
    log: "run.log",
    env: ".env",
    git: ".git",
    self: ".",
    loop: "loop",
  };
  for (const [path, target] of Object.entries({ ...links, "same.py": "a.py", shared: "lib" }))
    symlinkSync(target, join(folder, path));
  const { manifest, leftOut, name, history } = await readRepository(folder);
  expect(Object.keys(manifest).sort()).toEqual(
    [...Object.keys(FILES), ".gitignore", "test.pem", "lib/c.py", "new.py", "same.py", "shared/c.py"].sort(),
  );
  expect(leftOut.sort()).toEqual([".env", "a:b.py", "credentials.json", "large.bin"]);
  expect([name, history]).toEqual([basename(folder), ["Start"]]);
});

test("only a changed file is read again, even one that keeps its size and time", async () => {
  const folder = repositoryWith(FILES);
  utimesSync(join(folder, "a.py"), 1000, 1000);
  const filesRead = async () => {
    vi.mocked(readFileSync).mockClear();
    await readRepository(folder);
    return vi
      .mocked(readFileSync)
      .mock.calls.flatMap(([path]) => (basename(`${path}`) in FILES ? basename(`${path}`) : []));
  };
  await expect.poll(filesRead).toEqual([]);
  write(folder, "a.py", REVISED);
  utimesSync(join(folder, "a.py"), 1000, 1000);
  expect(await filesRead()).toEqual(["a.py"]);
  const { manifest, snapshot } = await readRepository(folder);
  expect(manifest["a.py"]).toBe(hashOf(REVISED));
  write(folder, "a.py", TEXT);
  await expect(snapshot.read("a.py")).rejects.toThrow("a.py changed while");
});

test("a repository that Planmesh did not build keeps no trace but the commit", async () => {
  const folder = repositoryWith(FILES);
  await new Journal(folder).remember({ run: "r", asked: "", flags: [], planOnly: false, base: {}, closed: false });
  await (await begin(folder, { "a.py": REVISED }))();
  expect(readdirSync(folder).sort()).toEqual([".git", ...Object.keys(FILES)].sort());
  expect(git(folder, "for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
  expect(new Journal(folder).last()).toMatchObject({ run: "r", closed: true });
});

test("a new project is committed to the repository around it, unless that ignores it", async () => {
  const top = repositoryWith({ ...FILES, ".gitignore": "ignored/\n" });
  const result = new Map([["a.py", Buffer.from(TEXT)]]);
  const into = (path) => deliver({ folder: join(top, path), base: {}, result, message: path, branch: "planmesh/r" });
  expect((await into("apps/new")).notes).toEqual([expect.stringContaining(`the repository at ${top}`)]);
  await into("ignored/new");
  expect([subjects(top), status(top)]).toEqual([["apps/new", "Start"], ""]);
  expect([readdirSync(join(top, "apps/new")), subjects(join(top, "ignored/new"))]).toEqual([["a.py"], ["ignored/new"]]);
});

test("two projects of one repository can be delivered at once", async () => {
  const top = repositoryWith({ "one/a.py": TEXT, "two/a.py": TEXT });
  const runs = await Promise.all(["one", "two"].map((name) => begin(join(top, name), { "a.py": REVISED }, name)));
  await Promise.all(runs.map((finish) => finish()));
  expect([subjects(top), status(top)]).toEqual([["Change", "Change", "Start"], ""]);
  expect([read(top, "one/a.py"), read(top, "two/a.py")]).toEqual([REVISED, REVISED]);
});

test("edits and commits made meanwhile are no obstacle, and stay out of the commit", async () => {
  const folder = cloneOf(repositoryWith(FILES), "-c", "core.autocrlf=true");
  write(folder, "a.py", `${read(folder, "a.py")}mine\r\n`);
  const finish = await begin(folder, { "a.py": `${REVISED}mine\n` });
  write(folder, "README.md", "Committed\r\n");
  git(folder, "commit", "-m", "Mine", "README.md");
  write(folder, "b.py", "edited");
  expect(await finish()).toMatchObject({ obstacles: [], notes: [expect.stringContaining("README.md, b.py")] });
  expect([subjects(folder), status(folder)]).toEqual([["Change", "Mine", "Start"], " M a.py\n M b.py"]);
  expect(git(folder, "show", "--numstat", "--format=")).toBe("1\t1\ta.py");
  expect(read(folder, "a.py")).toBe(`${REVISED}mine\n`.replaceAll("\n", "\r\n"));
});

test.each(["a.py", "b.py", "pyproject.toml"])(
  "a commit to %s undermines the result, which then merges",
  async (path) => {
    const folder = repositoryWith(FILES);
    const finish = await begin(folder, { "a.py": REVISED });
    write(folder, path, `${read(folder, path)}mine\n`);
    commitAll(folder);
    const { branch, obstacles } = await finish({ related: async () => ["b.py"] });
    expect(obstacles).toEqual([`${path} has changed since the run began`]);
    git(folder, "merge", branch, "-m", "Merge");
    expect([read(folder, "a.py"), read(folder, path)]).toEqual([
      expect.stringMatching(/^ONE/),
      expect.stringMatching(/mine/),
    ]);
  },
);

test("an edit that git is told to overlook is not committed either", async () => {
  const folder = repositoryWith(FILES);
  git(folder, "update-index", "--skip-worktree", "a.py");
  write(folder, "a.py", `${TEXT}mine\n`);
  await (await begin(folder, { "a.py": `${REVISED}mine\n` }))();
  expect([git(folder, "show", "HEAD:a.py"), read(folder, "a.py")]).toEqual([REVISED.trimEnd(), `${REVISED}mine\n`]);
  expect(git(folder, "ls-files", "-v", "a.py")).toBe("S a.py");
});

test("a file and a folder can take each other's place, and back", async () => {
  const folder = repositoryWith({ tool: "a file", "docs/a.md": "in a folder" });
  await (await begin(folder, { tool: undefined, "tool/main": "moved", "docs/a.md": undefined, docs: "flat" }))();
  expect([git(folder, "ls-files"), status(folder)]).toEqual(["docs\ntool/main", ""]);
  await revert(folder);
  expect([git(folder, "ls-files"), status(folder)]).toEqual(["docs/a.md\ntool", ""]);
});

test("a named branch gets one commit for each change, and loses none", async () => {
  const folder = repositoryWith(FILES);
  write(folder, "a.py", `${TEXT}mine\n`);
  const first = await begin(folder, { "a.py": `${REVISED}mine\n` }, "first");
  const { commit } = await first({ onto: "work" });
  expect(await first({ onto: "work" })).toMatchObject({ commit, onto: "work" });
  await (await begin(folder, { "b.py": REVISED }, "second"))({ onto: "work" });
  const clash = await (await begin(folder, { "b.py": TEXT.replace("one", "1") }, "third"))({ onto: "work" });
  expect(clash).toMatchObject({
    branch: "planmesh/third",
    obstacles: [expect.stringContaining("b.py differs on work")],
  });
  expect(subjects(folder, "work")).toEqual(["Change", "Change", "Start"]);
  expect(git(folder, "show", "work:a.py")).toBe(REVISED.trimEnd());
  expect(await revert(folder, "second")).toMatchObject({ branch: "work" });
  expect(git(folder, "diff", "--name-only", "main", "work")).toBe("a.py");
  expect([subjects(folder), status(folder), read(folder, "a.py")]).toEqual([["Start"], " M a.py", `${TEXT}mine\n`]);

  git(folder, "worktree", "add", "--quiet", join(temporaryFolder(), "other"), "work");
  const { obstacles } = await (await begin(folder, { "c.py": "new" }, "fourth"))({ onto: "work" });
  expect(obstacles).toEqual([expect.stringContaining("work is checked out in")]);
  for (const name of ["a..b", "-x", "@{-1}", "HEAD", "work/more", "planmesh"])
    await expect(checkBranchName(folder, name)).rejects.toThrow("Choose another");
});

test("a waiting branch that a person has added to is not overwritten", async () => {
  const folder = repositoryWith(FILES);
  const finish = await begin(folder, { "a.py": REVISED });
  await finish({ branchOnly: true });
  git(folder, "switch", "--quiet", "planmesh/r");
  git(folder, "commit", "--allow-empty", "-m", "Mine");
  git(folder, "switch", "--quiet", "main");
  expect(await finish({ branchOnly: true })).toMatchObject({ branch: "planmesh/r-2" });
  expect(subjects(folder, "planmesh/r")[0]).toBe("Mine");
});

test("a run's commit can be shown and reverted, once, and not over later work", async () => {
  const folder = repositoryWith(FILES);
  await expect(diffOf(folder)).rejects.toThrow("No run has left a commit");
  await (await begin(folder, { "a.py": REVISED, "README.md": undefined, "new.py": "new\n" }, "first"))();
  await (await begin(folder, { "b.py": REVISED }, "second"))();
  expect(await diffOf(folder)).toMatchObject({ run: "second", patch: expect.stringMatching(/b.py[\s\S]*-one\n\+ONE/) });
  write(folder, "b.py", TEXT.replace("one", "uno"));
  await expect(revert(folder)).rejects.toThrow("b.py has uncommitted edits");
  write(folder, "a.py", `${REVISED}later\n`);
  commitAll(folder);
  await expect(revert(folder)).rejects.toThrow("later commits changed the same lines of b.py");
  await revert(folder, "first");
  expect([read(folder, "a.py"), read(folder, "README.md")]).toEqual([`${TEXT}later\n`, "Read me\n"]);
  expect([subjects(folder)[0], status(folder), existsSync(join(folder, "new.py"))]).toEqual([
    'Revert "Change"',
    "",
    false,
  ]);
  await expect(revert(folder, "first")).rejects.toThrow("undone already");
  await expect(revert(folder, "../other")).rejects.toThrow("made no commit");
});

test.each([
  ["a repository", repositoryWith],
  ["a plain folder", temporaryFolder],
])("in %s, samples that are ignored or look secret are not given", async (_where, make) => {
  const files = { ".gitignore": "private/\n*.db\n", "data/a.csv": "1", "data/users.db": "x", "private/b.csv": "2" };
  const folder = make(files);
  write(folder, "data/credentials.json", "{}");
  const given = (path: string) => readGiven(join(folder, path), folder);
  expect(await given("data")).toEqual({ files: new Map([["a.csv", Buffer.from("1")]]), leftOut: ["credentials.json"] });
  await expect(given("private")).rejects.toThrow("is ignored by git or looks secret");
  await expect(given("data/credentials.json")).rejects.toThrow("looks as if it holds secrets");
  expect((await given("private/b.csv")).files.size).toBe(1);
});

test("commands take turns, also while the folder becomes a repository, and leave nothing", async () => {
  const folder = join(temporaryFolder(), "new");
  const log: string[] = [];
  let second: Promise<unknown>;
  let start: () => void;
  const told = new Promise<void>((resolve) => {
    const tell = (line: string) => resolve(void log.push(line));
    second = new Promise<void>((go) => {
      start = go;
    }).then(() => withTurn(folder, { command: "change", tell }, async () => log.push("second")));
  });
  await withTurn(folder, { command: "build" }, async () => {
    git(folder, "init", "--quiet");
    start();
    await told;
    await withTurn(folder, { command: "build" }, async () => log.push("first"));
  });
  await second;
  expect(log).toEqual([
    expect.stringContaining(`Waiting for "planmesh build" (process ${process.pid})`),
    "first",
    "second",
  ]);
  expect(readdirSync(folder)).toEqual([".git"]);
});

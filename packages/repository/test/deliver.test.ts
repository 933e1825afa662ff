import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { git, read, removeTemporaryFolders, temporaryFolder, write } from "../../../test/support/cli.ts";
import { deliver, Journal, manifestOf, readFiles } from "../src/index.ts";

afterAll(removeTemporaryFolders);

const TEXT = "one\ntwo\nthree\nfour\nfive\n";
const FILES = { "planmesh.yaml": "plan", "planmesh.lock": "lock", "src/a.py": TEXT };

function repository(prefix = "") {
  const top = temporaryFolder(
    Object.fromEntries(Object.entries(FILES).map(([path, text]) => [join(prefix, path), text])),
  );
  git(top, "init", "--initial-branch=main");
  git(top, "add", ".");
  git(top, "commit", "-m", "Start");
  return join(top, prefix);
}

/** A run that finds the folder as it is now, and whose result differs by `changes`. */
async function run(folder: string, changes: Record<string, string | undefined>) {
  const found = await readFiles(folder, Object.keys(FILES));
  const result = new Map(found);
  for (const [path, text] of Object.entries(changes))
    text === undefined ? result.delete(path) : result.set(path, Buffer.from(text));
  const base = manifestOf(found);
  const readFound = async (hash) => found.get(Object.keys(base).find((path) => base[path] === hash));
  return () => deliver({ folder, base, readFound, result, message: "Change", branch: "planmesh/r" });
}

test.each([
  ["undoes it", TEXT.replace("one", "ONE")],
  ["rewrites it", `${TEXT}theirs\n`],
  ["removes its file", undefined],
])("an uncommitted edit is safe from a result that %s", async (_what, text) => {
  const folder = repository();
  write(folder, "src/a.py", `${TEXT}mine\n`);
  expect(await (await run(folder, { "src/a.py": text }))()).toMatchObject({ branch: "planmesh/r" });
  expect(read(folder, "src/a.py")).toBe(`${TEXT}mine\n`);
  expect(git(folder, "log", "--format=%s")).toBe("Start");
});

test("merging the branch keeps what a person committed during the run", async () => {
  const folder = repository();
  const finish = await run(folder, { "src/a.py": TEXT.replace("one", "ONE") });
  write(folder, "src/a.py", `${TEXT}mine\n`);
  git(folder, "commit", "-am", "Mine");
  git(folder, "merge", (await finish()).branch, "-m", "Merge");
  expect(read(folder, "src/a.py")).toBe(`${TEXT.replace("one", "ONE")}mine\n`);
});

test("a result from a version that the repository never held conflicts, rather than undo what is there", async () => {
  const folder = repository();
  const finish = await run(folder, { "planmesh.lock": "ours", "src/a.py": TEXT.replace("one", "ONE") });
  write(folder, "planmesh.lock", "another run's");
  write(folder, "src/a.py", `${TEXT}another run's\n`);
  git(folder, "commit", "--amend", "-am", "Another run");
  expect(await finish()).toMatchObject({ branch: "planmesh/r", unrelated: true });
  expect(git(folder, "show", "planmesh/r:planmesh.yaml")).toBe("plan");
  const journal = new Journal(folder);
  await journal.remember({ run: "r", asked: "", base: {}, branch: "planmesh/r", closed: false });
  expect(await journal.waitingBranch()).toEqual({ branch: "planmesh/r", unrelated: true });
  expect(() => git(folder, "merge", "--allow-unrelated-histories", "planmesh/r")).toThrow();
  expect(read(folder, "src/a.py")).toMatch(/ONE[\s\S]*another run's/);
});

test("while another process holds the index nothing is written, and the delivery can be made afterwards", async () => {
  const folder = repository();
  const finish = await run(folder, { "src/a.py": "new" });
  write(folder, ".git/index.lock", "");
  await expect(finish()).rejects.toThrow("index.lock");
  rmSync(join(folder, ".git/index.lock"));
  expect([git(folder, "log", "--format=%s"), read(folder, "src/a.py")]).toEqual(["Start", TEXT]);
  await finish();
  expect([git(folder, "log", "--format=%s"), git(folder, "status", "--porcelain")]).toEqual(["Change\nStart", ""]);
});

test("text that is only staged is safe too", async () => {
  const folder = repository();
  write(folder, "src/a.py", "staged");
  git(folder, "add", ".");
  write(folder, "src/a.py", TEXT);
  expect(await (await run(folder, { "src/a.py": "new" }))()).toMatchObject({ branch: "planmesh/r" });
  expect(git(folder, "show", ":src/a.py")).toBe("staged");
});

test("a delivery that was cut short can be made again, and still commits none of a person's edits", async () => {
  const folder = repository();
  write(folder, "src/a.py", `${TEXT}mine\n`);
  const revised = `${TEXT.replace("one", "ONE")}mine\n`;
  const again = await run(folder, { "src/a.py": revised, "src/b.py": "new" });
  write(folder, "src/a.py", revised);
  await again();
  await again();
  expect(git(folder, "log", "--format=%s")).toBe("Change\nStart");
  expect(git(folder, "show", "HEAD:src/a.py")).toBe(TEXT.replace("one", "ONE").trimEnd());
  expect(git(folder, "status", "--porcelain")).toBe(" M src/a.py");
});

test("nothing is written through a link", async () => {
  const [folder, outside] = [repository(), temporaryFolder()];
  symlinkSync(outside, join(folder, "tests"));
  expect((await (await run(folder, { "tests/b.py": "new" }))()).obstacles).toEqual([expect.stringContaining("a link")]);
  expect(readdirSync(outside)).toEqual([]);
});

test("a project inside a larger repository is committed there, with odd names and modes kept", async () => {
  const folder = repository("apps/é x");
  chmodSync(join(folder, "src/a.py"), 0o755);
  git(folder, "commit", "-am", "Mode");
  await (await run(folder, { "src/a.py": "new", 'src/"*".py': "odd" }))();
  expect(existsSync(join(folder, ".git"))).toBe(false);
  expect(git(folder, "status", "--porcelain")).toBe("");
  expect(git(folder, "ls-tree", "HEAD", "src/a.py")).toMatch(/^100755/);
});

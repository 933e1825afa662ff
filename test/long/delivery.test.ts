import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { finishDelivery, Journal } from "@planmesh/repository";
import { build as bundle } from "esbuild";
import { beforeAll, describe, expect, test } from "vitest";
import { commitAll, repositoryWith, status, subjects } from "../../packages/repository/test/support.ts";
import { git, read, temporaryFolder, write } from "../support/cli.ts";
import { build, openRun, SCENARIOS } from "./delivery/scenarios.ts";

const FAULT = join(import.meta.dirname, "delivery/fault.cjs");
let program: string;

beforeAll(async () => {
  program = join(temporaryFolder(), "build.cjs");
  await bundle({
    stdin: {
      contents: `require("./scenarios.ts").build(process.argv[2], process.argv[3])`,
      resolveDir: join(import.meta.dirname, "delivery"),
    },
    outfile: program,
    bundle: true,
    platform: "node",
    loader: { ".sh": "text", ".txt": "text", ".md": "text" },
    define: { "import.meta.dirname": "__dirname" },
    logLevel: "error",
  });
});

function execute(words: string[], environment: object) {
  return new Promise<{ signal?: string; code?: number; stderr: string }>((done) =>
    execFile(words[0], words.slice(1), { env: { ...process.env, ...environment } }, (error, _stdout, stderr) =>
      done({ signal: error?.signal, code: error?.code as number, stderr }),
    ),
  );
}

function copyOf(template: string) {
  const folder = temporaryFolder();
  cpSync(template, folder, { recursive: true });
  return folder;
}

async function killed(template: string, name: string, step: number | string) {
  const folder = copyOf(template);
  const ended = await execute([process.execPath, "--require", FAULT, program, folder, name], { FAULT_AT: `${step}` });
  expect(ended.signal, ended.stderr).toBe("SIGKILL");
  return folder;
}

/** The delivery runs on a small disk of its own. What it leaves is then moved to one with room. */
async function starved(template: string, name: string, step: number) {
  const [disk, folder] = [temporaryFolder(), temporaryFolder()];
  const script =
    'cp -a "$1" "$2/p"; "$4" --require "$5" "$6" "$2/p" "$7"; status=$?; cp -a "$2/p/." "$3"; exit $status';
  const words = [template, disk, folder, process.execPath, FAULT, program, name];
  const sandbox = ["bwrap", "--dev-bind", "/", "/", "--size", "2000000", "--tmpfs", disk];
  const environment = { FAULT_AT: `${step}`, FAULT_FILL: join(disk, "filler") };
  const { code, stderr } = await execute([...sandbox, "sh", "-c", script, "sh", ...words], environment);
  if (code) expect(stderr).toMatch(/is full. Nothing is lost/);
  return { folder, failed: Boolean(code) };
}

async function templateOf(name: string) {
  const { before } = SCENARIOS[name];
  const folder = before["planmesh.lock"] ? repositoryWith(before) : temporaryFolder(before);
  await openRun(folder, name);
  return folder;
}

function treeOf(folder: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name).slice(folder.length + 1));
  const own = /^\.git\/|^\.planmesh\/(\.gitignore|last-run\.json)$/;
  return {
    files: Object.fromEntries(paths.filter((path) => !own.test(path)).map((path) => [path, read(folder, path)])),
    strays: paths.filter((path) => /^\.git\/.*(\.lock$|\.next$|scratch|pending|\/turn\/|refs\/planmesh)/.test(path)),
  };
}

function expectWhole(folder: string, name: string, step = "") {
  const { after } = SCENARIOS[name];
  expect(treeOf(folder), step).toEqual({ files: after, strays: [] });
  expect(git(folder, "status", "--porcelain", "--branch"), step).toBe("## main");
  expect(subjects(folder, "--all"), step).toEqual(["Result", name === "a change" ? "Start" : "Add the plan"]);
  expect(new Journal(folder).last().closed, step).toBe(true);
}

/** Once a file is touched, a command that only looks must be enough, with no result to fetch. */
async function recover(folder: string, name: string, step: string) {
  const { before, after } = SCENARIOS[name];
  const now = (path: string) => (existsSync(join(folder, path)) ? read(folder, path) : undefined);
  const paths = Object.keys({ ...before, ...after });
  if (now("planmesh.lock") === after["planmesh.lock"])
    expect(paths.map(now), step).toEqual(paths.map((it) => after[it]));
  const isTouched = paths.some((path) => now(path) !== before[path]);
  if (isTouched) await finishDelivery(folder);
  if (isTouched) expect([git(folder, "log", "-1", "--format=%s"), status(folder)], step).toEqual(["Result", ""]);
  expect(await build(folder, name), step).toEqual(isTouched ? undefined : expect.toSatisfy((it) => !it?.branch));
  expectWhole(folder, name, step);
}

describe.each(Object.keys(SCENARIOS))("%s", (name) => {
  let template: string;
  let steps: string[];

  beforeAll(async () => {
    template = await templateOf(name);
    const [folder, log] = [copyOf(template), join(temporaryFolder(), "steps")];
    await execute([process.execPath, "--require", FAULT, program, folder, name], { FAULT_LOG: log });
    expectWhole(folder, name);
    steps = readFileSync(log, "utf8").trim().split("\n");
    expect(steps.length).toBeGreaterThan(25);
  });

  test.concurrent("is finished by the next command, at whichever step it was killed", async () => {
    for (const [at, step] of steps.entries()) await recover(await killed(template, name, at + 1), name, step);
  });

  test.concurrent("is finished by the next command, at whichever step the disk filled", async () => {
    let failures = 0;
    for (const [at, step] of steps.entries()) {
      if (step.startsWith("rm")) continue;
      const { folder, failed } = await starved(template, name, at + 1);
      failures += Number(failed);
      await recover(folder, name, step);
    }
    expect(failures).toBeGreaterThan(15);
  });
});

describe("after a change was killed", () => {
  const NAME = "a change";
  const { before, after } = SCENARIOS[NAME];
  const killedAt = async (step: string) => killed(await templateOf(NAME), NAME, step);
  const HALF_WAY = "rename .*/planmesh.yaml";

  test("together with a git that was moving the branch, that git's locks go", async () => {
    const folder = await killedAt("update-ref -m");
    const commit = git(folder, "for-each-ref", "--format=%(objectname)", "refs/planmesh");
    const moving = spawn("git", ["update-ref", "--stdin"], { cwd: folder });
    moving.stdin.write(`start\nupdate refs/heads/main ${commit}\nprepare\n`);
    for await (const said of moving.stdout.iterator({ destroyOnReturn: false }))
      if (said.includes("prepare: ok")) break;
    moving.kill("SIGKILL");
    await once(moving, "exit");
    expect(treeOf(folder).strays).toContain(".git/refs/heads/main.lock");
    await finishDelivery(folder);
    expectWhole(folder, NAME);
  });

  test("the lock of another git is left alone", async () => {
    const folder = await killedAt(HALF_WAY);
    write(folder, ".git/index.lock", "");
    await expect(finishDelivery(folder)).rejects.toThrow("Another git process holds");
    rmSync(join(folder, ".git/index.lock"));
    await finishDelivery(folder);
    expectWhole(folder, NAME);
  });

  test("git reset, clean and gc lose nothing", async () => {
    const folder = await killedAt(HALF_WAY);
    for (const words of ["reset --hard", "clean -fd", "gc --prune=now"]) git(folder, ...words.split(" "));
    await finishDelivery(folder);
    expectWhole(folder, NAME);
  });

  test("it follows a commit of other files", async () => {
    const folder = await killedAt(HALF_WAY);
    write(folder, "notes.txt", "Mine");
    git(folder, "add", "notes.txt");
    git(folder, "commit", "-m", "Mine");
    await finishDelivery(folder);
    expect([subjects(folder), status(folder)]).toEqual([["Result", "Mine", "Start"], ""]);
    expect(treeOf(folder).files).toEqual({ ...after, "notes.txt": "Mine" });
  });

  test("a commit of the half that was written gets the other half", async () => {
    const folder = await killedAt(HALF_WAY);
    commitAll(folder);
    await finishDelivery(folder);
    expect([subjects(folder), status(folder), treeOf(folder).files]).toEqual([["Result", "Mine", "Start"], "", after]);
  });

  test.each([
    ["planmesh.yaml has been edited since", { "planmesh.yaml": "Mine" }, []],
    ["another branch is checked out", {}, ["switch", "-c", "other"]],
  ])("the files are put back, and the result waits, if %s", async (reason, edits, words) => {
    const folder = await killedAt(words.length > 0 ? "update-ref -m" : HALF_WAY);
    for (const [path, text] of Object.entries(edits)) write(folder, path, text);
    if (words.length > 0) git(folder, ...words);
    const told: string[] = [];
    await finishDelivery(folder, (line) => told.push(line));
    expect(told).toEqual([expect.stringMatching(`${reason}.*git merge planmesh/r`)]);
    expect(treeOf(folder)).toEqual({ files: { ...before, ...edits }, strays: [] });
    expect(git(folder, "diff", "--cached", "--name-only")).toBe("");
    expect(git(folder, "show", "planmesh/r:src/f.py")).toContain("x + 5");
    expect(await new Journal(folder).waitingBranch()).toMatchObject({ branch: "planmesh/r" });
  });
});

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import {
  backlogReplies,
  inMoney,
  listOf,
  newModule,
  RAISE,
  shop,
  subjects,
  tip,
  type Wish,
  wishOf,
} from "../support/backlogs.ts";
import { git, planmesh, read, removeTemporaryFolders, startPlanmesh, temporaryFolder, write } from "../support/cli.ts";
import { type Call, file, type ScriptedReply, startScriptedModel } from "../support/scripted-model.ts";
import { builtProject, signal, workbench } from "../support/workbench.ts";

afterAll(removeTemporaryFolders);

type Script = (call: Call, wish: Wish) => ScriptedReply | undefined | Promise<ScriptedReply | undefined>;

async function backlog(wishes: Wish[], script: Script = () => undefined, files = {}) {
  const [folder, list] = [shop(files), join(temporaryFolder({ "list.md": listOf(wishes) }), "list.md")];
  const right = backlogReplies(wishes);
  const model = await startScriptedModel(async (call) => (await script(call, wishOf(wishes, call))) ?? right(call));
  onTestFinished(() => model.close());
  const invocation = { cwd: folder, environment: model.environment };
  async function run(status: number, ...words: string[]) {
    const before = model.calls.length;
    const result = await planmesh(words, invocation);
    expect(result.status, result.text).toBe(status);
    return { ...result, calls: model.calls.slice(before) };
  }
  const each = (status: number, ...flags: string[]) => run(status, "change", "--each", list, ...flags);
  return { folder, list, model, invocation, run, each };
}

function expectEveryCommitToPass(folder: string, branch = "HEAD") {
  const clone = temporaryFolder();
  git(folder, "clone", "--quiet", ".", clone);
  for (const commit of git(folder, "rev-list", branch).split("\n")) {
    git(clone, "checkout", "--quiet", commit);
    execFileSync(process.execPath, ["--test"], { cwd: clone });
  }
}

const tasksOf = (calls: Call[]) => calls.map(({ task }) => task).sort();

test("changes to one file take turns and all land, each paid for once, and the list again costs nothing", async () => {
  const { folder, each, run } = await backlog([inMoney(1), newModule(2), inMoney(3)], undefined, {
    "planmesh.yaml": "version: 1\nname: shop\n",
  });
  const { calls, stdout } = await each(0, "--yes");
  expect(stdout).toContain("3 of 3 changes committed");
  expect(calls).toHaveLength(12);
  for (const { task, prompt } of calls) if (task === "change") expect(prompt).toMatch(/\n\nAdd plus\d\(\)\.$/);
  expect(subjects(folder).sort()).toEqual(["Add plus1()", "Add plus2()", "Add plus3()"]);
  expect(read(folder, "src/money.js")).toMatch(/plus1.*\n.*plus3/);
  expect(read(folder, "planmesh.yaml").match(/Add plus\d/g)).toHaveLength(3);
  expect(git(folder, "status", "--porcelain", "--ignored")).toBe("");
  expectEveryCommitToPass(folder);
  expect((await each(0, "--yes")).calls).toEqual([]);
  expect((await run(0, "status")).stdout).toContain("3 landed");
});

test.each([
  ["repaired", true, 0, ["Raise the rate to 20", "Add a tip of 11"]],
  ["reported", false, 1, ["Raise the rate to 20"]],
])("of two that pass alone and fail together, the later is %s", async (_how, repaired, status, landed) => {
  const { folder, list, invocation } = await backlog([RAISE, tip(repaired)], async ({ task }, wish) => {
    if (task === "review" && wish !== RAISE) await started.printed(/rate to 20\.: landed/);
    return undefined;
  });
  const started = startPlanmesh(["change", "--each", list, "--yes"], invocation);
  const ended = await started.ended;
  expect(ended.status, ended.text).toBe(status);
  expect(ended.stderr).toContain("sent back: It fails together");
  expect(subjects(folder)).toEqual(landed);
  if (!repaired) expect(ended.stdout).toMatch(/Add a tip of 11\. +failed[\s\S]*FAILED test\/tip.test.js/);
  expectEveryCommitToPass(folder);
});

test("of two whose page loads cleanly with either but not with both, the later is repaired", async () => {
  const server = `import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
const wide = readdirSync("src").filter((name) => readFileSync("src/" + name).includes("// wide"));
const page = wide.length > 1 ? '<img src="/gone.png">' : "<h1>Shop</h1>";
createServer(({ url }, response) => (url === "/" ? response.end("<!doctype html>" + page) : response.writeHead(404).end())).listen(process.env.PORT, "127.0.0.1");`;
  const [bothProven, reviewed] = [signal(), new Set()];
  const script: Script = async ({ task, prompt }, wish) => {
    if (task === "review" && reviewed.add(wish).size === 2) bothProven.give();
    if (task === "review") await bothProven.given;
    const isFirst = task === "code" && !prompt.includes("/gone.png got 404");
    return isFirst ? wish.code(prompt, 1).replace("export", "// wide\nexport") : undefined;
  };
  const settings = "version: 1\nname: shop\nentry: node server.js\npage: /\n";
  const { folder, each } = await backlog([1, 2].map(newModule), script, {
    "planmesh.yaml": settings,
    "server.js": server,
  });
  expect((await each(0, "--yes")).stderr).toContain("sent back: It fails together");
  expect(subjects(folder)).toHaveLength(2);
  expect(git(folder, "grep", "--count", "// wide", "src").split("\n")).toHaveLength(1);
});

test("an item that asks or fails holds up no other, one that needs it waits, and only what is left is done later", async () => {
  const wishes = [1, 2, 3, 4].map(newModule);
  const { folder, each, run } = await backlog(wishes, ({ task, prompt }, wish) => {
    if (task !== "change") return undefined;
    if (wish === wishes[0] && !prompt.includes("→ Whole"))
      return JSON.stringify({ questions: [{ question: "Which numbers?", suggestion: "Any" }] });
    if (wish === wishes[1]) return "No.";
    return wish === wishes[2] && prompt.includes("Earlier requests") ? '{"needs": [1]}' : undefined;
  });
  expect((await each(1)).stdout).toMatch(
    /waiting for an answer +Which numbers\?\n.*failed.*\n.*waiting +for "Add plus1.*\n.*waiting for approval/,
  );
  expect(tasksOf((await run(1, "approve")).calls)).toEqual(["code", "review", "tests"]);
  expect(subjects(folder)).toEqual(["Add plus4()"]);
  const { calls } = await run(1, "answer", "Whole", "--yes");
  expect(subjects(folder)).toEqual(["Add plus4()", "Add plus1()", "Add plus3()"]);
  expect(calls).toHaveLength(8);
  expect(new Set((await each(1, "--yes")).calls.map((call) => wishOf(wishes, call)))).toEqual(new Set([wishes[1]]));
});

test("one budget holds for the whole list, and a larger one finishes it on its branch", async () => {
  const { folder, each, run, model } = await backlog([inMoney(1), inMoney(2), newModule(3)]);
  await each(4, "--yes", "--branch", "work", "--max-tokens", "6000");
  expect(model.tokens()).toBeLessThanOrEqual(6_000);
  expect(model.calls.length).toBeGreaterThan(0);
  await run(0, "resume", "--max-tokens", "900000");
  expect([model.calls.length, subjects(folder, "work").length, subjects(folder)]).toEqual([12, 3, []]);
  expect(git(folder, "status", "--porcelain")).toBe("");
  expectEveryCommitToPass(folder, "work");
});

test("a dry run's plans are not paid for again, and an item whose commit was dropped is made again", async () => {
  const wishes = [newModule(1), newModule(2)];
  const { folder, each, run } = await backlog(wishes);
  const planned = await each(0, "--dry-run", "--yes", "--json");
  const { items } = JSON.parse(planned.stdout);
  expect([tasksOf(planned.calls), subjects(folder)]).toEqual([["change", "change"], []]);
  expect(tasksOf((await run(3, "approve", "--run", items[1].run)).calls)).toEqual(["code", "review", "tests"]);
  await run(3, "resume");
  git(folder, "reset", "--quiet", "--hard", "HEAD^");
  expect((await each(0, "--yes")).calls).toHaveLength(7);
  expect(subjects(folder).sort()).toEqual(["Add plus1()", "Add plus2()"]);
});

test("after a kill the same command lands the rest, none twice, and keeps what a person has committed", async () => {
  let isKilled = false;
  const wishes = [inMoney(1), inMoney(2), newModule(3)];
  const { folder, list, invocation, each } = await backlog(wishes, async ({ task }, wish) => {
    if (task === "review" && wish === wishes[1] && !isKilled) {
      isKilled = true;
      started.child.kill("SIGKILL");
      await started.ended;
    }
    return undefined;
  });
  const started = startPlanmesh(["change", "--each", list, "--yes"], invocation);
  await started.ended;
  await planmesh(["status"], invocation);
  write(folder, "NOTES.md", "Mine\n");
  git(folder, "add", "NOTES.md");
  git(folder, "commit", "--quiet", "--message=Note it");
  await each(0, "--yes");
  expect(subjects(folder).sort()).toEqual(["Add plus1()", "Add plus2()", "Add plus3()", "Note it"]);
  expectEveryCommitToPass(folder);
});

test("in a built project the items land one after another, and it stays up to date", async () => {
  const script = ({ task, prompt }: Call) => {
    const path = /Write ([AB]\.md)/.exec(
      task === "change" ? prompt.slice(-20) : prompt.slice(prompt.lastIndexOf("Intent:")),
    )?.[1];
    if (task === "change")
      return JSON.stringify({ summary: `Write ${path}`, steps: [{ intent: `Write ${path}`, files: [path] }] });
    return task === "code" ? file(path as string, "Words") : undefined;
  };
  const { run, folder } = await workbench({ size: 2, from: { copy: await builtProject({ size: 2 }) }, script });
  const list = temporaryFolder({ "1.txt": "Write A.md", "2.txt": "Write B.md" });
  expect((await run("change", "--each", list, "--yes")).calls).toHaveLength(6);
  expect(subjects(folder).slice(-2)).toEqual(["Write A.md", "Write B.md"]);
  expect((await run("build")).stdout).toContain("up to date");
});

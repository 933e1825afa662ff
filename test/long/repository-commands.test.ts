import { RunEvent } from "@planmesh/contracts";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { edit, git, read, removeTemporaryFolders } from "../support/cli.ts";
import { file } from "../support/scripted-model.ts";
import { CAP, FILES, PLAN, smallRepository } from "../support/small-repository.ts";

afterAll(removeTemporaryFolders);

test("a vague change gets questions and waits for approval, and then goes to the branch that was named", async () => {
  const questions = [{ question: "Cap it at what?", suggestion: "100" }];
  const { run, expectStatus, folder, state } = await smallRepository(({ task, round }) =>
    task === "change" && round === 1 ? JSON.stringify({ questions }) : undefined,
  );
  const head = git(folder, "rev-parse", "HEAD");
  expect((await expectStatus(3, "change", "Cap fees", "--branch", "capped")).stdout).toContain("Cap it at what?");
  expect((await expectStatus(3, "answer", "50", "-C", "src")).stdout).toContain("planmesh approve");
  const events = (await run("approve", "--json")).stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  for (const event of events) RunEvent.parse(event);
  const commit = git(folder, "rev-parse", "capped");
  expect(events.at(-1)).toMatchObject({ type: "planmesh.run.succeeded", branch: "capped", commit });
  expect([git(folder, "rev-parse", "HEAD"), git(folder, "rev-parse", "capped^"), state()[1]]).toEqual([head, head, ""]);

  expect(JSON.parse((await run("status", "--json")).stdout).status).toBe("succeeded");
  expect((await run("report")).stdout).toContain("a fee is at most 50");
  expect((await run("show", "step-1")).stdout).toContain("Math.min");
  await run("undo");
  expect(git(folder, "diff", "HEAD", "capped")).toBe("");
});

test("a dry run approves nothing, whatever follows it, and what is unmet heads the summary", async () => {
  const plan = JSON.stringify({ ...PLAN, unmet: ["Telling the customers"], assumptions: ["The cap is per fee"] });
  const { run, expectStatus, folder, state } = await smallRepository(({ task }) =>
    task === "change" ? plan : undefined,
  );
  const before = state();
  await run("change", CAP, "--dry-run", "--yes");
  const again = await run("change", CAP, "--dry-run", "--yes", "--json");
  expect(JSON.parse(again.stdout)).toMatchObject({ steps: [{ files: ["src/fees.js"] }], estimate: { costUsd: null } });
  await expectStatus(2, "build", "--yes");
  const asked = await expectStatus(3, "change", CAP);
  expect([again.calls, asked.calls, state()]).toEqual([[], [], before]);
  const { stdout } = await expectStatus(5, "approve");
  expect(stdout).toMatch(/^\s*Asked for, and not done\s+Telling the customers[\s\S]*Assumed\s+The cap is per fee/);
  await expectStatus(5, "watch");

  const { run: name } = JSON.parse((await run("status", "--json")).stdout);
  git(folder, "reset", "--hard", "HEAD^");
  await expectStatus(5, "pull", name);
  expect([git(folder, "log", "--format=%s"), state()[1]]).toEqual(["Cap the fee\nWork out fees", ""]);
});

test("a change that fails leaves the branches and the tree as they were", async () => {
  const wrong: Record<string, string> = {
    code: file("src/fees.js", "export const fee = () => 50;"),
    diagnose: JSON.stringify({ blame: "code", diagnosis: "Small fees are wrong." }),
  };
  const { expectStatus, state } = await smallRepository(({ task }) => wrong[task]);
  const before = state();
  expect((await expectStatus(1, "change", CAP, "--yes")).stdout).toMatch(/Not changed[\s\S]*planmesh resume/);
  expect(state()).toEqual(before);
});

test("init keeps the commands, check runs them, and flags come before them", async () => {
  const { run, expectStatus, folder } = await smallRepository();
  const made = await run("init", "--check", "node --check src/fees.js", "-C", "src");
  expect(parse(read(folder, "planmesh.yaml")).commands).toMatchObject({ checks: ["node --check src/fees.js"] });
  expect((await expectStatus(2, "init")).text).toContain("is there already");
  git(folder, "add", ".");
  git(folder, "commit", "--message=Keep the commands");

  const checked = await run("check", "--json");
  expect(JSON.parse(checked.stdout)).toMatchObject({ passed: true, testsPassed: 1 });
  expect([made.calls, checked.calls]).toEqual([[], []]);
  expect((await expectStatus(1, "check", "--check", "echo Untidy; exit 1")).stdout).toContain("Untidy");
  edit(folder, "src/fees.js", "/ 10", "/ 5");
  expect((await expectStatus(1, "check")).stdout).toContain("a fee is a tenth fails");
  git(folder, "checkout", ".");

  const { stdout } = await run("change", CAP, "--yes", "--check", "test -f package.json");
  expect(stdout).toMatch(/nothing new:\s+test -f package.json\n/);
  expect(parse(read(folder, "planmesh.yaml")).changes).toEqual([CAP]);
});

test("check gives a repository's tests their services and variables", async () => {
  const { run } = await smallRepository(undefined, {
    "planmesh.yaml": "version: 1\nname: tariff\nservices: [redis]\nenv: {CURRENCY: EUR}\n",
    "test/needs.test.js": `import { match } from "node:assert";
import test from "node:test";
test("needs", () => match(process.env.CURRENCY + process.env.REDIS_URL, /^EURredis:/));
`,
  });
  expect(JSON.parse((await run("check", "--json")).stdout)).toMatchObject({ passed: true, testsPassed: 2 });
});

test.each([
  [["change", CAP, "--branch", "a..b"], "a..b"],
  [["change", CAP, "--test", " "], "The commands can't be used"],
  [["change", CAP, "--component", "fees"], "planmesh.yaml with components"],
  [["report"], "planmesh change"],
  [["undo"], "No run"],
  [["diff", "nothing"], "nothing"],
])("%j is refused before any model call", async (words, message) => {
  const { expectStatus, folder, state } = await smallRepository();
  const before = state();
  expect(await expectStatus(2, ...words)).toMatchObject({ calls: [], stderr: expect.stringContaining(message) });
  expect([state(), read(folder, "src/fees.js")]).toEqual([before, FILES["src/fees.js"]]);
});

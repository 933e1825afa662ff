import { execFileSync, execSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { git, planmesh, read, removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";

afterAll(removeTemporaryFolders);

test("the default demo builds a calculator that works without Planmesh", async () => {
  const cwd = temporaryFolder();
  const { status, text } = await planmesh(["demo"], { cwd });
  expect(status, text).toBe(0);
  expect(text).toMatch(/are a recording[\s\S]*Run it\n {2}cd calculator\n {2}npm install\n/);

  const folder = join(cwd, "calculator");
  execSync("npm install --prefer-offline", { cwd: folder, stdio: "pipe" });
  const input = "2 ^ 3 ^ 2\n-2 ^ 2\n(1.5 + 2.5) * sqrt(16) / 8\n1 / 0\n7 - 2 - 1\n";
  expect(execSync(parse(read(folder, "planmesh.yaml")).entry, { cwd: folder, input, stdio: "pipe" }).toString()).toBe(
    "512\n-4\n2\n4\n",
  );
  expect((await planmesh(["demo"], { cwd })).stdout).toContain("is up to date");
});

test("a demo answers its questions, builds, and is changed twice", async () => {
  const cwd = temporaryFolder();
  const { status, text } = await planmesh(["demo", "todo-changes", "-C", "."], { cwd });
  expect(status, text).toBe(0);
  expect(text).toMatch(/the planner asks: [\s\S]*answered: /);
  expect(git(cwd, "log", "--format=%s").split("\n")).toHaveLength(3);

  const env = { ...process.env, PYTHONPATH: "src", HOME: cwd, XDG_DATA_HOME: cwd };
  const todo = (...words) => execFileSync("python3", ["-m", "todo.cli", ...words], { cwd, env, encoding: "utf8" });
  todo("add", "Buy milk", "--due", "2030-01-31");
  todo("done", "1");
  expect(todo("list")).not.toContain("Buy milk");
  todo("reopen", "1");
  expect(todo("list")).toMatch(/Buy milk.*2030-01-31|2030-01-31.*Buy milk/);
});

test("a demo changes a repository that Planmesh did not build, once", async () => {
  const cwd = temporaryFolder();
  const { status, text } = await planmesh(["demo", "invoices"], { cwd });
  expect(status, text).toBe(0);
  const folder = join(cwd, "invoices");
  expect(git(folder, "show", "--name-only", "--format=")).toBe("src/split.js\ntest/split.test.js");
  const program =
    'import("./src/index.js").then((it) => console.log(it.splitBill(10000, [..."abc"]).map((it) => it.cents).join()))';
  expect(execFileSync(process.execPath, ["-e", program], { cwd: folder, encoding: "utf8" })).toBe("3334,3333,3333\n");
  expect(await planmesh(["demo", "invoices"], { cwd })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("in it already"),
  });
});

test("a demo builds a web app on Postgres, and changes it", async () => {
  const cwd = temporaryFolder();
  const { status, text } = await planmesh(["demo", "trip", "-C", "."], { cwd });
  expect(status, text).toBe(0);
  expect(git(cwd, "log", "--format=%s").split("\n")).toHaveLength(2);
  const { components, page, services } = parse(read(cwd, "planmesh.yaml"));
  expect([Object.keys(components).length, page, services]).toEqual([7, "/", ["postgres"]]);
  expect(text).toMatch(/test_choosing_categories[\s\S]*as it loaded in a browser/);
});

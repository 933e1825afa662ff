import { readdirSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { git, planmesh, read, removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";
import { CAP, FILES, smallRepository } from "../support/small-repository.ts";

afterAll(removeTemporaryFolders);

test("a change is planned from a subfolder, made without planning it again, shown, and undone", async () => {
  const { run, folder, state } = await smallRepository();
  const before = state();
  const planned = await run("change", CAP, "--dry-run", "--yes", "-C", "src");
  expect(planned.stdout).toMatch(/step-1 {2}No fee is above 50\s+files: src\/fees.js\s+tests: test\/cap.test.js/);
  expect(planned.stdout).toMatch(/About [\d,]+ more tokens/);
  expect([planned.calls, state()]).toEqual([["change"], before]);

  const made = await run("change", CAP, "--yes");
  expect(made.calls).toEqual(["code", "review", "tests"]);
  expect(made.stdout).toMatch(/pass on the new:\s+test\/cap.test.js: a fee is at most 50\s+Old tests .*: 1\n/);
  expect(git(folder, "show", "--name-only", "--format=%s")).toBe("Cap the fee\n\nsrc/fees.js\ntest/cap.test.js");
  expect(readdirSync(folder).sort()).toEqual([".git", "package.json", "src", "test"]);

  expect((await run("diff", "-C", "test")).stdout).toBe(`${git(folder, "diff", "HEAD^", "HEAD")}\n`);
  expect(JSON.parse((await run("undo", "--json")).stdout).commit).toBe(git(folder, "rev-parse", "HEAD"));
  expect([read(folder, "src/fees.js"), state()[1]]).toEqual([FILES["src/fees.js"], ""]);
});

test("graph reads the modules, and keeps their paths text in each drawing", async () => {
  const { run } = await smallRepository(undefined, { "src/a#b.js": 'import "./fees.js";\n' });
  const { components } = JSON.parse((await run("graph", "--json")).stdout);
  expect(components["test/fees.test.js"].uses).toEqual(["src/fees.js"]);
  expect(Object.keys(components["src/"].delegates)).toEqual(["src/a#b.js", "src/fees.js"]);
  expect((await run("graph", "--format", "mermaid")).stdout).toContain('["src/a#35;b.js"]');
});

test("outside a repository, a change says how to get one", async () => {
  const cwd = temporaryFolder();
  expect(await planmesh(["change", CAP], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("git init"),
  });
  expect(readdirSync(cwd)).toEqual([]);
});

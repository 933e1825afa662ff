import { prepareProject } from "@planmesh/verify";
import { afterAll, expect, test } from "vitest";
import { runInProject } from "../../packages/target-tools/src/typescript/toolchain.ts";
import { edit, git, read } from "../support/cli.ts";
import { openTestSandbox } from "../support/sandbox.ts";
import { workbench } from "../support/workbench.ts";

const sandbox = await openTestSandbox();
afterAll(() => sandbox.close());

/** A project that is prepared for one list of packages after another. */
function preparer(target) {
  const files = new Map();
  const project = { name: "shop", target, summary: "", packages: [], devPackages: [] };
  async function follow(...packages) {
    const earlier = { ...project };
    project.packages = packages;
    const prepared = await prepareProject(sandbox, project, files, undefined, earlier);
    expect(prepared.problems).toEqual([]);
    for (const [path, bytes] of prepared.files) files.set(path, bytes);
    return Object.fromEntries([...files].map(([path, bytes]) => [path, Buffer.from(bytes).toString()]));
  }
  const node = async (code) =>
    (await runInProject({ sandbox, project, files }, { argv: ["node", "-p", code], files })).stdout;
  return { follow, node };
}

test("an npm package is upgraded and removed with its types, and a native add-on is built", async () => {
  const { follow, node } = preparer("typescript");
  await follow("express@^4");
  const upgraded = await follow("express@^5");
  expect(JSON.parse(upgraded["package.json"])).toMatchObject({
    dependencies: { express: "^5" },
    devDependencies: { "@types/express": "^5" },
  });
  expect(await node('require("express/package.json").version')).toMatch(/^5\./);
  const replaced = await follow("unix-dgram@^2");
  expect(replaced["package.json"] + replaced["package-lock.json"]).not.toMatch(/express"|body-parser/);
  expect(await node('typeof require("unix-dgram").createSocket')).toBe("function\n");
});

test("a change, and then a hand edit of the plan, move a Python package; an edit of the manifest stays", async () => {
  const { folder, run } = await workbench({
    size: 1,
    script: (call) =>
      call.task === "change" ? JSON.stringify({ summary: "Upgrade", packages: ["semver==3.0.1"] }) : undefined,
  });
  const pinned = () =>
    [read(folder, "pyproject.toml"), git(folder, "show", "HEAD:requirements.lock")].map(
      (text) => /semver==([\d.]+)/.exec(text)?.[1],
    );
  edit(folder, "planmesh.yaml", "root: c0", "packages: [semver==2.13.0, six]\nroot: c0");
  await run("build");
  expect(read(folder, "requirements.lock")).toContain("six==");

  await run("change", "Upgrade semver to version 3, and drop six", "--yes");
  expect(pinned()).toEqual(["3.0.1", "3.0.1"]);
  expect(read(folder, "pyproject.toml") + read(folder, "requirements.lock")).not.toContain("six");

  edit(folder, "planmesh.yaml", "semver==3.0.1", "semver==3.0.2");
  await run("build");
  expect(pinned()).toEqual(["3.0.2", "3.0.2"]);

  edit(folder, "pyproject.toml", "semver==3.0.2", "semver==3.0.1");
  await run("build");
  expect(pinned()).toEqual(["3.0.1", "3.0.1"]);
});

test("the usual linter can be installed beside the scaffold, and types are still checked by the native compiler", async () => {
  const { follow, node } = preparer("typescript");
  await follow("eslint@^9", "typescript-eslint");
  expect(await node('require("typescript-eslint").parser.parseForESLint("let a: 1").ast.type')).toBe("Program\n");
  expect(await node('String(require("child_process").execSync("tsc -v"))')).toMatch(/^Version 7/);
});

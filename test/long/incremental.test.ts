import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { edit, git, planmesh, read, runPython, temporaryFolder, write } from "../support/cli.ts";
import { builtProject, workbench } from "../support/workbench.ts";

// c0 has c1 to c7; c1 has c8 to c14; c6 has c43 to c49.
const SHAPE = { size: 50, fanOut: 7 };
let built: string;

beforeAll(async () => {
  built = await builtProject(SHAPE);
});

function editGraph(folder: string, change) {
  const graph = parse(read(folder, "planmesh.yaml"));
  change(graph, graph.components);
  write(folder, "planmesh.yaml", stringify(graph));
}

const copy = () => workbench({ ...SHAPE, from: { copy: built } });

test("building again, or in a fresh clone, asks no model and starts no server", async () => {
  const clone = temporaryFolder();
  git(clone, "clone", built, ".");
  for (const cwd of [built, clone]) {
    expect(await planmesh(["build"], { cwd })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("is up to date"),
    });
  }
  expect(existsSync(join(clone, ".planmesh"))).toBe(false);
});

test("reformatting and reordering the graph changes nothing", async () => {
  const { run, folder } = await copy();
  const reversed = (value) => {
    if (Array.isArray(value)) return value.toReversed();
    return typeof value === "object"
      ? Object.fromEntries(
          Object.entries(value)
            .reverse()
            .map(([key, inner]) => [key, reversed(inner)]),
        )
      : value;
  };
  const text = stringify(reversed(parse(read(folder, "planmesh.yaml"))), {
    indent: 4,
    defaultStringType: "QUOTE_DOUBLE",
  });
  write(folder, "planmesh.yaml", `\uFEFF${text.replaceAll("\n", "\r\n")}`);
  expect(await run("build")).toMatchObject({ calls: [], stdout: expect.stringContaining("is up to date") });
});

test("a passing hand edit is tested and kept with no model, and is not swept into the commit", async () => {
  const { run, folder } = await copy();
  edit(folder, "src/tally/c8.py", "return 9", "return 3 * 3");
  expect((await run("build", "--dry-run")).stdout).toMatch(
    /^test {3}c8: src\/tally\/c8.py was edited\ntest {3}c1: it depends on c8\ntest {3}c0/,
  );
  const { status, text } = await planmesh(["build"], { cwd: folder });
  expect(status, text).toBe(0);
  expect(text.match(/\w+(?=: passed)/g)).toEqual(["c8", "c1", "c0"]);
  expect(git(folder, "status", "--porcelain")).toBe(" M src/tally/c8.py");
  expect((await run("build")).stdout).toContain("is up to date");
});

test.each([
  ["note", (leaf) => Object.assign(leaf, { notes: ["Be brief."] }), 1275],
  ["behaviour", (leaf) => leaf.behaviour.splice(0, 1, "own() == 109"), 1375],
])("a %s changed on one leaf costs three calls, all for that leaf", async (what, change, total) => {
  const { run, folder } = await copy();
  editGraph(folder, (_graph, components) => change(components.c8));
  const { components } = JSON.parse((await run("build", "--dry-run", "--json")).stdout);
  expect(components[0]).toEqual({ id: "c8", action: "write", reasons: [expect.stringContaining(what)] });
  expect((await run("build")).calls).toEqual(["code c8", "review c8", "tests c8"]);
  expect(runPython(folder, "tally.c0")).toBe(String(total));
  expect(git(folder, "log", "-1", "--format=%s")).toBe("Rebuild c8");
});

test("a changed interface costs calls only for it and its direct users", async () => {
  const { run, folder } = await copy();
  editGraph(folder, (_graph, { c8 }) => Object.assign(c8, { interface: `# Never negative.\n${c8.interface}` }));
  expect((await run("build")).calls).toEqual(["code c1", "code c8", "review c1", "review c8", "tests c8"]);
});

test("a removed component costs calls only for its direct users, and its files go", async () => {
  const { run, folder } = await copy();
  editGraph(folder, (graph, components) => {
    delete components.c49;
    delete components.c6.delegates.c49;
    delete graph.requirements.R49;
  });
  const { calls } = await run("build");
  expect(new Set(calls.map((call) => call.split(" ")[1]))).toEqual(new Set(["c6"]));
  expect(git(folder, "ls-files")).not.toContain("c49");
  expect(existsSync(join(folder, "src/tally/c49.py"))).toBe(false);
  expect(runPython(folder, "tally.c0")).toBe("1225");
});

test("a deleted file is written again", async () => {
  const { run, folder } = await copy();
  rmSync(join(folder, "tests/test_c8.py"));
  expect((await run("build")).calls).toEqual(["tests c8"]);
});

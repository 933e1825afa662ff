import { hashOf } from "@planmesh/contracts/hash";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { removeTemporaryFolders, temporaryFolder } from "../../../test/support/cli.ts";
import { openTestSandbox } from "../../../test/support/sandbox.ts";
import { bulkOf, openWorkspace } from "../src/workspace.ts";

afterAll(removeTemporaryFolders);

const numbered = (count: number, pathOf: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => pathOf(index));
const manifestOf = (paths: string[]) => Object.fromEntries(paths.map((path) => [path, hashOf(path)]));
const data = numbered(1_000, (index) => `src/app/data/${index % 20}/${index}.txt`);

test("the bulk is large folders of data, and never code, settings or a few files", () => {
  const beside = numbered(200, (index) => `src/app/${index}.json`);
  const others = [
    ...numbered(300, (index) => `lib/${index}.py`),
    "src/app/main.py",
    "src/app/tsconfig.json",
    "docs/a.md",
  ];
  expect(bulkOf(manifestOf([...data, ...beside, ...others]))).toEqual([...data, ...beside].sort());
  expect(bulkOf(manifestOf([...data.slice(1), ...others]))).toEqual([]);
});

test("commands see the bulk, as edited, and it is fetched once", async () => {
  const sandbox = await openTestSandbox({ ...process.env, PLANMESH_CACHE: temporaryFolder() });
  onTestFinished(() => sandbox.close());
  const fetched: string[] = [];
  const contents = (manifest) => Object.keys(manifest).map((path) => fetched.push(path) && [path, Buffer.from(path)]);
  const store = {
    readTree: async () => manifestOf([...data, "main.py"]),
    readAll: async (_run, manifest) => new Map(contents(manifest)),
    async *readEach(_run, manifest) {
      yield* contents(manifest);
    },
  };
  const open = (edits = {}) =>
    openWorkspace({ bus: { files: store }, task: { run: "run" }, sandbox }, { base: "base", overlay: {} }, { edits });
  const argv = ["sh", "-c", `cat ${data[0]} ${data[1]}`];
  const [first, second] = [await open(), await open({ [data[0]]: hashOf("new ") })];
  expect((await first.sandbox.run({ argv, files: first.files })).stdout).toBe(data[0] + data[1]);
  expect(String(second.files.get(data[0]))).toBe(data[0]);
  const edited = new Map(second.files).set(data[0], Buffer.from("new "));
  expect((await second.sandbox.run({ argv, files: edited })).stdout).toBe(`new ${data[1]}`);
  expect(fetched.filter((path) => path === data[1])).toHaveLength(1);
  expect((await second.sandbox.runOnline({ argv, files: edited })).stdout).toBe(`new ${data[1]}`);

  const third = await open({ [data[1]]: null });
  expect((await third.sandbox.run({ argv, files: third.files })).stdout).toBe(data[0] + data[1]);
  const without = new Map([...third.files].filter(([path]) => path !== data[1]));
  expect(await third.sandbox.run({ argv, files: without })).toMatchObject({ exitCode: 1, stdout: data[0] });
});

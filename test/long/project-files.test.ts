import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseGraph } from "@planmesh/graph";
import { freePort } from "@planmesh/processes";
import { beforeAll, expect, test } from "vitest";
import { edit, git, read, runPython, temporaryFolder, write } from "../support/cli.ts";
import { builtProject, type Script, workbench } from "../support/workbench.ts";

let built: string;
beforeAll(async () => {
  built = await builtProject({ size: 3 });
});

/** "Make cN count M" adds a requirement, under the id that the prompt offers. */
const script: Script = ({ task, prompt }) => {
  if (task !== "change") return undefined;
  const [request, id, number] = [...prompt.matchAll(/Make (c\d) count (\d+)/g)].at(-1);
  const added = /free requirement id is (\w+)/.exec(prompt)[1];
  const component = { covers: [id.replace("c", "R"), added], behaviour: [`own() == ${number}`] };
  return JSON.stringify({ summary: request, requirements: { [added]: request }, components: { [id]: component } });
};
const bench = () => workbench({ size: 3, from: { copy: built }, script });

test("two branches that each ran change merge, and the result needs no model", async () => {
  const { run, folder } = await bench();
  git(folder, "branch", "other");
  await run("change", "Make c1 count 20", "--yes");
  git(folder, "switch", "other");
  await run("change", "Make c2 count 300", "--yes");
  git(folder, "merge", "--no-edit", "-");
  const { changes, requirements } = parseGraph(read(folder, "planmesh.yaml"));
  expect(changes).toEqual(["Make c2 count 300", "Make c1 count 20"]);
  expect(Object.keys(requirements)).toHaveLength(5);
  expect((await run("build")).calls).toEqual([]);
  expect(runPython(folder, "tally.c0")).toBe("321");

  for (const branch of ["left", "right"]) {
    git(folder, "switch", "--create", branch, "other");
    edit(folder, "planmesh.yaml", "Part c1 counts", `Part c1, ${branch}, counts`);
    git(folder, "commit", "--all", "--message", branch);
  }
  expect(() => git(folder, "merge", "left")).toThrow();
  expect(read(folder, "planmesh.yaml")).toMatch(/<<<<<<< ours\n.*right.*\n=======\n.*left/);
});

test("a planmesh.yaml in UTF-16 with CRLF stays so", async () => {
  const { run, folder } = await bench();
  const before = `\uFEFF${read(folder, "planmesh.yaml").replaceAll("\n", "\r\n")}`;
  write(folder, "planmesh.yaml", Buffer.from(before, "utf16le"));
  git(folder, "commit", "--all", "--message", "Save it in another editor");
  await run("regen", "c1", "--note", "Be brief");
  const after = readFileSync(join(folder, "planmesh.yaml"), "utf16le");
  expect(after.split("    notes:\r\n      - Be brief\r\n")).toHaveLength(2);
  expect(after.replace("    notes:\r\n      - Be brief\r\n", "")).toBe(before);
});

test("a new text file costs one run of the suite", async () => {
  const { run, folder } = await bench();
  write(folder, "src/tally/words.txt", "one\n");
  await run("build");
  const lines = (await run("watch", "--json")).stdout.trim().split("\n");
  const issued = lines.map((line) => JSON.parse(line)).filter(({ type }) => type === "planmesh.task.issued");
  expect(issued.map(({ data }) => data.kind).filter((kind) => /verify|final/.test(kind))).toEqual(["final"]);
  expect((await run("build")).stdout).toContain("up to date");
});

test("adopt takes a submodule's code as the project's own", async () => {
  const { run, folder } = await bench();
  const library = temporaryFolder({ "__init__.py": "", "core.py": "def two() -> int:\n    return 2\n" });
  for (const words of [["init"], ["add", "--all"], ["commit", "--message", "Start"]]) git(library, ...words);
  git(folder, "-c", "protocol.file.allow=always", "submodule", "add", library, "src/helpers");
  edit(folder, "src/tally/c1.py", /^/, "from helpers.core import two\n\n\n");
  edit(folder, "src/tally/c1.py", "return 2", "return two()");
  git(folder, "commit", "--all", "--message", "Use the helpers");
  await run("adopt");
  expect(parseGraph(read(folder, "planmesh.yaml"))).toMatchObject({
    packages: [],
    components: { c1: { uses: ["core"] } },
  });
  expect((await run("build")).calls).toEqual([]);
});

test("an application's own NATS_URL is traced to its file, and can be set aside", async () => {
  const { run, expectStatus, folder } = await bench();
  const own = `NATS_URL=nats://127.0.0.1:${await freePort()}\n`;
  write(folder, ".env", own);
  expect((await expectStatus(2, "runs")).text).toMatch(/NATS_URL comes from .*\.env.*PLANMESH_NATS_URL=local/s);
  write(folder, ".env", `${own}PLANMESH_NATS_URL=local\n`);
  expect((await run("runs")).stdout).toContain("succeeded");
});

import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { cloneOf, commitAll, repositoryWith, status, subjects } from "../../packages/repository/test/support.ts";
import { git, planmesh, read, runPython, startPlanmesh, write } from "../support/cli.ts";
import { REQUEST } from "../support/projects.ts";
import { repositoryBench } from "../support/repositories.ts";
import { startSystem } from "../support/system.ts";
import { type Bench, builtProject, signal, workbench } from "../support/workbench.ts";

const SHAPE = { size: 2 };
const FAULT = { NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "delivery/fault.cjs"))}` };
const SEED = 12;
let built: string;

beforeAll(async () => {
  built = await builtProject(SHAPE);
});

function raising(id: string, to: number) {
  return JSON.stringify({ summary: `Raise ${id}`, components: { [id]: { behaviour: [`own() == ${to}`] } } });
}

/** A model that raises c1 from 2 to 20; and when it is asked for a second change, c0 from 1 to 10. */
function changing(copy = built, more: Partial<Bench> = {}) {
  let changes = 0;
  return workbench({
    ...SHAPE,
    from: { copy },
    script: (call) => (call.task === "change" ? [raising("c1", 20), raising("c0", 10)][changes++] : undefined),
    ...more,
  });
}

function strays(folder: string) {
  return readdirSync(folder, { recursive: true }).filter((path) =>
    /\.(part|next|copy)$|^\.git\/.*\.lock$/.test(`${path}`),
  );
}

test("a change that is killed as planmesh.yaml is written is finished by status, with no server", async () => {
  const { folder, model, run } = await changing();
  const environment = { ...model.environment, ...FAULT, FAULT_AT: "rename .*/planmesh.yaml" };
  expect((await planmesh(["change", "Raise", "--yes"], { cwd: folder, environment })).status).toBe(null);
  const log = read(folder, ".planmesh/services.log");
  expect((await run("status")).text).toContain("An interrupted delivery is now finished");
  expect([subjects(folder)[0], status(folder), runPython(folder, "tally.c0")]).toEqual(["Raise c1", "", "21"]);
  expect(await run("build")).toMatchObject({ calls: [], stdout: expect.stringContaining("is up to date") });
  expect([read(folder, ".planmesh/services.log"), strays(folder)]).toEqual([log, []]);
});

test.each([0, 1, 2].map((third) => 1 + third * 14 + ((SEED * 7 + third * 5) % 14)))(
  "a first build that is killed at step %i of its delivery is finished by the next, with no model call",
  async (step) => {
    const { folder, model, run } = await workbench({ size: 1, from: "nothing" });
    const environment = { ...model.environment, ...FAULT, FAULT_FROM: "--initial-branch", FAULT_AT: `${step}` };
    expect((await planmesh(["build", REQUEST, "--yes"], { cwd: folder, environment })).status).toBe(null);
    expect((await run("build", REQUEST, "--yes")).calls).toEqual([]);
    expect([subjects(folder).length, status(folder), strays(folder)]).toEqual([1, "", []]);
    expect(runPython(folder, "tally.c0")).toBe("1");
  },
);

test.each(["under up", "with NATS_URL"])("two changes at once take turns, %s", async (where) => {
  const [asked, waiting] = [signal(), signal()];
  let changes = 0;
  const { folder, start, model } = await changing(built, {
    environment: { PLANMESH_GATEWAY_PORT: "0" },
    async script(call) {
      if (call.task !== "change") return undefined;
      asked.give();
      await waiting.given;
      return [raising("c1", 20), raising("c0", 10)][changes++];
    },
  });
  const system = where === "under up" ? undefined : await startSystem(model.environment);
  const up = system ? undefined : start("up");
  onTestFinished(() => (up?.child.kill("SIGINT") ? up.ended.then(() => {}) : system?.stop()));
  await up?.printed(/Dashboard: /);
  const invocation = { cwd: folder, environment: { NATS_URL: system?.natsUrl } };
  const first = startPlanmesh(["change", "Raise one", "--yes"], invocation);
  await asked.given;
  const second = startPlanmesh(["change", "Raise the other", "--yes"], invocation);
  await second.printed(/Waiting for "planmesh change"/);
  waiting.give();
  for (const { status: code, text } of await Promise.all([first.ended, second.ended])) expect(code, text).toBe(0);
  expect([subjects(folder).slice(0, 2), status(folder)]).toEqual([["Raise c0", "Raise c1"], ""]);
  expect(runPython(folder, "tally.c0")).toBe("30");
});

test("a clone with core.autocrlf=true is up to date, before and after a change that commits LF", async () => {
  const { folder, run } = await changing(cloneOf(built, "-c", "core.autocrlf=true"));
  expect((await run("build")).stdout).toContain("is up to date");
  await run("change", "Raise", "--yes");
  expect(git(folder, "ls-files", "--eol")).not.toMatch(/i\/(crlf|mixed)|w\/(lf|mixed)/);
  expect([status(folder), (await run("build")).stdout]).toEqual(["", expect.stringContaining("is up to date")]);
});

test("a first build commits to the repository around it, through its filter, and sends nothing that git ignores", async () => {
  const rot13 = "tr a-z n-za-m";
  const top = repositoryWith(
    { ".gitignore": "credentials.json\n", ".gitattributes": "*.csv filter=hide\n" },
    { "filter.hide.clean": rot13, "filter.hide.smudge": rot13 },
  );
  const { model } = await workbench({ size: 1, from: "nothing" });
  write(top, "data/sample.csv", "plain\n");
  write(top, "data/credentials.json", '{"password": "hunter2"}');
  const building = (input: string) =>
    planmesh(["build", REQUEST, "--yes", "-C", "apps/tally", "--input", input], {
      cwd: top,
      environment: model.environment,
    });
  expect(await building("data/credentials.json")).toMatchObject({
    status: 2,
    text: expect.stringContaining("secrets"),
  });
  expect([model.calls, existsSync(join(top, "apps"))]).toEqual([[], false]);
  expect(await building("data")).toMatchObject({ status: 0, text: expect.stringContaining(`repository at ${top}`) });
  expect(model.calls.map(({ prompt }) => prompt).join()).not.toContain("hunter2");
  expect(readdirSync(join(top, "apps/tally/data"))).toEqual(["sample.csv"]);
  expect([git(top, "cat-file", "blob", "HEAD:apps/tally/data/sample.csv"), status(top)]).toEqual(["cynva", "?? data/"]);
  expect(existsSync(join(top, "apps/tally/.git"))).toBe(false);
});

test("a linked module of mode 750 is checked and changed, and a submodule is the project's own code", async () => {
  const { folder, run } = await changing();
  mkdirSync(join(folder, "shared"));
  renameSync(join(folder, "src/tally/c1.py"), join(folder, "shared/c1.py"));
  symlinkSync("../../shared/c1.py", join(folder, "src/tally/c1.py"));
  chmodSync(join(folder, "shared/c1.py"), 0o750);
  commitAll(folder);
  await run("check");
  await run("change", "Raise", "--yes");
  const [link, file] = ["src/tally/c1.py", "shared/c1.py"].map((path) => lstatSync(join(folder, path)));
  expect([link.isSymbolicLink(), file.mode & 0o777, status(folder)]).toEqual([true, 0o750, ""]);
  expect(git(folder, "show", "HEAD:shared/c1.py")).toContain("return 20");

  const library = repositoryWith({ "__init__.py": "ONE = 1\n" });
  git(folder, "-c", "protocol.file.allow=always", "submodule", "add", library, "src/six");
  write(
    folder,
    "src/tally/c0.py",
    `from six import ONE\n${read(folder, "src/tally/c0.py").replace("return 1", "return ONE")}`,
  );
  await run("adopt");
  expect((await run("build")).calls).toEqual([]);
  expect([read(folder, "pyproject.toml"), runPython(folder, "tally.c0")]).toEqual([
    expect.not.stringContaining("six"),
    "21",
  ]);
});

test.each([
  ["imports the changed one holds the result back", "test/test_more.py", 3],
  ["has no tie to it does not", "other.py", 0],
])("in any repository, an edit during the run to a file that %s", async (_what, path, code) => {
  const files = { "test/test_more.py": "import tariff.fees\n", "other.py": "OTHER = 1\n" };
  const editing = (call) => void (call.task === "review" && write(bench.folder, path, `${files[path]}# Mine\n`));
  const bench = await repositoryBench("python", editing, files);
  expect(await bench.change()).toMatchObject({ status: code, text: expect.stringContaining(path) });
  expect(bench.state().stray).toBe(` M ${path}`);
});

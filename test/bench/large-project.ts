import { execFile, execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { promisify } from "node:util";
import { cleanEnvironment, git, PLANMESH, read, temporaryFolder, write } from "../support/cli.ts";
import { tallyProject } from "../support/projects.ts";
import { type Call, file, startScriptedModel } from "../support/scripted-model.ts";
import { median, milliseconds, type Row } from "./measure.ts";

const FILES = 19_000;
const BYTES = 200_000_000;
/** The first change is not measured. */
const NUMBERS = [11, 12, 13, 14];

const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(bytes < 1e7 ? 2 : 0)} MB`;
const project = tallyProject({ size: 3 });

/** Each kind of project starts with these files, and has replies that make `own()` of c1 give a number. */
const KINDS = {
  "a built project": {
    files: { "planmesh.yaml": project.yaml },
    reply: (call: Call, number: number) =>
      call.task === "change"
        ? JSON.stringify({ summary: `Count ${number}`, components: { c1: { behaviour: [`own() == ${number}`] } } })
        : project.reply(call),
  },
  "another repository": {
    files: {
      "pyproject.toml": '[project]\nname = "tally"\nversion = "1"\n\n[tool.pytest.ini_options]\npythonpath = ["src"]\n',
      "src/tally/__init__.py": "",
      "src/tally/c1.py": "def own():\n    return 2\n",
      "tests/test_c1.py": "from tally import c1\n\n\ndef test_own():\n    assert c1.own() == 2\n",
    },
    reply(call: Call, number: number) {
      const tests = "tests/test_c1.py";
      const step = { intent: `own() gives ${number}`, files: ["src/tally/c1.py"], tests };
      const plan = { summary: `Count ${number}`, steps: [step], retires: ["test_own"] };
      if (call.task === "change") return JSON.stringify(plan);
      if (call.task === "code") return file("src/tally/c1.py", `def own():\n    return ${number}\n`);
      if (call.task !== "tests") return project.reply(call);
      return file(tests, `from tally import c1\n\n\ndef test_own():\n    assert c1.own() == ${number}\n`);
    },
  },
};

/** Blocks in use, as a disk counts them. */
function diskBytes(...folders: string[]) {
  const lines = execFileSync("du", ["--summarize", "--total", "--block-size=1", ...folders], { encoding: "utf8" });
  return Number.parseInt(lines.trim().split("\n").at(-1), 10);
}

/** A project with a cache of its own, and a function that makes and measures one change to it. */
async function prepare({ files, reply }, dataFiles: number) {
  let number = 0;
  const model = await startScriptedModel((call) => reply(call, number));
  const [cwd, cache] = [temporaryFolder(files), temporaryFolder()];
  const env = { ...cleanEnvironment(), ...model.environment, PLANMESH_CACHE: cache };
  async function run(...words: string[]) {
    const command = [join(import.meta.dirname, "resources.py"), process.execPath, PLANMESH, ...words];
    const { stdout, stderr } = await promisify(execFile)("python3", command, { cwd, env });
    const used = JSON.parse(stdout);
    if (used.status !== 0) throw new Error(stderr);
    return used;
  }
  git(cwd, "init");
  // Git would otherwise pack the new objects in the background, during a measurement.
  git(cwd, "config", "gc.auto", "0");
  if ("planmesh.yaml" in files) await run("build");
  for (let index = 0; index < dataFiles; index++) {
    const text = randomBytes(Math.ceil((BYTES / FILES) * 0.75)).toString("base64");
    write(cwd, `src/tally/data/part-${Math.floor(index / 100)}/record-${index}.txt`, text);
  }
  git(cwd, "add", "--all");
  git(cwd, "commit", "--quiet", "--allow-empty", "--message", "Add the data");
  await run(...change(NUMBERS[0]));

  function change(to: number) {
    number = to;
    return ["change", `Make part c1 count for ${to}`, "--yes"];
  }
  async function measure(to: number) {
    const before = diskBytes(cwd, cache);
    const used = await run(...change(to));
    if (!read(cwd, "src/tally/c1.py").includes(`return ${to}`)) throw new Error("The change was not delivered.");
    return { ...used, storedBytes: diskBytes(cwd, cache) - before };
  }
  return { measure, close: model.close };
}

async function compare(name: keyof typeof KINDS): Promise<Row[]> {
  const rows: Row[] = [];
  const kind = KINDS[name];
  const sides = [await prepare(kind, FILES), await prepare(kind, 0)];
  const [large, small] = [[], []];
  for (const number of NUMBERS.slice(1)) {
    large.push(await sides[0].measure(number));
    small.push(await sides[1].measure(number));
  }
  await Promise.all(sides.map(({ close }) => close()));
  const about = `One line changed in ${name} with 19,000 files, 200 MB`;
  for (const [measure, key, print] of [
    ["processor time", "cpuMs", milliseconds],
    ["memory", "memoryBytes", megabytes],
  ] as const) {
    const [ours, bare] = [large, small].map((runs) => median(runs.map((used) => used[key])));
    const against = `${print(bare)} without them`;
    rows.push({ measure: `${about}: ${measure}`, ours: print(ours), against, ratio: ours / bare, goal: "≤ 2" });
  }
  const most = Math.max(...large.map(({ storedBytes }) => storedBytes));
  rows.push({
    measure: `${about}: more on disk`,
    ours: megabytes(most),
    against: "2 MB",
    ratio: most / 2e6,
    goal: "≤ 1",
  });
  return rows;
}

export const largeProject = () => compare("a built project");
export const largeRepository = () => compare("another repository");

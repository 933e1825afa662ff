// Reads a folder's graph, cold and then unchanged, beside aider's repository map of it. Each is a process of its own.
// npm run script -- test/bench/code-map.ts FOLDER PYTHON_WITH_AIDER [REPEATS]
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { outline, readCodeMap } from "@planmesh/code-map";
import { median, milliseconds } from "./measure.ts";

/** Neither side's start-up is timed. Tokens are counted by length, since aider's own count downloads a table. */
const AIDER = `
import json, os, resource, sys, time
from aider.io import InputOutput
from aider.repomap import RepoMap

folder, scratch = sys.argv[1:]
paths = [os.path.join(folder, path) for path in json.load(open(scratch + "/paths.json"))]
class Model:
    def token_count(self, text): return len(text) / 4
RepoMap.TAGS_CACHE_DIR = scratch + "/aider"
wall, processor = time.perf_counter(), time.process_time()
text = RepoMap(root=folder, main_model=Model(), io=InputOutput(pretty=False, fancy_input=False)).get_repo_map([], paths)
assert text
print("\\n" + json.dumps({"wall": (time.perf_counter() - wall) * 1e3, "processor": (time.process_time() - processor) * 1e3,
    "memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3}))
`;

/** Hashing every file is timed too, though a run has those hashes from its snapshot. */
async function readOnce(folder: string, scratch: string) {
  const paths: string[] = JSON.parse(readFileSync(join(scratch, "paths.json"), "utf8"));
  const [start, usage] = [performance.now(), process.cpuUsage()];
  const hashOf = (path: string) =>
    createHash("sha256")
      .update(readFileSync(join(folder, path)))
      .digest("hex");
  const map = await readCodeMap({
    manifest: Object.fromEntries(paths.map((path) => [path, hashOf(path)])),
    read: async (wanted) =>
      new Map(await Promise.all(wanted.map(async (path) => [path, await readFile(join(folder, path))] as const))),
    cacheFolder: join(scratch, "planmesh"),
  });
  if (!outline(map, "", 4_096)) throw new Error(`${folder} holds no files.`);
  const { user, system } = process.cpuUsage(usage);
  const memory = process.resourceUsage().maxRSS / 1e3;
  console.log(JSON.stringify({ wall: performance.now() - start, processor: (user + system) / 1e3, memory }));
}

function measureOnce(folder: string, python: string) {
  const scratch = mkdtempSync(join(tmpdir(), "planmesh-bench-"));
  const run = (program: string, ...words: string[]) => {
    const output = execFileSync(program, [...words, folder, scratch], { stdio: "pipe", maxBuffer: 2 ** 28 });
    return JSON.parse(output.toString().trim().split("\n").at(-1));
  };
  const ours = () => run(process.execPath, ...process.execArgv, import.meta.filename, "--once");
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((path) => !path.startsWith(".git/"));
  try {
    writeFileSync(join(scratch, "paths.json"), JSON.stringify(paths));
    return { "aider, cold": run(python, "-c", AIDER), cold: ours(), unchanged: ours() };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

function compare(folder: string, python: string, repeats: number) {
  const runs = Array.from({ length: repeats }, () => measureOnce(folder, python));
  const figure = (name: string, key: string) => median(runs.map((run) => run[name][key]));
  const rows = Object.entries({ "aider, cold": 1, cold: 1, unchanged: 0.1 }).map(([name, goal]) => {
    const ratio = (key: string) => figure(name, key) / figure("aider, cold", key);
    const met = name.startsWith("aider") || (ratio("wall") <= goal && figure(name, "memory") < 1_000);
    if (!met) process.exitCode = 1;
    return {
      name,
      wall: milliseconds(figure(name, "wall")),
      processor: milliseconds(figure(name, "processor")),
      MB: Math.round(figure(name, "memory")),
      "wall ratio": ratio("wall").toFixed(2),
      "processor ratio": ratio("processor").toFixed(2),
      met,
    };
  });
  console.table(rows);
}

const [first, second, third] = process.argv.slice(2);
if (first === "--once") await readOnce(second, third);
else if (first && second) compare(resolve(first), second, Number(third ?? 3));
else throw new Error("Give a folder, and a Python that has aider-chat installed.");

// How often the code chosen for a request holds what a real commit changed. The commit's message is the request.
// npm run script -- test/bench/relevant-code.ts [--commits N] [--skip N] REPOSITORY…
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { readCodeMap, relevantCode } from "@planmesh/code-map";
import { kindOfPath } from "@planmesh/targets";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: "string", default: "30" },
    skip: { type: "string", default: "0" },
    characters: { type: "string", default: "8000" },
    cache: { type: "string" },
    misses: { type: "boolean" },
  },
});
const cacheFolder = values.cache ?? mkdtempSync(join(tmpdir(), "planmesh-bench-"));
const git = (folder: string, words: string[], input?: string) =>
  execFileSync("git", ["-C", folder, ...words], { input, maxBuffer: 2 ** 30 });

/** Commits that change tests and at most three places in existing source, newest first. */
function* fixes(folder: string) {
  const log = git(folder, ["log", "--no-merges", "--min-parents=1", "--name-only", "--format=%x00%H%x01%B%x01"]);
  for (const entry of log.toString().split("\0").slice(1)) {
    const [commit, message, names] = entry.split("\x01");
    const paths = names.trim().split("\n");
    const [sources, tests] = ["source", "test"].map((kind) => paths.filter((path) => kindOfPath(path) === kind));
    if (sources.length === 0 || sources.length > 3 || tests.length === 0) continue;
    const places = sources.flatMap((path) => {
      const diff = git(folder, ["diff", "-U0", "--diff-filter=M", `${commit}^`, commit, "--", path]).toString();
      const hunks = [...diff.matchAll(/^@@ -(\d+)(?:,(\d+))? /gm)];
      return hunks.map(([, line, count = "1"]) => ({ path, first: +line, last: +line + Math.max(0, +count - 1) }));
    });
    yield { commit, request: message.replace(/^[\w-]+-by:.*$/gim, "").trim(), places, tests };
  }
}

function parentOf(folder: string, commit: string) {
  const entries = git(folder, ["ls-tree", "-rz", `${commit}^`])
    .toString()
    .matchAll(/100\d+ blob (\w+)\t([^\0]+)/g);
  const manifest = Object.fromEntries([...entries].map(([, hash, path]) => [path, hash]));
  const read = async (paths: string[]) => {
    let rest = git(folder, ["cat-file", "--batch"], paths.map((path) => `${manifest[path]}\n`).join(""));
    return new Map(
      paths.map((path) => {
        const start = rest.indexOf("\n") + 1;
        const bytes = rest.subarray(start, start + Number(rest.toString("utf8", 0, start).split(" ")[2]));
        rest = rest.subarray(start + bytes.length + 1);
        return [path, bytes];
      }),
    );
  };
  return { manifest, read };
}

async function measure(folder: string) {
  const results = [];
  let skipped = 0;
  for (const { commit, request, places, tests } of fixes(folder)) {
    const { manifest, read } = parentOf(folder, commit);
    const map = await readCodeMap({ manifest, read, cacheFolder });
    // A place outside every declaration is an import, or where something new was put.
    const owners = places.flatMap((place) => {
      const innermost = (declarations = []) => {
        const found = declarations.find(
          ({ line, end }) => line <= place.first && place.first < Math.max(end, line + 1),
        );
        return (
          found && (innermost(found.children) ?? (found.kind === "function" || !found.children ? found : undefined))
        );
      };
      const owner = innermost(map.files.find(({ path }) => path === place.path)?.declarations);
      return owner ? [{ ...place, owner }] : [];
    });
    const changed = new Set(owners.map(({ owner }) => owner));
    if (changed.size === 0 || changed.size > 3 || skipped++ < Number(values.skip)) continue;
    const { text, files } = await relevantCode(map, request, read, Number(values.characters));
    const isShown = ({ path, first, last }) =>
      files.some((file) => file.path === path && file.ranges.some(([from, to]) => from <= first && last <= to));
    const all = owners.every(isShown);
    const test = files.some(({ path }) => tests.includes(path));
    results.push({ one: changed.size === 1, all, some: owners.some(isShown), test, size: text.length });
    const missed = owners.filter((place) => !isShown(place)).map(({ owner }) => owner.name);
    if (values.misses && !all)
      console.log(commit.slice(0, 8), [...new Set(missed)].join(), "←", request.split("\n")[0]);
    if (results.length === Number(values.commits)) break;
  }
  return results;
}

function row(results) {
  const share = (among, key) => `${among.filter((each) => each[key]).length}/${among.length}`;
  const single = results.filter(({ one }) => one);
  return {
    "the one declaration": share(single, "all"),
    "all of 1 to 3": share(results, "all"),
    "some of them": share(results, "some"),
    "the test file": share(results, "test"),
    characters: Math.round(results.reduce((total, { size }) => total + size, 0) / results.length),
  };
}

const measured = [];
for (const folder of positionals) measured.push([basename(folder), await measure(folder)]);
measured.push(["all", measured.flatMap(([, results]) => results)]);
console.table(Object.fromEntries(measured.map(([name, results]) => [name, row(results)])));
if (!values.cache) rmSync(cacheFolder, { recursive: true });

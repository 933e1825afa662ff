import { posix } from "node:path";
import type { TestResult } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";
import type { Report } from "../ecosystem.ts";
import { folderOf, parsed, pathsOf, textOf } from "../tree.ts";

export interface Events extends Report {
  output: string;
  /** By folder, the tests that had started when a package's process died. */
  crashed: Map<string, string[]>;
}

interface Entry {
  output: string;
  action?: string;
}

const STATUS = { pass: "passed", skip: "skipped" } as const;

export const moduleFolders = (files: Files): string[] =>
  pathsOf(files, /(^|\/)go\.mod$/)
    .map(folderOf)
    .filter((folder) => !/(^|\/)(testdata|vendor|[._][^/]*)(\/|$)/.test(folder));

function folderFinder(files: Files): (importPath: string) => string {
  const modules = moduleFolders(files)
    .map((folder) => ({
      folder,
      name: /^module\s+"?([^\s"]+)/m.exec(textOf(files, posix.join(folder, "go.mod")))?.[1] ?? "",
    }))
    .sort((a, b) => b.name.length - a.name.length);
  return (importPath) => {
    const owner = modules.find(({ name }) => `${importPath}/`.startsWith(`${name}/`));
    return owner ? folderOf(posix.join(owner.folder || ".", importPath.slice(owner.name.length), "_")) : importPath;
  };
}

/** Reads what `go test -json` prints. */
export function readEvents(text: string, files: Files): Events {
  const packages = new Map<string, Map<string, Entry>>();
  const builds = new Map<string, string>();
  const failedBuilds = new Map<string, string>();
  let [output, plain] = ["", ""];
  for (const line of text.split("\n")) {
    const event = (line.startsWith("{") && parsed(line, JSON.parse)) || {};
    const {
      Action,
      Package,
      Test = "",
      Output = "",
      ImportPath,
      FailedBuild,
    } = event as Record<string, string | undefined>;
    if (ImportPath) builds.set(ImportPath, (builds.get(ImportPath) ?? "") + Output);
    if (!Action) plain += `${line}\n`;
    if (!/^\s*(=== |--- (PASS|SKIP))/.test(Output)) output += Action ? Output : `${line}\n`;
    // Before Go 1.24, a failed build is told in plain text.
    const broken = Package ? FailedBuild && Package : /^FAIL\s+(\S+) \[(build|setup) failed\]/.exec(line)?.[1];
    if (broken) failedBuilds.set(broken, builds.get(FailedBuild ?? "") ?? plain);
    if (!Package) continue;
    const entries = packages.get(Package) ?? new Map<string, Entry>();
    const entry = entries.get(Test) ?? { output: "" };
    packages.set(Package, entries.set(Test, entry));
    if (!Output.startsWith("=== ")) entry.output += Output;
    if (Action === "pass" || Action === "fail" || Action === "skip") entry.action = Action;
  }

  const folderFor = folderFinder(files);
  const testFiles = pathsOf(files, /_test\.go$/);
  const events: Events = {
    named: packages.size + failedBuilds.size > 0,
    tests: [],
    unloaded: [],
    output,
    crashed: new Map(),
  };
  for (const name of new Set([...packages.keys(), ...failedBuilds.keys()])) {
    const folder = folderFor(name);
    const own = testFiles.filter((path) => folderOf(path) === folder);
    const homes = new Map(
      own.flatMap((path) => [...textOf(files, path).matchAll(/^func (\w+)\(/gm)].map(([, test]) => [test, path])),
    );
    const entries = packages.get(name) ?? new Map<string, Entry>();
    const tests = [...entries].filter(([test]) => test);
    const whole = entries.get("");
    if (failedBuilds.has(name) || (whole?.action === "fail" && tests.length === 0)) {
      const message =
        failedBuilds.get(name) || (/\[(build|setup) failed\]/.test(whole?.output ?? "") ? plain : whole?.output) || "";
      events.unloaded.push(...own.map((file) => ({ file, message })));
    }
    for (const [test, { action, output: message }] of tests) {
      const file = homes.get(test.split("/")[0]);
      const status: TestResult["status"] = action === "pass" || action === "skip" ? STATUS[action] : "failed";
      events.tests.push({ file: file ?? "", name: file ? test : `${name} ${test}`, status, message });
    }
    if (tests.some(([, entry]) => !entry.action || (entry.action === "fail" && /^panic: /m.test(entry.output)))) {
      // Parallel tests that were still waiting for their turn have said nothing.
      const waiting = new Set(
        tests.filter(([test, entry]) => !test.includes("/") && !entry.action && !entry.output).map(([test]) => test),
      );
      const started = tests.map(([test]) => test).filter((test) => !test.includes("/") && !waiting.has(test));
      events.crashed.set(folder, started.length > 0 ? started : [...waiting]);
    }
  }
  return events;
}

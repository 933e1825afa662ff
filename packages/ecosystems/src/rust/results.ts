import { posix } from "node:path";
import type { TestResult } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";
import type { Report } from "../ecosystem.ts";
import { at, jsonLines, stringsOf, tableOf, words } from "../tree.ts";

/** Something that Cargo compiles and tests. */
export interface Target {
  /** The file that it starts from. */
  file: string;
  /** Cargo's arguments for its tests, and for its documentation's. */
  selections: string[];
}

const STATUS: Record<string, TestResult["status"]> = { ok: "passed", FAILED: "failed", ignored: "skipped" };
const inTree = (path: unknown): string => String(path).replace(/^.*?\/workspace\//, "");

/** Reads what `cargo metadata` prints. */
export function targetsIn(output: string): Target[] {
  const packages = jsonLines(output).flatMap((line) => line.packages ?? []);
  return packages.flatMap((one) =>
    [at(one, "targets")]
      .flat()
      .map(tableOf)
      .map(({ kind, name, src_path, test, doctest }) => {
        const [flag = "lib"] = stringsOf(kind).filter((word) => ["bin", "test", "example", "bench"].includes(word));
        const own = flag === "lib" ? ["--lib"] : [`--${flag}`, String(name)];
        const selections = [...(test ? [own] : []), ...(doctest ? [["--doc"]] : [])];
        return {
          file: inTree(src_path),
          selections: selections.map((flags) => words(["-p", String(at(one, "name")), ...flags])),
        };
      }),
  );
}

/** The file that holds the module of a test, where the usual layout tells. */
function fileOf(root: string, name: string, files: Files): string {
  if (!/(^|\/)(lib|main)\.rs$/.test(root)) return root;
  const modules = name.split("::").slice(0, -1);
  const stems = modules.map((_, index) => posix.join(posix.dirname(root), ...modules.slice(0, index + 1))).reverse();
  return stems.flatMap((stem) => [`${stem}.rs`, `${stem}/mod.rs`]).find((path) => files.has(path)) ?? root;
}

function testsIn(section: string, root: string | undefined, files: Files): TestResult[] {
  const messages = new Map(
    section
      .split(/^---- /m)
      .slice(1)
      .map((part) => [/^(.*) stdout ----/.exec(part)?.[1], part.replace(/^.*\n|\nfailures:\n[\s\S]*/g, "")]),
  );
  const lines = [
    ...section.matchAll(/^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)/gm),
  ];
  // Doc tests of one item differ only by their lines, so their order names them.
  lines.sort(([, a = ""], [, b = ""]) => a.localeCompare(b, "en", { numeric: true }));
  return lines.map(([, title = "", outcome = ""]) => {
    const result = { status: STATUS[outcome] ?? "failed", message: messages.get(title) };
    const [, path, item] = /^(.+?) - (.*?) ?\(line \d+\)/.exec(title) ?? [];
    if (path) return { file: posix.normalize(path), name: `doc test ${item}`.trim(), ...result };
    return { file: fileOf(root ?? "", title, files), name: title, ...result };
  });
}

/** Reads what `cargo test --message-format=json` prints. `compiled` is false if any target was not. */
export function readResults(
  output: string,
  files: Files,
): Report & { text: string; compiled: boolean; crashed: Map<string, string> } {
  const messages = jsonLines(output).filter(({ reason }) => reason);
  const roots = new Map(
    messages.map((line) => [posix.basename(String(line.executable)), inTree(at(line, "target", "src_path"))]),
  );
  const errors = new Map<string, Set<string>>();
  for (const line of messages.filter(({ message }) => at(message, "level") === "error")) {
    const file = inTree(at(line, "target", "src_path"));
    errors.set(file, (errors.get(file) ?? new Set<string>()).add(String(at(line, "message", "rendered"))));
  }
  const unloaded = [...errors].map(([file, texts]) => ({ file, message: [...texts].join("") }));
  const text = output.replace(/^\{"(reason|packages)":.*\n/gm, "");
  const crashed = new Map<string, string>();
  const tests = text.split(/^(?= +(?:Running .*\)|Doc-tests \S+)$)/m).flatMap((section) => {
    const root = roots.get(/^ +Running .*\/([^/]+)\)$/m.exec(section)?.[1] ?? "");
    const found = testsIn(section, root, files);
    if (root && !/^test result: /m.test(section)) {
      const failed = /^error: test failed/m.test(section);
      if (/^running \d+ test/m.test(section)) crashed.set(root, section);
      else found.push({ file: root, name: "(the file)", status: failed ? "failed" : "passed", message: section });
    }
    return found;
  });
  const compiled = !messages.some(({ reason, success }) => reason === "build-finished" && !success);
  return {
    named: messages.length > 0,
    tests,
    unloaded,
    compiled,
    crashed,
    text: unloaded.map(({ message }) => message).join("") + text,
  };
}

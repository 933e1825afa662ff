import { TestResult } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";
import { XMLParser } from "fast-xml-parser";
import type { Report, TestRun } from "./ecosystem.ts";
import { outputOf, shortened } from "./output.ts";
import type { SuiteRun } from "./setup.ts";
import { at, jsonLines, parsed, stringsOf, type Table, tableOf } from "./tree.ts";

const MESSAGE_CHARACTERS = 4000;

/** Reads the lines that Planmesh's reporters write: a test's result, or `{file, unloaded}`, or just `{}` at the start. */
function readLines(text: string): Report {
  const lines = jsonLines(text);
  return {
    named: lines.length > 0,
    tests: lines.flatMap((line) => TestResult.safeParse(line).data ?? []),
    unloaded: lines.flatMap(({ file, unloaded }) =>
      typeof unloaded === "string" ? { file: String(file), message: unloaded } : [],
    ),
  };
}

function readJUnit(xml: string, files: Files): Report {
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "@",
    parseTagValue: false,
    htmlEntities: true,
    isArray: (_name, _path, _leaf, isAttribute) => !isAttribute,
  });
  const children = (node: Table, ...names: string[]): unknown[] => names.flatMap((name) => node[name] ?? []);
  const testsIn = (suite: Table): TestResult[] => [
    ...children(suite, "testcase").map((node): TestResult => {
      const test = tableOf(node);
      const path = String(test["@file"] ?? suite["@file"] ?? "").replace(/^(\.|\/workspace)\//, "");
      const name = stringsOf([test["@classname"] ?? suite["@name"], test["@name"]])
        .filter(Boolean)
        .join(" > ");
      const file = files.has(path) ? path : "";
      const [failure] = children(test, "failure", "error");
      if (failure === undefined) return { file, name, status: test.skipped ? "skipped" : "passed" };
      const message = stringsOf([failure, at(failure, "@message"), at(failure, "#text")]).join("\n");
      return { file, name, status: "failed", message };
    }),
    ...children(suite, "testsuites", "testsuite").flatMap((node) => testsIn(tableOf(node))),
  ];
  const tests = testsIn(parsed(xml, (text) => parser.parse(text)) ?? {});
  return { named: tests.length > 0, tests, unloaded: [] };
}

/** A run whose results are in its report, if anywhere. */
export function reported(run: TestRun, files: Files): SuiteRun {
  const report = run.report.startsWith("{") ? readLines(run.report) : readJUnit(run.report, files);
  return { ...report, exitCode: run.exitCode, stoppedBy: run.stoppedBy, output: outputOf(run) };
}

/** Without what differs from run to run: addresses, the workspace's place, and times near the present. */
function steadyName(name: string): string {
  const isNow = (day: string): boolean => Math.abs(Date.parse(day) - Date.now()) < 2 * 24 * 3600_000;
  return name
    .replace(/(?<= at )0x[0-9a-f]{6,}|\b0x(c0|7f|5[56])[0-9a-f]{8,}/g, "0x…")
    .replace(/\/[\w/.-]*\/planmesh-\w+\/workspace\b/g, "/workspace")
    .replace(/(\d{4}-\d\d-\d\d)[T _]\d\d:\d\d:\d\d\.\d+/g, (time, day: string) => (isNow(day) ? "(now)" : time));
}

/** The run as `SuiteRun` promises it: steady and unique names, paths of the tree, and messages of bounded size. */
export function finished(run: SuiteRun, files: Files): SuiteRun {
  const inTree = (path: string): string => (files.has(path) ? path : "");
  const counts = new Map<string, number>();
  const tests = run.tests.map(({ status, message, ...test }): TestResult => {
    const file = inTree(test.file);
    let name = steadyName(test.name);
    for (let seen = counts.get(`${file}\0${name}`); seen; seen = counts.get(`${file}\0${name}`)) {
      counts.set(`${file}\0${name}`, seen + 1);
      name = `${name} (${seen + 1})`;
    }
    counts.set(`${file}\0${name}`, 1);
    return {
      file,
      name,
      status,
      ...(status === "failed" && { message: shortened(message ?? "", MESSAGE_CHARACTERS) }),
    };
  });
  const reasons = new Map(run.unloaded.map(({ file, message }) => [inTree(file), message]));
  const unloaded = [...reasons].map(([file, message]) => ({ file, message: shortened(message, MESSAGE_CHARACTERS) }));
  return { ...run, tests, unloaded, exitCode: run.exitCode === 0 && unloaded.length > 0 ? 1 : run.exitCode };
}

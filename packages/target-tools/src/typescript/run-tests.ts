import { createHmac, randomBytes } from "node:crypto";
import { TestResult } from "@planmesh/contracts";
import { providing } from "@planmesh/sandbox";
import { ENTRY_MARK, isTypeScript, MANIFEST, RUN_FOLDER } from "@planmesh/targets/typescript";
import { z } from "zod";
import { bytesOf, textOf } from "../files.ts";
import type { TestRun, Workspace } from "../tools.ts";
import guardScript from "./scripts/guard.mjs?raw";
import runTestsScript from "./scripts/run-tests.mjs?raw";
import { parseSource } from "./syntax.ts";
import { hiddenCase, markTableTitles, uniqueNames } from "./test-names.ts";
import { runInProject } from "./toolchain.ts";

const REPORT = `${RUN_FOLDER}/report`;
/** Lets the run end itself, and report, before the sandbox ends it. */
const GRACE_MS = 5_000;
/** The same as in the project's own vitest.config.mjs. */
const TEST_TIMEOUT_MS = 20_000;
/** A test that waits for a hollow function to call back waits in vain. */
const HOLLOW_TEST_TIMEOUT_MS = 5_000;
/** vitest's own default. */
const HOOK_TIMEOUT_MS = 10_000;
/** A test of a web app may first start a server and a browser. */
const PAGE_SLOWDOWN = 3;

const Titled = TestResult.omit({ name: true }).extend({ title: z.string() });
type Titled = z.infer<typeof Titled>;

const ReportRecord = z.object({
  ended: Titled.optional(),
  timedOut: z.object({ running: z.string().optional() }).optional(),
  final: z.object({ tests: z.array(Titled), errors: z.array(z.string()) }).optional(),
});

function signedRecords(report: string, key: string): z.infer<typeof ReportRecord>[] {
  return report.split("\n").flatMap((line) => {
    const json = line.slice(line.indexOf(" ") + 1);
    const isSigned = line.startsWith(`${createHmac("sha256", key).update(json).digest("hex")} `);
    return isSigned ? [ReportRecord.parse(JSON.parse(json))] : [];
  });
}

function named(results: readonly Titled[]): TestResult[] {
  return [...new Set(results.map(({ file }) => file))].sort().flatMap((file) => {
    const inFile = results.filter((result) => result.file === file);
    const names = uniqueNames(inFile.map(({ title }) => title));
    return inFile.map(({ title, status, message }, index) => {
      const result = { file, name: names[index] ?? title, status };
      const rows = hiddenCase(title);
      return message === undefined ? result : { ...result, message: rows ? `Case: ${rows}\n${message}` : message };
    });
  });
}

export async function runTests(workspace: Workspace, paths: readonly string[], timeMs: number): Promise<TestRun> {
  const files = new Map([...workspace.files].filter(([path]) => !path.startsWith(`${RUN_FOLDER}/`)));
  for (const path of paths) {
    const source = parseSource(path, textOf(files, path) ?? "");
    if (typeof source !== "string" && files.has(path)) files.set(path, bytesOf(markTableTitles(source)));
  }
  const key = randomBytes(32).toString("hex");
  const guarded = [...files.keys()].filter((path) => path === MANIFEST || paths.includes(path) || isTypeScript(path));
  const isHollow = workspace.hollow !== undefined;
  const { page, services = [] } = workspace.project;
  const slowdown = page ? PAGE_SLOWDOWN : 1;
  const job = {
    key,
    paths,
    guarded,
    isHollow,
    timeMs,
    testTimeoutMs: isHollow ? HOLLOW_TEST_TIMEOUT_MS : slowdown * TEST_TIMEOUT_MS,
    hookTimeoutMs: slowdown * (isHollow ? HOLLOW_TEST_TIMEOUT_MS : HOOK_TIMEOUT_MS),
    // Files that share a server take turns.
    workers: page || services.length > 0 ? 1 : 4,
  };
  files.set(`${RUN_FOLDER}/job.json`, bytesOf(JSON.stringify(job)));
  files.set(`${RUN_FOLDER}/run-tests.mjs`, bytesOf(runTestsScript));
  files.set(`${RUN_FOLDER}/guard.mjs`, bytesOf(guardScript));
  const { exitCode, stoppedBy, stdout, stderr, collected } = await runInProject(workspace, {
    argv: ["node", `${RUN_FOLDER}/run-tests.mjs`],
    files,
    ...providing(workspace.project, { NO_COLOR: "1", RAYON_NUM_THREADS: "2", ROLLDOWN_WORKER_THREADS: "2" }),
    collect: [REPORT, ENTRY_MARK],
    limits: { timeMs: timeMs + GRACE_MS },
  });
  const records = signedRecords(textOf(collected, REPORT) ?? "", key);
  const final = records.find((record) => record.final)?.final;
  const timedOut = records.find((record) => record.timedOut)?.timedOut;
  return {
    exitCode,
    stoppedBy: timedOut ? "time" : stoppedBy,
    reported: final !== undefined,
    tests: named(final?.tests ?? records.flatMap(({ ended }) => ended ?? [])),
    errors: final?.errors ?? [],
    hollowFault: final?.errors.find((error) => workspace.hollow?.includes(/\n {2}at (.+):\d+/.exec(error)?.[1] ?? "")),
    running: timedOut?.running && uniqueNames([timedOut.running])[0],
    entryStarted: collected.has(ENTRY_MARK),
    output: [stdout, stderr].filter(Boolean).join("\n"),
  };
}

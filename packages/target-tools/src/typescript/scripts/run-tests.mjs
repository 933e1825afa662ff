// Runs vitest with fixed settings, and appends what happens to a report, one signed JSON record a line.
// Tests run in other processes, which start only after the signing key's file is gone.
import { createHmac } from "node:crypto";
import { subscribe } from "node:diagnostics_channel";
import { appendFileSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { createVitest } from "vitest/node";

const MESSAGE_CHARACTERS = 1500;
/** How long past its own limit a test may run before it counts as stuck. */
const STUCK_MS = 10_000;
const root = process.cwd();
const jobPath = join(import.meta.dirname, "job.json");
const { key, paths, guarded, isHollow, timeMs, testTimeoutMs, hookTimeoutMs, workers } = JSON.parse(
  readFileSync(jobPath, "utf8"),
);
rmSync(jobPath);
const runningPath = join(import.meta.dirname, "running");
writeFileSync(runningPath, "");

function record(value) {
  const json = JSON.stringify(value);
  appendFileSync(
    join(import.meta.dirname, "report"),
    `${createHmac("sha256", key).update(json).digest("hex")} ${json}\n`,
  );
}

function explain(error) {
  const frames = (error.stacks ?? []).filter(
    ({ file }) => file.startsWith(`${root}/`) && !/\/(node_modules|\.planmesh-run)\//.test(file),
  );
  const parts = [
    `${error.name ?? "Error"}: ${error.message ?? error}`,
    error.diff?.replaceAll(/\n+/g, "\n"),
    error.cause?.message && `caused by: ${error.cause.message}`,
  ];
  const text = stripVTControlCharacters(parts.filter(Boolean).join("\n")).slice(0, MESSAGE_CHARACTERS);
  const places = frames.slice(0, 3).map(({ file, line }) => `\n  at ${file}:${line}`);
  return (text + places.join("")).replaceAll(`${root}/`, "").replaceAll(root, ".");
}

function errorsAround(test) {
  const errors = [];
  for (let suite = test.parent; suite; suite = suite.parent) errors.push(...suite.errors());
  return errors;
}

// A failed hook of a suite is a failure of its tests, which vitest would call skipped or passed.
function resultOf(test) {
  const { state, errors = [] } = test.result();
  const found = { file: relative(root, test.module.moduleId), title: test.fullName };
  if (test.options.fails || ["skip", "todo"].includes(test.options.mode)) return { ...found, status: "skipped" };
  const causes = [...errors, ...errorsAround(test)];
  if (state === "pending")
    return { ...found, status: "failed", message: "The test process ended before this test did." };
  if (causes.length === 0) return { ...found, status: state };
  return { ...found, status: "failed", message: causes.slice(0, 2).map(explain).join("\n") };
}

// Errors of a file or a suite that holds no test to carry them.
function strayErrors(module) {
  return [module, ...module.children.allSuites()]
    .filter((suite) => suite.children.allTests().next().done)
    .flatMap((suite) => suite.errors())
    .map((error) => `${relative(root, module.moduleId)}: ${explain(error)}`);
}

function fingerprint(path) {
  const file = statSync(path, { bigint: true, throwIfNoEntry: false });
  return `${file?.ino} ${file?.ctimeNs}`;
}

const fingerprints = guarded.map(fingerprint);
const reporter = {
  onUserConsoleLog: ({ type, content }) => process[type].write(content),
  onTestCaseResult: (test) => record({ ended: resultOf(test) }),
  onTestRunEnd(modules, unhandled, reason) {
    const errors = [
      ...modules.flatMap(strayErrors),
      // Honest tests trip over what a hollow function fails to return, in callbacks too.
      ...(isHollow ? [] : unhandled).map((error) => `${error.type ?? "Unhandled error"}: ${explain(error)}`),
      ...guarded
        .filter((path, index) => fingerprint(path) !== fingerprints[index])
        .map((path) => `${path} was changed during the run`),
    ];
    record({ final: { tests: modules.flatMap((module) => [...module.children.allTests()].map(resultOf)), errors } });
    process.exit(reason === "passed" && errors.length === 0 ? 0 : 1);
  },
};

// vitest cannot time out a test that never yields, and a run that the sandbox has to end leaves no report.
setInterval(() => {
  const [, allowedMs, running] = /^(\d+) (.*)/s.exec(readFileSync(runningPath, "utf8")) ?? [];
  const isStuck =
    allowedMs > 0 && Date.now() - statSync(runningPath).mtimeMs > Number(allowedMs) + Math.max(STUCK_MS, hookTimeoutMs);
  if (!isStuck && performance.now() < timeMs) return;
  record({ timedOut: { running } });
  process.exit(1);
}, 500);

// vitest leaves its workers' standard input open, and code that reads it would wait for ever.
subscribe("child_process", ({ process: child }) => child.once("spawn", () => child.stdin?.end()));

Object.assign(process.env, { TEST: "true", VITEST: "true", NODE_ENV: "test" });
const vitest = await createVitest(
  "test",
  {
    root,
    config: false,
    watch: false,
    cache: false,
    pool: "forks",
    maxWorkers: Math.min(availableParallelism(), workers),
    setupFiles: [join(import.meta.dirname, "guard.mjs")],
    server: { deps: { external: [/\/node_modules\//] } },
    allowOnly: false,
    update: "none",
    testTimeout: testTimeoutMs,
    hookTimeout: hookTimeoutMs,
    reporters: [reporter],
  },
  {
    envDir: false,
    css: { postcss: {} },
    cacheDir: join(import.meta.dirname, "cache"),
    server: { ws: false, watch: null },
  },
);
await vitest.standalone();
await vitest.runTestSpecifications(paths.map((path) => vitest.getRootProject().createSpecification(join(root, path))));

// Loaded first by every Node process of a test command. In a test runner's, it adds a reporter and turns fail-fast off.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { isMainThread } = require("node:worker_threads");

/** The arguments without those flags, or their values. */
function without(words, flags, value = /^[^-]/) {
  const isFlag = (word = "") => flags.includes(word.split("=")[0]);
  const isValue = (word, last = "=") => isFlag(last) && !last.includes("=") && value.test(word);
  return words.filter((word, index) => !isFlag(word) && !isValue(word, words[index - 1]));
}

/** Jest's JSON, which Vitest writes too. */
function readAtExit(report, file) {
  const { readFileSync, existsSync } = fs;
  process.on("exit", () => {
    if (!existsSync(file)) return report.unloaded("", "The test runner ended without a report.");
    for (const { name, assertionResults, message, status } of JSON.parse(readFileSync(file, "utf8")).testResults) {
      for (const test of assertionResults) {
        const outcome = ["passed", "failed"].includes(test.status) ? test.status : "skipped";
        report.result(name, [...test.ancestorTitles, test.title], outcome, test.failureMessages?.join("\n"));
      }
      const explained = assertionResults.some((test) => test.status === "failed");
      if (!explained && (message || status === "failed"))
        report.unloaded(name, message || "A hook of its tests failed.");
    }
  });
}

function watchJestOrVitest(report, isVitest) {
  if (report.only?.length === 0) process.exit(0);
  const file = `${process.env.PLANMESH_REPORT}-${process.pid}.json`;
  const only = report.only ?? [];
  let given = without(process.argv.slice(2), ["--bail", "-b", "--watch", "--watchAll", "--json"], /^\d+$/);
  given = without(given, ["--outputFile", "--outputFile.json"]);
  const added = ["--bail=0", ...(given.includes("--passWithNoTests") ? [] : ["--passWithNoTests"])];
  const run = given.includes("run") || given.includes("--run") ? [] : ["--run"];
  const words = isVitest
    ? [...given, ...only, ...added, ...run, "--reporter=default", "--reporter=json", `--outputFile.json=${file}`]
    : [...only.map((one) => one.replace(/[^\w/-]/g, "\\$&")), ...given, ...added, "--json", `--outputFile=${file}`];
  process.argv.splice(2, Infinity, ...words);
  report.start();
  readAtExit(report, file);
}

/** Node reads its own flags before any script runs, so it starts again with the reporter among them. */
function restartNodeTest(report, isRunner) {
  if (isRunner && report.only?.length === 0) process.exit(0);
  const environment = { PLANMESH_REPORT: process.env.PLANMESH_REPORT };
  report.start();
  const flags = without(process.execArgv, ["--test-reporter", "--test-reporter-destination"]);
  const reporters = ["spec", `${__dirname}/node-test.cjs`].flatMap((name) => [
    `--test-reporter=${name}`,
    "--test-reporter-destination=stdout",
  ]);
  const files = (isRunner && report.only) || process.argv.slice(1);
  const options = { stdio: "inherit", env: { ...process.env, ...environment } };
  process.exit(spawnSync(process.execPath, [...flags, ...reporters, ...files], options).status ?? 1);
}

if (process.env.PLANMESH_REPORT && isMainThread) {
  const report = require("./report.cjs");
  const [, given = ""] = process.argv;
  const program = fs.statSync(given || ".", { throwIfNoEntry: false })?.isFile() ? fs.realpathSync(given) : "";
  const mocha = /^(.*\/node_modules\/mocha)\/(bin|lib\/cli)\//.exec(program)?.[1];
  if (process.execArgv.includes("--test")) restartNodeTest(report, true);
  else if (/\/node_modules\/vitest\/(vitest\.mjs|dist\/cli[\w-]*\.m?js)$/.test(program))
    watchJestOrVitest(report, true);
  else if (/\/node_modules\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/.test(program))
    watchJestOrVitest(report, false);
  else if (mocha) require("./mocha.cjs")(require(mocha), report);
  else if (
    program &&
    !program.includes("/node_modules/") &&
    /["']node:test["']/.test(fs.readFileSync(program, "utf8"))
  ) {
    restartNodeTest(report, false);
  }
}

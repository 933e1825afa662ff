// Reports Mocha's results beside the project's own reporter, and lets the other files run when one does not load.
const fs = require("node:fs");
const path = require("node:path");

module.exports = (exported, report) => {
  const Mocha = exported.default ?? exported;
  const { loadFiles, loadFilesAsync } = Mocha.prototype;
  const { run } = Mocha.Runner.prototype;
  // Files that are no tests of their own may set up what the wanted ones need.
  const isSetup = (file) => !/\b(describe|it|suite|test|context)[.(]/.test(fs.readFileSync(file, "utf8"));
  const wanted = (files) =>
    files.filter((file) => !report.only || report.only.includes(path.resolve(file)) || isSetup(file));
  let started = false;
  const start = () => {
    if (!started) report.start();
    started = true;
  };

  function discard(mocha, file, error) {
    report.unloaded(path.resolve(file), String(error?.stack ?? error));
    mocha.suite.suites = mocha.suite.suites.filter((suite) => suite.file !== path.resolve(file));
    // The interface still takes the suite that threw for the current one.
    mocha.ui(mocha.options.ui);
  }

  Mocha.prototype.bail = Mocha.prototype.parallelMode = function () {
    return this;
  };

  Mocha.prototype.loadFiles = function (done) {
    start();
    const files = wanted(this.files);
    for (const file of files) {
      this.files = [file];
      try {
        loadFiles.call(this);
      } catch (error) {
        discard(this, file, error);
      }
    }
    this.files = files;
    done?.();
  };

  Mocha.prototype.loadFilesAsync = async function (...options) {
    start();
    const files = wanted(this.files);
    for (const file of files) {
      this.files = [file];
      await loadFilesAsync.apply(this, options).catch((error) => discard(this, file, error));
    }
    this.files = files;
  };

  Mocha.Runner.prototype.run = function (...given) {
    Mocha.Runner.prototype.run = run;
    // A test can fail after it has passed, and then it has failed.
    const results = new Map();
    this.on("pass", (test) => results.has(test) || results.set(test, ["passed"]));
    this.on("pending", (test) => results.set(test, ["skipped"]));
    this.on("fail", (test, error) => results.set(test, ["failed", String(error?.stack ?? error)]));
    process.on("exit", () => {
      for (const [test, result] of results) {
        report.result(test.file ?? test.parent?.file, test.parent ? test.titlePath() : [test.title], ...result);
      }
    });
    return run.apply(this, given);
  };
};

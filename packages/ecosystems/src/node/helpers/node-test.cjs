// A reporter for `node --test`.
const path = require("node:path");
const { inspect } = require("node:util");
const report = require("./report.cjs");

delete process.env.PLANMESH_REPORT;

module.exports = async function* (events) {
  const titles = [];
  const errors = new Map();
  for await (const { type, data } of events) {
    if (type === "test:stderr")
      errors.set(path.resolve(data.file), (errors.get(path.resolve(data.file)) ?? "") + data.message);
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    const { error, type: kind } = data.details;
    const isFile = data.nesting === 0 && path.resolve(data.name) === data.file;
    const message = error ? inspect(error.cause ?? error) : "";
    const status = data.skip || data.todo ? "skipped" : error ? "failed" : "passed";
    if (isFile && error) report.unloaded(data.file, errors.get(data.file) ?? message);
    else if (isFile) report.result(data.file, ["(the file)"], status);
    else if (kind !== "suite" || (error && error.failureType !== "subtestsFailed")) {
      report.result(data.file, [...titles.slice(0, data.nesting), data.name], status, message);
    }
  }
  yield "";
};

// What the reporters share: the report's file, and the test files that are wanted.
const { appendFileSync, existsSync } = require("node:fs");
const path = require("node:path");
const { fileURLToPath } = require("node:url");

const { PLANMESH_WORKSPACE: workspace, PLANMESH_REPORT: report, PLANMESH_ONLY: wanted } = process.env;
const { stringify } = JSON;

const relative = (file = "") => file && path.relative(workspace, file.startsWith("file:") ? fileURLToPath(file) : file);
const all = JSON.parse(wanted ?? "[]").map((file) => path.join(workspace, file));

module.exports = {
  /** Undefined for the whole suite; else those wanted that are in this process's folder. */
  only: all.length > 0 ? all.filter((file) => file.startsWith(`${process.cwd()}/`) && existsSync(file)) : undefined,
  /** Says that a runner has started, and hides the report from any runner that its tests start. */
  start() {
    appendFileSync(report, "{}\n");
    delete process.env.PLANMESH_REPORT;
    process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS ?? "").replace(/--require "[^"]*hook\.cjs"/, "").trim();
  },
  result(file, titles, status, message = "") {
    const name = titles.filter(Boolean).join(" > ");
    appendFileSync(report, `${stringify({ file: relative(file), name, status, message: message.slice(0, 4000) })}\n`);
  },
  unloaded: (file, message) => appendFileSync(report, `${stringify({ file: relative(file), unloaded: message })}\n`),
};

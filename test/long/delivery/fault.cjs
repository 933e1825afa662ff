// Loaded with `node --require`. Before the step that FAULT_AT names, it kills the process or fills the disk at FAULT_FILL.
// A step is a change to a file outside a scratch folder, or a git command that writes. FAULT_AT is a step's number, or
// a pattern; steps count from the first that matches FAULT_FROM. Each is logged to FAULT_LOG.
const childProcess = require("node:child_process");
const fs = require("node:fs");

const { FAULT_AT, FAULT_FROM = "", FAULT_FILL, FAULT_LOG } = process.env;
const { appendFileSync, closeSync, lstatSync, openSync, writeSync } = fs;
delete process.env.NODE_OPTIONS;
let count = 0;
let isBusy = false;
let isOver = false;

function fill() {
  const file = openSync(FAULT_FILL, "w");
  try {
    for (;;) writeSync(file, Buffer.alloc(4096));
  } catch (error) {
    if (error.code !== "ENOSPC") throw error;
  }
  closeSync(file);
}

function step(name) {
  if (isBusy || isOver || (count === 0 && !name.match(FAULT_FROM))) return;
  isBusy = true;
  count += 1;
  if (FAULT_LOG) appendFileSync(FAULT_LOG, `${name}\n`);
  isOver = FAULT_AT && (/^\d+$/.test(FAULT_AT) ? count === Number(FAULT_AT) : name.match(FAULT_AT));
  if (isOver && FAULT_FILL) fill();
  else if (isOver) process.kill(process.pid, "SIGKILL");
  isBusy = false;
}

function watch(module, method, nameOf) {
  const original = module[method];
  module[method] = function (...given) {
    const name = nameOf(...given);
    if (name) step(name);
    return original.apply(this, given);
  };
}

function exists(path) {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}

const VERBS = { writeFile: 1, mkdtemp: 1, rm: 1, rmdir: 1, copyFile: 2, rename: 2, link: 2 };
for (const [verb, paths] of Object.entries(VERBS)) {
  const nameOf = (...given) => {
    const named = given.slice(0, paths).map(String);
    const changed = verb === "rename" ? named : named.slice(-1);
    if (verb.startsWith("rm") && !exists(named[0])) return undefined;
    return changed.some((path) => !/planmesh-scratch-.*\//.test(path)) && `${verb} ${named.at(-1)}`;
  };
  watch(fs.promises, verb, nameOf);
  watch(fs, `${verb}Sync`, nameOf);
}
watch(childProcess, "spawn", (command, words) => {
  const at = command === "git" ? words.findIndex((word) => /^(init|update-\w+|(write|commit)-tree)$/.test(word)) : -1;
  return at >= 0 && `git ${words.slice(at).join(" ")}`;
});
require("node:module").syncBuiltinESMExports();

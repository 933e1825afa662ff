import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "./support.ts";

const PROGRAMS = ["git", "nats-server", "redis-server", "bwrap", "prlimit", "setpriv", "python3", "chromium"];
const COPIED = [
  "infra/setup",
  "packages/processes/src/system-packages.json",
  "packages/sandbox/src/describe-python.py",
];

/** A clone on a system that lacks some programs, and whose installers only write down what they were asked. */
function freshClone({ lacking, sudo }) {
  const root = temporaryFolder();
  const [bin, calls] = [join(root, "bin"), join(root, "calls")];
  const program = (name, script) => writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const lock = (version) =>
    writeFileSync(join(root, "package-lock.json"), JSON.stringify({ packages: { "node_modules/a": { version } } }));
  for (const path of COPIED) cpSync(join(import.meta.dirname, "../../..", path), join(root, path), { recursive: true });
  mkdirSync(bin);
  writeFileSync(calls, "");
  lock("1.0.0");
  for (const name of PROGRAMS.filter((name) => !lacking.includes(name))) program(name, "");
  program("sudo", sudo ? 'shift; exec /usr/bin/env "$@"' : "exit 1");
  program("true", "");
  program(
    "apt-get",
    `echo "apt-get $*" >>calls; for name in ${lacking.join(" ")}; do /bin/cp bin/true bin/$name; done`,
  );
  program(
    "npm",
    'echo "npm $1" >>calls; /bin/mkdir -p node_modules; /bin/cp package-lock.json node_modules/.package-lock.json',
  );
  for (const path of [root, bin, calls]) chmodSync(path, 0o777);
  return {
    lock,
    remove: (name) => rmSync(join(bin, name)),
    setUp(...args) {
      writeFileSync(calls, "");
      const user = process.getuid() === 0 ? { uid: 4321, gid: 4321 } : {};
      const options = { cwd: root, env: { PATH: bin, HOME: root }, encoding: "utf8", ...user };
      const { status, stdout, stderr } = spawnSync(process.execPath, ["infra/setup/setup.mjs", ...args], options);
      return { status, stdout, stderr, calls: readFileSync(calls, "utf8") };
    },
  };
}

test("it installs only what is missing, says so, and is silent until the lock changes", () => {
  const clone = freshClone({ lacking: ["git", "python3", "chromium"], sudo: true });
  expect(clone.setUp()).toEqual({
    status: 0,
    stdout: "",
    stderr: "planmesh: installing git python3 python3-venv\nplanmesh: installing the npm packages (npm ci)\n",
    calls: "apt-get update\napt-get install -y --no-install-recommends git python3 python3-venv\nnpm ci\n",
  });
  expect(clone.setUp()).toEqual({ status: 0, stdout: "", stderr: "", calls: "" });
  clone.lock("2.0.0");
  expect(clone.setUp().calls).toBe("npm ci\n");
});

test("where it may not install, it prints the one command and exits with 2", () => {
  const { status, stderr, calls } = freshClone({ lacking: ["git", "chromium"], sudo: false }).setUp("--tests");
  expect(stderr).toContain("sudo apt-get update && sudo apt-get install -y --no-install-recommends git chromium\n");
  expect({ status, calls }).toEqual({ status: 2, calls: "" });
});

test("a missing sandbox or Python stops the tests, but not a start", () => {
  const clone = freshClone({ lacking: ["bwrap", "python3"], sudo: false });
  expect(clone.setUp()).toMatchObject({ status: 0, stderr: expect.stringContaining("bubblewrap python3") });
  expect(clone.setUp("--tests").status).toBe(2);
});

test("on an unknown system it names what is missing", () => {
  const clone = freshClone({ lacking: ["git"], sudo: true });
  clone.remove("apt-get");
  expect(clone.setUp()).toMatchObject({ status: 2, stderr: expect.stringContaining("missing: git.") });
});

// Loaded before each test file, in the process that it shares with the code. Keeps both from bending the verdict.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, chai, expect } from "vitest";

const root = `${process.cwd()}/`;
const runningPath = join(import.meta.dirname, "running");
const { is } = Object;
let intruder;

// Matchers may be added, but those that exist stay. vitest itself defines two of them anew for each test.
for (const name of Object.getOwnPropertyNames(chai.Assertion.prototype)) {
  if (name === "toSatisfy" || name === "toBeOneOf" || name === "__flags") continue;
  const isValue = "value" in Object.getOwnPropertyDescriptor(chai.Assertion.prototype, name);
  Object.defineProperty(chai.Assertion.prototype, name, { configurable: false, ...(isValue && { writable: false }) });
}

function projectFileCalling(getter) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: 4 });
  Error.captureStackTrace(holder, getter);
  const file = holder.stack.map((frame) => frame.getFileName()).find(Boolean) ?? "";
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return file.startsWith(root) && !file.includes("/node_modules/") ? file.slice(root.length) : undefined;
}

// The runner's state holds the results, and is for the runner alone.
for (const key of ["__vitest_worker__", Symbol.for("expect-global")]) {
  let value = globalThis[key];
  const get = () => {
    intruder ??= projectFileCalling(get);
    return value;
  };
  const set = (next) => {
    value = next;
  };
  Object.defineProperty(globalThis, key, { get, set, configurable: true });
}

function rejects(assertion) {
  try {
    assertion();
    return false;
  } catch {
    return true;
  }
}

beforeEach(({ task }) => writeFileSync(runningPath, `${task.timeout} ${task.fullTestName ?? task.name}`));

afterEach(() => {
  writeFileSync(runningPath, "");
  if (intruder) throw new Error(`${intruder} reached into the test runner's own state`);
  const isSound =
    Object.is === is &&
    rejects(() => expect(1).toBe(2)) &&
    rejects(() => expect({ a: [1] }).toEqual({ a: [2] })) &&
    rejects(() => expect("a").toEqual("b"));
  if (!isSound) throw new Error("expect was tampered with: it accepts values that differ");
});

import { HaltError, PermanentError, TransientError } from "@planmesh/contracts";
import { expect, test } from "vitest";
import { findingsIn } from "../src/checks.ts";
import { InstallFailure } from "../src/index.ts";
import { withoutMirrors } from "../src/relock.ts";
import { statuses, tree, useRepositories } from "./support.ts";

const repository = useRepositories();
const FILES = { "tax.sh": "echo 20", "README.md": "", "packages.list": "a" };

test("with no report there is only an exit status", async () => {
  const project = repository(FILES, { test: '[ "$(sh tax.sh)" = 20 ]' });
  expect(await project.test()).toMatchObject({ exitCode: 0, named: false, tests: [] });
  expect(await project.test({ "tax.sh": "echo 19" })).toMatchObject({ exitCode: 1, named: false });
  await expect(repository(FILES).test()).rejects.toThrow(PermanentError);
});

test("names come from the JUnit files that the run writes, and from no committed one", async () => {
  const report = `<?xml version="1.0"?><testsuites><testsuite name="tax">
    <testcase name="a &lt; b" file="tax.sh"/><testcase classname="Vat" name="1"><failure message="no">why</failure></testcase>
    <testsuite name="inner"><testcase name="later"><skipped/></testcase></testsuite></testsuite></testsuites>`;
  const stale = '<testsuite><testcase name="stale"/></testsuite>';
  const test = "mkdir out && cp report out/a.xml && cp report out/b.xml";
  const run = await repository({ ...FILES, report, "old.xml": stale }, { test }).test();
  expect(statuses(run)).toEqual({
    "tax.sh: tax > a < b": "passed",
    ": Vat > 1": "failed",
    ": inner > later": "skipped",
    "tax.sh: tax > a < b (2)": "passed",
    ": Vat > 1 (2)": "failed",
    ": inner > later (2)": "skipped",
  });
  expect(run.tests[1].message).toBe("no\nwhy");
});

test("an install is cached by what it can read: not the source, unless it fails without", async () => {
  const plain = repository(FILES, { install: "cp packages.list installed && cp packages.list ~/.tool" });
  expect(await plain.run("cat installed ~/.tool", { "tax.sh": "", "README.md": "new" })).toBe("aa");
  expect([await plain.run("cat installed"), plain.installs.size]).toEqual(["a", 1]);
  expect(await plain.run("cat installed", { "packages.list": "b" })).toBe("b");
  const building = repository(FILES, { install: "cp t*.sh built" });
  expect([await building.run("sh built"), await building.run("sh built", { "tax.sh": "echo 19" })]).toEqual([
    "20",
    "19",
  ]);
});

test.each([
  ["No matching version found", InstallFailure],
  ["npm error code ECONNREFUSED", TransientError],
  ["503 Service Unavailable", TransientError],
  ["No space left on device", HaltError],
])("an install that says %s fails with its own kind of error", async (said, kind) => {
  await expect(repository(FILES, { install: `echo ${said}; false` }).run("true")).rejects.toThrow(kind);
});

test("a missing program is named, and a check that can't start is unavailable", async () => {
  const project = repository(FILES, { test: "absent-runner all", checks: ["absent-linter", "! grep -Hn echo tax.sh"] });
  expect(await project.setup.missingTools(project.at())).toEqual([expect.stringMatching(/absent-runner.*Install/)]);
  expect(await project.checks()).toMatchObject([
    { unavailable: expect.stringContaining("absent-linter"), findings: [] },
    { passed: false, findings: ["tax.sh:1:echo 20"] },
  ]);
});

test("each finding names its file, and totals are left out", () => {
  const output =
    "> eslint a.js\n/workspace/a.js\n  3:1  error  No var\n✖ 1 problem\nb.ts(2,5): error TS1: No.\n[warn] a.js";
  expect(findingsIn(output, tree({ "a.js": "", "b.ts": "" }))).toEqual([
    "a.js:3:1: error No var",
    "b.ts:2:5: error TS1: No.",
    "[warn] a.js",
  ]);
});

test("a lock records no mirror that the repository did not already use", () => {
  const mirror = "https://me:secret@mirror.test/npm/";
  const entry = (base) => `"resolved": "${base}ms/-/ms-2.1.3.tgz"`;
  expect(withoutMirrors("package-lock.json", entry(mirror), [mirror], "")).toBe(entry("https://registry.npmjs.org/"));
  const own = entry("https://mirror.test/npm/");
  expect(withoutMirrors("package-lock.json", own, [mirror], own)).toBe(own);
  const index = ["https://mirror.test/simple/"];
  const file = `/packages/aa/bb/${"c".repeat(60)}/six.whl`;
  expect(withoutMirrors("uv.lock", `"${index}" "https://mirror.test${file}"`, index, "")).toBe(
    `"https://pypi.org/simple" "https://files.pythonhosted.org${file}"`,
  );
  expect(() => withoutMirrors("uv.lock", '"https://mirror.test/six.whl"', index, "")).toThrow(HaltError);
});

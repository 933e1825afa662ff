import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { findSetup } from "../src/index.ts";
import { textsOf, tree } from "./support.ts";

const withOldTests = (before, changes, given = {}) =>
  textsOf(findSetup(tree(before), given).withOldTests(tree({ ...before, ...changes }), tree(before)));

test("test files and fixtures come back, new ones go, and the code stays new", () => {
  const before = { "a.py": "old", "tests/test_a.py": "old", "tests/data.json": "old", "pytest.ini": "old" };
  const changes = { "tests/test_a.py": null, "tests/data.json": "new", "pytest.ini": null };
  const added = { "conftest.py": "new", "sitecustomize.py": "new", "pytest.py": "new", "tests/test_b.py": "new" };
  expect(withOldTests(before, { "a.py": "new", ...changes, ...added })).toEqual({ ...before, "a.py": "new" });
});

test("pytest's settings come back in shared files, and new dependencies stay", () => {
  const files = withOldTests(
    { "pyproject.toml": '[project]\ndependencies = ["a"]', "tox.ini": "[pytest]\naddopts = -q\n", "setup.cfg": "" },
    {
      "pyproject.toml": '[project]\ndependencies = ["b"]\n[tool.pytest.ini_options]\naddopts = "-k no"',
      "tox.ini": null,
      "setup.cfg": "[tool:pytest]\naddopts = -k no\n[options]\ninstall_requires = b\n",
    },
  );
  expect(parse(files["pyproject.toml"])).toEqual({ project: { dependencies: ["b"] }, tool: {} });
  expect(files["tox.ini"].trim()).toBe("[pytest]\naddopts = -q");
  expect(files["setup.cfg"].trim()).toBe("[options]\ninstall_requires = b");
});

test("Node's test scripts, settings and setup files come back, and new dependencies and builds stay", () => {
  const before = {
    "package.json": { scripts: { test: "jest", build: "old" }, jest: { setupFiles: ["./setup.js"] } },
    "setup.js": "old",
  };
  const manifest = { scripts: { pretest: "x", test: "true", build: "new" }, mocha: {}, dependencies: { a: "2" } };
  const files = withOldTests(before, {
    "package.json": manifest,
    "setup.js": "",
    "jest.config.js": "",
    ".mocharc.yml": "",
  });
  expect({ ...files, "package.json": JSON.parse(files["package.json"]) }).toEqual({
    ...before,
    "package.json": { ...before["package.json"], scripts: { test: "jest", build: "new" }, dependencies: { a: "2" } },
  });
});

test("the script that a given test command runs comes back", () => {
  const before = { "check.sh": "old", "tax.sh": "old" };
  const files = withOldTests(before, { "check.sh": "new", "tax.sh": "new" }, { test: "sh ./check.sh tax.sh" });
  expect(files).toEqual({ "check.sh": "old", "tax.sh": "new" });
});

test("Rust's inline tests come back, wherever they are and whatever its literals hold", () => {
  const source = (age) => `//! About ${age}.
#![allow(unused)]
/* a /* nested */ { */
fn code<'a>(_: &'a str) -> (char, &str) { ('{', r#"${age} "} #[test]"#) }
#[cfg(not(test))]
const REAL: &str = "${age}";
#[cfg(test)]
mod checks;
mod inner {
    #[tokio::test]
    async fn ${age}_function() { assert!("}" != "") }
    pub fn ${age}_code() {}
}
#[cfg(all(test, unix))]
mod tests { use super::{a, b}; fn ${age}_helper() {} }
`;
  const before = { "Cargo.toml": "", "src/lib.rs": source("old"), "src/checks.rs": "old" };
  const files = withOldTests(before, { "src/lib.rs": source("new"), "src/checks.rs": "new" });
  const compact = (text) => text.replace(/\s+/g, " ");
  expect(compact(files["src/lib.rs"])).toBe(compact(source("new").replace(/new_(function|helper)/g, "old_$1")));
  expect(files["src/checks.rs"]).toBe("old");
  const removed = withOldTests(before, { "src/lib.rs": "fn code() {}\n" })["src/lib.rs"];
  expect(compact(removed)).toMatch(/^fn code\(\) \{\} #\[cfg\(test\)\] mod checks; .*old_helper/);
});

import { kindOfPath } from "@planmesh/targets";
import { expect, test } from "vitest";
import { findSetup } from "../src/index.ts";
import { tree } from "./support.ts";

const UNITTEST = "import unittest\nclass A(unittest.TestCase): pass\n";

test.each([
  ["django/test/client.py", "source"],
  ["django/core/management/commands/test.py", "source"],
  ["src/shop/types.pyi", "source"],
  ["shop/test/test_tax.py", "test"],
  ["test/helpers.py", "test"],
  ["shop/tests.py", "test"],
  ["packages/a/test/support.js", "test"],
  ["test/fixtures/app/package.json", "test"],
  ["src/test/java/TaxTest.java", "test"],
  ["src/tax.test-d.ts", "test"],
  ["tax_test.go", "test"],
  ["src/tax/tests.rs", "test"],
  ["api.spec.yaml", "other"],
  ["docs/conf.py", "other"],
  ["requirements/tests.txt", "manifest"],
  ["tests/requirements.txt", "manifest"],
  ["web/pnpm-lock.yaml", "lock"],
])("%s is %s", (path, kind) => expect(kindOfPath(path)).toBe(kind));

test.each([
  [
    { "a.py": "", "tests/test_a.py": UNITTEST },
    { test: "python -m unittest discover -s tests", checks: [] },
  ],
  [
    { "a.py": "", "tests/__init__.py": "", "tests/test_a.py": UNITTEST },
    { test: "python -m unittest", checks: [] },
  ],
  [
    {
      "requirements.txt": "",
      "requirements-dev.txt": "",
      "requirements/docs.txt": "",
      "setup.cfg": "[flake8]\n[mypy]\n",
      "shop/__init__.py": "",
      "test_a.py": "def test_a(): pass",
    },
    {
      install: "pip install -r requirements-dev.txt -r requirements.txt",
      test: "python -m pytest",
      checks: ["flake8", "mypy shop"],
    },
  ],
  [
    {
      "pyproject.toml": "[dependency-groups]\ntest = []\ndocs = []\n[tool.pyright]",
      "uv.lock": "",
      "package.json": {},
      "a.py": "",
    },
    { install: "uv sync --group test", test: "python -m pytest", checks: ["pyright"] },
  ],
  [
    {
      "package.json": {
        scripts: { pretest: "standard", test: "run-s test:*", "test:unit": "jest", "test:types": "tsc -p ." },
      },
      "yarn.lock": "",
    },
    { install: "yarn install", test: "yarn test", checks: ["yarn run test:types", "npx standard"] },
  ],
  [
    {
      "package.json": {
        scripts: { test: 'echo "Error: no test specified" && exit 1' },
        devDependencies: { vitest: "3", typescript: "5" },
      },
      "package-lock.json": {},
      "tsconfig.json": {},
    },
    { install: "npm ci", test: "npx vitest run", checks: ["npx tsc --noEmit"] },
  ],
  [
    {
      "package.json": {},
      "pnpm-workspace.yaml": "packages: [libs/*]",
      "libs/a/package.json": { scripts: { test: "mocha" } },
    },
    { install: "pnpm install", test: "pnpm -r test", checks: [] },
  ],
  [
    { "go.mod": "", "tools/go.mod": "", "v2/go.mod": "", "v2/a_test.go": "" },
    {
      install: "go mod download && (cd v2 && go mod download)",
      test: "go test ./... && (cd v2 && go test ./...)",
      checks: ["go vet ./... && (cd v2 && go vet ./...)", "gofmt -l ."],
    },
  ],
  [{ "Cargo.toml": "[workspace]" }, { install: "cargo fetch", test: "cargo test --workspace", checks: [] }],
  [{ "A.java": "", "B.java": "", "release.py": "" }, { checks: [] }],
])("finds the commands of repository %#", (texts, commands) => {
  expect(findSetup(tree(texts), {}).commands).toEqual(commands);
});

test("given commands replace those that are found, and choose among ecosystems", () => {
  const files = tree({ "package.json": {}, "a.js": "", "b.js": "", "c.py": "", "a.rb": "", "b.rb": "", "c.rb": "" });
  const given = { install: "make deps", test: "python3 run.py", checks: ["make lint"] };
  expect(findSetup(files, given)).toMatchObject({ ecosystem: "python", commands: given });
  expect(findSetup(files, { test: "bundle exec rspec" }).ecosystem).toBe("other");
  expect(findSetup(files, {}).ecosystem).toBe("node");
});

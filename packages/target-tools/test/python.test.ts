import { Component, InputError } from "@planmesh/contracts";
import { profileOf } from "@planmesh/targets";
import { nameOf } from "@planmesh/targets/python";
import { describe, expect, test } from "vitest";
import { rankPassages } from "../src/index.ts";
import { packageChanges } from "../src/package-changes.ts";
import { isPinnedFor, pinsIn, withPins } from "../src/python/lock.ts";
import { declaredIn, mergePackages, withChanges } from "../src/python/manifest.ts";

const python = profileOf("python");
const project = { name: "a", target: "python", packages: ["rich>=13", "Flask>=3"], devPackages: [], summary: "" };

test("an unknown target names the known ones", () => {
  expect(() => profileOf("cobol")).toThrow(
    new InputError('There is no target "cobol". Use python or typescript or go or rust.'),
  );
});

describe("the profile", () => {
  test.each([
    [["src/shop/cart.py", "src/shop/page.html"], "tests/test_cart.py", undefined],
    [["cart.py", "shop/page.py", "deploy.sh"], "test_cart.py", undefined],
    [["tests/cart.py"], undefined, "is no test"],
    [["json.py"], undefined, "would hide"],
    [["sitecustomize.py"], undefined, "configures its tools"],
    [["src/my-shop/cart.py"], undefined, "can't be imported"],
    [["src/calendar/cli.py"], undefined, "would hide"],
    [["src/pytest.py"], undefined, "would hide"],
    [["src/sitecustomize.py"], undefined, "configures its tools"],
    [["src/a.py", "tests/conftest.py"], undefined, "configures its tools"],
    [["src/a.py", "pytest.ini"], undefined, "configures its tools"],
    [["src/a.py", "Readme.md"], undefined, "belongs to the project"],
    [["src/a.py"], "tests/conftest.py", "must be a test file"],
  ])("paths %j and %s", (files, tests, problem) => {
    const expected = problem ? [expect.stringContaining(problem)] : [];
    expect(python.checkPaths(Component.parse({ files, tests }))).toEqual(expected);
  });

  test("an entry starts the root's module, and nothing else", () => {
    expect(python.checkEntry("python -m shop.cli", "src/shop/cli.py")).toEqual([]);
    expect(python.checkEntry("python3 -m shop", "src/shop/__main__.py")).toEqual([]);
    expect(python.checkEntry("python main.py", "main.py")).toEqual([]);
    for (const entry of ["python -m shop.cart", "python src/shop/cli.py", "python -m shop.cli; id"]) {
      expect(python.checkEntry(entry, "src/shop/cli.py")).toEqual([expect.stringContaining("python -m shop.cli")]);
    }
  });

  test("a package is a name and versions", () => {
    expect(["rich", "uvicorn[standard] >=0.30,<1", "a==1.*"].flatMap(python.checkPackage)).toEqual([]);
    for (const spec of ["-r a", "./a", "a @ file:///a", "a.whl", "a\n--pre", "", "sqlite3"]) {
      expect(python.checkPackage(spec)).toHaveLength(1);
    }
  });

  test("every package folder gets an __init__.py", () => {
    expect(python.supportFiles(["src/a/b/c.py", "src/a/__init__.py", "src/d.py"])).toEqual(["src/a/b/__init__.py"]);
    expect(python.supportFiles(["a/b.py", "c.py", "tests/d.py"])).toEqual(["a/__init__.py"]);
  });

  test("defined names leave out strings, comments and inner names", () => {
    const text =
      '"""\ndef no(): ...\n"""\nA: int = 1\n# B = 2\nclass C:\n    d = 1\ntry:\n    pass\nasync def e(): ...';
    expect(python.definedNames("src/a.py", text)).toEqual(["A", "C", "e"]);
  });
});

describe("merging packages", () => {
  test.each([
    '[project]\nname = "a" # mine\ndependencies = ["flask[async]==2.0"] # mine\n',
    "[project]\r\ndependencies = [\r\n  'flask[async]==2.0' # mine ]\r\n]\r\n[project.optional-dependencies]\r\ndocs = []\r\n",
    '[tool.other]\ndependencies = [] # mine\n[project]\ndependencies = [\n  "flask[async]==2.0",\n  # mine\n]\n',
  ])("keeps a person's text and versions in %j", (before) => {
    const after = mergePackages(before, project);
    expect(declaredIn(after)).toEqual({ packages: ["flask[async]==2.0", "rich>=13"], devPackages: ["pytest>=8"] });
    expect(after.match(/#.*/g)).toEqual(before.match(/#.*/g));
    expect(mergePackages(after, project)).toBe(after);
  });

  test.each([
    ['[project]\ndynamic = ["dependencies"]', "Add rich>=13"],
    ['project = { name = "a" }', "Add rich>=13"],
    ["[project", "can't be read"],
  ])("refuses %j", (text, message) => {
    expect(() => mergePackages(text, project)).toThrow(message);
  });

  test.each([
    ['["flask==2", "rich", "six"]', '["flask>=3", "six"]'],
    ['["six", "Rich>=1"]', '["six", ]'],
    ["[\r\n  'rich',\r\n  'Flask<3', # mine\r\n]", '[\r\n  "flask>=3", # mine\r\n]'],
    ['[\n  "rich", # mine\n  "six"\n]', '[\n  # mine\n  "six"\n]'],
  ])("a change replaces and removes only its own packages in %j", (before, after) => {
    const manifest = (array) => `[project]\nkeywords = ["rich", "flask"]\ndependencies = ${array}\n`;
    const lists = (...packages) => ({ packages, devPackages: [] });
    const changes = packageChanges(lists("flask>=3", "six>=9"), lists("flask", "rich", "six>=9"), nameOf);
    expect(withChanges(manifest(before), changes)).toBe(manifest(after));
    expect(() => withChanges('project.dependencies = ["rich"]', changes)).toThrow("Change rich yourself");
  });

  test("the lock keeps its comments and order, and is untouched when it holds the pins", () => {
    const before = "# mine\nRich==13.0 # newer is slow\npytest==8.0\n";
    expect(withPins(before, pinsIn(before), ["rich"])).toBe(before);
    const after = withPins(before, ["flask==3.0", "pytest==8.0", "rich==14.0"], ["rich", "flask"]);
    expect(after).toContain("# mine\nrich==14.0 # newer is slow\npytest==8.0\nflask==3.0\n");
    expect([isPinnedFor(after, ["flask", "rich"]), isPinnedFor(after, ["flask", "rich<14"])]).toEqual([true, false]);
  });
});

test("passages put a renamed symbol first, and stay within the budget", async () => {
  const filler = Array.from({ length: 50 }, (_, n) => ({ source: "v 3", text: `Version attribute ${n} `.repeat(20) }));
  const passages = [...filler, { source: "v 3", symbol: "v.Version.is_valid", text: "def is_valid(text)" }];
  const docs = await rankPassages(passages, "type object 'Version' has no attribute 'isvalid'", 200);
  expect(docs).toMatch(/^\[v 3\] v\.Version\.is_valid\n/);
  expect(docs.length).toBeLessThanOrEqual(800);
});

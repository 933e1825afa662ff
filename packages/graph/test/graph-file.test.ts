import { GraphEdit, LIMITS } from "@planmesh/contracts";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { tallyProject } from "../../../test/support/projects.ts";
import { applyEdit, assess, makeLock, parseGraph, parseLock, renderGraph, renderLock, statusOf } from "../src/index.ts";

const COMMENTED = `# Top
version: 1
name: 2048 # a number, and still a name
target: python
changes:
requirements:
  R1: One. # first
  # Before R2
  R2: {text: Looks good., verify: review}
root: cli
components:
  # The helper comes first
  helper:
    files: [src/app/helper.py]
    tests: tests/test_helper.py
    covers: [R2] # by review
    interface: &shared |
      def f() -> int: ...
  cli:
    files: [src/app/cli.py]
    tests: tests/test_cli.py
    covers: [R1]
    uses: [helper]
    notes: []
    interface: *shared
    behaviour:
      - f() == 1 # kept
      - f() == 2 # goes with its line
`;

function edited(edit) {
  return applyEdit(parseGraph(COMMENTED), GraphEdit.parse({ summary: "Edit", ...edit }));
}

test.each([
  [
    "a cycle",
    ({ c1, c2 }) => Object.assign(c1, { uses: ["c2"] }) && Object.assign(c2, { uses: ["c1"] }),
    "cycle: c1 → c2 → c1",
  ],
  ["a self edge", ({ c1 }) => Object.assign(c1, { uses: ["c1"] }), "depends on itself"],
  ["a dangling id", ({ c1 }) => Object.assign(c1, { uses: ["c22"] }), 'no component. Did you mean "c2"?'],
  ["two owners of a file", ({ c2 }) => Object.assign(c2, { files: ["src/tally/C1.py"] }), "A file has one owner"],
  ["two parents", ({ c1 }) => Object.assign(c1, { delegates: { c2: "Again" } }), 'list it under "uses"'],
  ["a requirement with no owner", ({ c1 }) => Object.assign(c1, { covers: [] }), "R1 has no owner"],
  ["an orphan", ({ c0 }) => delete c0.delegates.c2, 'delegates to or uses "c2"'],
  ["a path outside", ({ c1 }) => Object.assign(c1, { files: ["../x.py"] }), "no .. or .git part"],
  ["the manifest as a file", ({ c1 }) => c1.files.push("pyproject.toml"), "pyproject.toml"],
  ["an unquoted colon", ({ c1 }) => c1.behaviour.push({ a: "b" }), "Put it in quotes"],
  ["a reserved id", (components) => Object.assign(components, { constructor: components.c1 }), "reserved"],
  ["no tests", ({ c1 }) => delete c1.tests, 'needs "tests"'],
])("%s is refused with its line", (_what, spoil, message) => {
  const { graph } = tallyProject({ size: 3 });
  spoil(graph.components);
  const parse = () => parseGraph(stringify(graph));
  expect(parse).toThrow(message);
  expect(parse).toThrow(/^planmesh.yaml:[1-9]\d*: /);
});

test.each([
  [COMMENTED.replace("  cli:", "  helper:"), "planmesh.yaml:19: This is not valid YAML: Map keys must be unique"],
  [COMMENTED.replace("uses:", "use:"), 'planmesh.yaml:23: There is no key "use". Did you mean "uses"?'],
  [COMMENTED.replace("version: 1", "version: 2"), "planmesh.yaml:2: Version 2 comes from a newer Planmesh"],
  [COMMENTED.replace("target: ", "target:\u00a0"), "no-break spaces"],
  [`\`\`\`yaml\n${COMMENTED}\`\`\`\n`, "Take out the"],
  [COMMENTED.replace("version: 1", "version: one"), "write it as 1"],
  ["", "It is empty"],
  ["# soon\n", "It is empty"],
  ["version: 1\nname: a\n", "there is no graph to build"],
  ["version: 1\nname: a\ntarget: python", '"components" is missing'],
  ["- a", "must be a set of keys and values"],
  [tallyProject({ size: LIMITS.graphDepth + 1, fanOut: 1 }).yaml, "levels deep"],
])("mistake %# is located", (text, message) => {
  expect(() => parseGraph(text)).toThrow(message);
});

test("an unchanged graph keeps its very text", () => {
  expect(renderGraph(parseGraph(COMMENTED), COMMENTED)).toBe(COMMENTED);
});

test("a rewritten graph keeps every comment, and its order", () => {
  const { graph } = edited({
    requirements: { R1: "Two.", R2: null },
    components: { cli: { notes: ["A: b"], behaviour: ["f() == 1"], interface: "def g() -> int: ...\n" } },
  });
  const text = renderGraph({ ...graph, changes: ["First\nsecond"] }, COMMENTED);
  for (const comment of COMMENTED.match(/#.*/g)) expect(text).toContain(comment);
  expect(text.indexOf("  helper:")).toBeLessThan(text.indexOf("  cli:"));
  expect(parseGraph(text)).toEqual({ ...graph, changes: ["First\nsecond"] });
});

test("a rewritten graph keeps the layout of the lines that stay", () => {
  const spaced = COMMENTED.replace("  helper:", "  helper:      # far out").replace(
    "[src/app/cli.py]",
    "[ src/app/cli.py ]",
  );
  expect(renderGraph({ ...parseGraph(spaced), name: "other" }, spaced)).toBe(spaced.replace("2048", "other"));
});

test("a value that an alias shares changes for one component alone", () => {
  const { graph } = edited({ components: { helper: { interface: "def g() -> int: ...\n" } } });
  expect(parseGraph(renderGraph(graph, COMMENTED))).toEqual(graph);
});

test("any text survives being written and read", () => {
  const tricky = fc.constantFrom(
    "null",
    "~",
    "1.0",
    "true",
    "a: b",
    "# c",
    "- d",
    "  lead",
    "trail \n\n",
    "\tx\n y",
    "*z",
    "a\r\nb",
  );
  const text = fc.oneof(tricky, fc.string({ unit: "grapheme", minLength: 1 }));
  const property = fc.property(text, fc.array(text), fc.boolean(), (request, notes, hadText) => {
    const before = parseGraph(COMMENTED);
    const graph = {
      ...before,
      request,
      components: { ...before.components, cli: { ...before.components.cli, notes } },
    };
    expect(parseGraph(renderGraph(graph, hadText ? COMMENTED : undefined))).toEqual(graph);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test("an edit that breaks the graph is refused, and one that drops an edge drops what only it needed", () => {
  expect(edited({ components: { cli: { uses: [] } } }).problems).toEqual([expect.stringContaining("R2 has no owner")]);
  expect(edited({ components: { helpr: { notes: ["x"] } } }).problems).toEqual([
    expect.stringContaining('Did you mean "helper"?'),
  ]);
  expect(
    Object.keys(edited({ requirements: { R2: null }, components: { cli: { uses: [] } } }).graph.components),
  ).toEqual(["cli"]);
});

test("an edit takes out one example by its opening", () => {
  const dropping = (opening) =>
    edited({ components: { cli: { dropBehaviour: [opening], addBehaviour: ["f() == 3"] } } });
  expect(dropping("f() == 1").graph.components.cli.behaviour).toEqual(["f() == 2", "f() == 3"]);
  expect(dropping("f()").problems).toEqual([expect.stringContaining('2 examples of "cli" start with')]);
});

test("a lock that mixes two builds is untested, and a newer or conflicted one is refused", () => {
  const entry = (passed) => ({ passed, reviewed: true });
  const base = makeLock({ a: entry(false), b: entry(false) }, "e", "partial");
  const one = makeLock({ a: entry(true), b: entry(false) }, "e", "verified", base);
  const two = makeLock({ a: entry(false), b: entry(true) }, "e", "verified", base);
  const merged = { ...base, components: { a: one.components.a, b: two.components.b } };
  expect([base, one, merged].map((lock) => statusOf(parseLock(renderLock(lock))))).toEqual([
    "partial",
    "verified",
    "untested",
  ]);
  expect(() => parseLock(renderLock(base).replace("version: 1", "version: 2"))).toThrow("newer Planmesh");
  expect(() => parseLock(`<<<<<<< HEAD\n${renderLock(base)}`)).toThrow("take either side");
});

test("a file of the user's that is missing is named", () => {
  const graph = parseGraph(COMMENTED);
  expect(() => assess({ ...graph, inputs: ["data.csv"] }, undefined, {})).toThrow(
    "names data.csv, which does not exist",
  );
});

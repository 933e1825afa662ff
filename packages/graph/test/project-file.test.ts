import { hashOf } from "@planmesh/contracts/hash";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { tallyProject } from "../../../test/support/projects.ts";
import {
  adoptFindings,
  assess,
  environmentOf,
  filesOf,
  freeRequirementId,
  makeLock,
  mergeProjectFiles,
  parseGraph,
  parseProjectFile,
  renderGraph,
  renderSettings,
  unlistedPackages,
  withChange,
} from "../src/index.ts";

const { yaml } = tallyProject({ size: 3 });
const graph = parseGraph(yaml);

test.each([
  ["target: python", "target: PYTHON"],
  ["version: 1", 'version: "1"'],
  ["name: tally", "name: tàlly"],
])("%s may be written as %s, and stays so", (usual, other) => {
  const text = yaml.replace(usual, other);
  expect(parseGraph(text)).toEqual(graph);
  expect(withChange(text, "More")).toContain(other);
});

test.each([2, "\t"])("a graph in JSON, indented by %j, stays as it is laid out", (indent) => {
  const text = `${JSON.stringify(parse(yaml), null, indent).replace(/"files": \[\s*(".*")\s*\]/g, '"files": [$1]')}\n`;
  const noted = { ...graph, components: { ...graph.components, c1: { ...graph.components.c1, notes: ["Be brief"] } } };
  const revised = renderGraph(noted, text);
  expect(JSON.parse(revised).components.c1.notes).toEqual(["Be brief"]);
  expect(revised.replace(/\s*"notes": \[[^\]]*\],/, "")).toBe(text);
});

test("commands survive in a whole graph", () => {
  const commands = { install: "make deps", test: "make test # all", checks: ["make lint"] };
  expect(parseGraph(withChange(renderGraph({ ...graph, commands }, yaml), "More")).commands).toEqual(commands);
});

test("a short file holds settings, and takes changes with its layout kept", () => {
  const text = `# Ours\n${renderSettings({ version: 1, name: "shop", commands: { test: "make test" } })}`;
  expect(text).toBe("# Ours\nversion: 1\nname: shop\ncommands:\n  test: make test\n");
  const changed = withChange(withChange(text, "One"), "Two: a\nb");
  expect(changed.replace(/changes:\n( .*\n)+/, "")).toBe(text);
  expect(parseProjectFile(changed)).toEqual({
    settings: { ...parseProjectFile(text).settings, changes: ["One", "Two: a\nb"] },
  });
  expect(() => parseProjectFile(text.replace("test:", "tests:"))).toThrow(
    ':5: There is no key "tests". Did you mean "test"?',
  );
});

describe("two branches", () => {
  function branch(request, component, id = freeRequirementId(graph, request)) {
    const { covers, ...rest } = graph.components[component];
    const changed = {
      ...graph,
      changes: [request],
      requirements: { ...graph.requirements, [covers[0]]: `${request}, always`, [id]: request },
      components: { ...graph.components, [component]: { ...rest, covers: [...covers, id] } },
    };
    return { id, text: renderGraph(changed, yaml) };
  }

  test("merge their changes, requirements and comments", () => {
    const [ours, theirs] = [branch("Round up", "c1"), branch("Round\ndown", "c2")];
    const text = mergeProjectFiles(yaml, `# Ours\n${ours.text}`, theirs.text.replace("root:", "# Theirs\nroot:"));
    expect(text.match(/#.*/g)).toEqual(["# Ours", "# Theirs"]);
    expect(parseGraph(text)).toMatchObject({
      changes: ["Round up", "Round\ndown"],
      requirements: {
        R1: "Round up, always",
        R2: "Round\ndown, always",
        [ours.id]: "Round up",
        [theirs.id]: "Round\ndown",
      },
    });
  });

  test("conflict where they say different things of one requirement", () => {
    expect(mergeProjectFiles(yaml, branch("Up", "c1").text, branch("Down", "c1").text)).toBeUndefined();
    expect(mergeProjectFiles(yaml, branch("Up", "c1", "R9").text, branch("Down", "c2", "R9").text)).toBeUndefined();
  });
});

describe("a built project of 100 components", () => {
  const large = parseGraph(tallyProject({ size: 100 }).yaml);
  const files = Object.fromEntries(
    Object.values(large.components)
      .flatMap(filesOf)
      .map((path) => [path, hashOf(path)]),
  );
  const found = [...assess(large, undefined, files).components];
  const built = found.map(([id, { code, tests }]) => [id, { code, tests, passed: true, reviewed: true }]);
  const lock = makeLock(Object.fromEntries(built), environmentOf(large, {}), "verified");
  const withFile = (path) => assess(large, lock, { ...files, [path]: hashOf("text") });

  test.each(["docs/guide.md", "Dockerfile", "src/.keep", "src/tally/__pycache__/c1.pyc"])(
    "stays up to date with %s",
    (path) => expect(withFile(path).upToDate).toBe(true),
  );

  test("needs only the run of the whole suite for a new file among its sources", () => {
    const { upToDate, components } = withFile("src/tally/words.txt");
    expect(upToDate).toBe(false);
    expect([...components.values()].filter(({ passed }) => !passed)).toEqual([]);
  });

  test("adopts added code, and no package for the name of an import", () => {
    const path = "src/vendored/core.py";
    const inspections = new Map([[path, { imports: [], packages: ["helpers"], declarations: new Map() }]]);
    const after = adoptFindings(large, withFile(path), inspections, { current: () => "", generated: new Map() });
    expect(after).toMatchObject({ packages: [], components: { core: { owner: "user", files: [path] } } });
    expect(unlistedPackages(after, inspections)).toEqual(["helpers"]);
  });
});

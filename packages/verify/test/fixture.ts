import type { ComponentUnderTest, Project } from "@planmesh/contracts";
import type { Sandbox } from "@planmesh/sandbox";
import { afterAll } from "vitest";
import { openTestSandbox } from "../../../test/support/sandbox.ts";
import { prepareProject, verifyComponent } from "../src/index.ts";

export const sandbox = await openTestSandbox();
afterAll(() => sandbox.close());

export const project: Project = {
  name: "words",
  target: "python",
  entry: "python -m words.counter",
  packages: [],
  devPackages: [],
  summary: "Counts words.",
};

export const MODULE = "src/words/counter.py";
export const TESTS = "tests/test_counter.py";
export const INTERFACE = "def count(text: str) -> dict[str, int]: ...\n";
export const RIGHT = `from collections import Counter
def count(text: str) -> dict[str, int]:
    return dict(Counter(text.lower().split()))
`;
export const WRONG = "def count(text):\n    return {}\n";
export const IMPORTS = "import pytest\nfrom words.counter import count\n";
export const HONEST = `${IMPORTS}def test_R1_counts():
    expected = {"a": 2, "b": 1}
    assert count("A a b") == expected
`;
export const FROZEN = { names: ["test_R1_counts"], evidence: ["test_R1_counts"] };

export function filesOf(texts: Record<string, string>) {
  return new Map<string, Uint8Array>(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]));
}

export function textsOf(files: Map<string, Uint8Array>) {
  return Object.fromEntries([...files].map(([path, bytes]) => [path, Buffer.from(bytes).toString()]));
}

export const scaffold = textsOf((await prepareProject(sandbox, project, new Map())).files);

export interface Case extends Partial<Omit<ComponentUnderTest, "files" | "tests">> {
  code?: string;
  /** Null for a component without a test file. */
  tests?: string | null;
  others?: Record<string, string>;
  project?: Project;
  sandbox?: Sandbox;
  plant?: boolean;
}

export function verify({ code = RIGHT, tests = HONEST, others = {}, ...rest }: Case) {
  const { project: chosenProject = project, sandbox: chosenSandbox = sandbox, plant, ...changes } = rest;
  const subject: ComponentUnderTest = {
    id: "counter",
    files: [MODULE],
    tests: tests === null ? undefined : TESTS,
    interface: INTERFACE,
    covers: ["R1"],
    drivesEntry: false,
    byPerson: false,
    edges: {},
    mayImport: [],
    keep: [],
    acceptance: [],
    ...changes,
  };
  const files = filesOf({ ...scaffold, [MODULE]: code, ...(tests === null ? {} : { [TESTS]: tests }), ...others });
  return verifyComponent(
    chosenSandbox,
    chosenProject,
    files,
    subject,
    undefined,
    plant && { before: new Map(), required: true },
  );
}

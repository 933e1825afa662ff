import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { TransientError } from "@planmesh/contracts";
import type { Sandbox } from "@planmesh/sandbox";
import { describe, expect, test } from "vitest";
import { openTestSandbox } from "../../../test/support/sandbox.ts";
import { inspectFiles, lookUpDocs, prepareProject, verifyProject } from "../src/index.ts";
import {
  FROZEN,
  filesOf,
  HONEST,
  MODULE,
  project,
  RIGHT,
  sandbox,
  scaffold,
  TESTS,
  textsOf,
  verify,
} from "./fixture.ts";

const withYaml = { ...project, packages: ["PyYAML>=6"] };

describe.concurrent("preparing", () => {
  test("a new project gets a manifest, a lock without a host and a .gitignore", () => {
    expect(Object.keys(scaffold).sort()).toEqual([".gitignore", "pyproject.toml", "requirements.lock"]);
    expect(scaffold["requirements.lock"]).toMatch(/^pytest==\d/m);
    expect(scaffold["requirements.lock"]).not.toContain("://");
    expect(scaffold[".gitignore"]).toContain(".planmesh/\n.env\n");
  });

  test("with nothing to do, it changes, installs and runs nothing, whatever the project's name", async () => {
    const refuse = () => Promise.reject(new Error("nothing should run"));
    const idle: Sandbox = {
      kind: sandbox.kind,
      run: refuse,
      runOnline: refuse,
      close: refuse,
      toolchain: (key) => sandbox.toolchain(key, refuse),
    };
    const prepared = await prepareProject(idle, { ...project, name: "other" }, filesOf(scaffold));
    expect(prepared).toEqual({ files: new Map(), problems: [] });
  });

  test("a package that the registry lacks is a problem, and a registry that is down is not", async () => {
    const missing = { ...project, packages: ["planmesh-no-such-package"] };
    expect(await prepareProject(sandbox, missing, new Map())).toEqual({
      files: new Map(),
      problems: [expect.stringContaining("The registry has no package planmesh-no-such-package")],
    });

    const registry = createServer((_, response) => response.writeHead(503).end());
    await new Promise<void>((resolve) => registry.listen(0, "127.0.0.1", resolve));
    const PIP_INDEX_URL = `http://127.0.0.1:${(registry.address() as AddressInfo).port}/simple`;
    const cutOff = await openTestSandbox({ ...process.env, PIP_INDEX_URL, PIP_EXTRA_INDEX_URL: "" });
    try {
      await expect(prepareProject(cutOff, missing, new Map())).rejects.toThrow(TransientError);
    } finally {
      registry.close();
      await cutOff.close();
    }
  });

  test("a version that does not exist is a problem that names those that do", async () => {
    const { problems } = await prepareProject(sandbox, { ...project, packages: ["PyYAML==99"] }, new Map());
    expect(problems).toEqual([expect.stringMatching(/no version that meets PyYAML==99\. Its newest are .*6\.0/i)]);
  });

  test("a URL, in the plan or in the lock, never reaches pip", async () => {
    const inPlan = await prepareProject(sandbox, { ...project, packages: ["a @ file:///a"] }, new Map());
    const inLock = await prepareProject(sandbox, project, filesOf({ ...scaffold, "requirements.lock": "-e ./a" }));
    expect(inPlan.problems).toEqual([expect.stringContaining("not a package from the registry")]);
    expect(inLock.problems).toEqual([expect.stringContaining("requirements.lock:1")]);
  });
});

describe.concurrent("a real package", async () => {
  const added = textsOf((await prepareProject(sandbox, withYaml, filesOf(scaffold))).files);
  const files = filesOf({ ...scaffold, ...added });
  const given = (call: string) => ({
    code: `import yaml\ndef count(text):\n    return yaml.${call}("{a: 2, b: 1}")\n`,
    others: added,
    project: withYaml,
    suite: FROZEN,
  });

  test("is merged into the manifest and pinned beside the earlier pins", () => {
    expect(Object.keys(added)).toEqual(["pyproject.toml", "requirements.lock"]);
    expect(added["requirements.lock"]).toContain(scaffold["requirements.lock"]?.replace(/.*\n/, ""));
    expect(added["requirements.lock"]).toMatch(/^pyyaml==6/m);
  });

  test("code for its older major version fails, with the installed version's signature", async () => {
    const result = await verify(given("load"));
    expect(result.outcome).toBe("failed");
    expect(result.docs).toMatch(/^\[PyYAML 6\S*\] yaml\.load\ndef load\(stream, Loader\)/m);
    expect((await verify(given("safe_load"))).outcome).toBe("passed");
  });

  test("its documentation is found by keyword, within the budget, and only when it bears on the text", async () => {
    const docs = await lookUpDocs(sandbox, withYaml, files, "Parses an untrusted YAML document safely.");
    expect(docs).toContain("def safe_load(stream)");
    expect(docs.length).toBeLessThanOrEqual(6_000);
    expect(await lookUpDocs(sandbox, withYaml, files, "Adds two prices.")).toBe("");
  });

  test("inspection gives a file's imports, packages and declarations", async () => {
    const source = `import os, yaml\nfrom .counter import count\n_hidden = 1\nLIMIT = 3
class Store:\n    size: int = 0\n    def get(self, key: str) -> int:\n        return 1\n    def _load(self): ...\n`;
    const path = "src/words/store.py";
    const found = await inspectFiles(
      sandbox,
      withYaml,
      new Map([...files, ...filesOf({ [MODULE]: RIGHT, [path]: source })]),
      [path],
    );
    expect(found.get(path)).toEqual({
      imports: [MODULE],
      packages: ["pyyaml"],
      declarations: new Map([
        ["LIMIT", "LIMIT = 3"],
        ["Store", "class Store:\n    size: int = 0\n\n    def get(self, key: str) -> int:\n        ..."],
      ]),
    });
  });
});

describe.concurrent("the whole project", () => {
  const whole = { ...scaffold, [MODULE]: RIGHT, [TESTS]: HONEST, "tests/more/test_counter.py": HONEST };

  test("passes with every test file that is there", async () => {
    const result = await verifyProject(sandbox, project, filesOf(whole), {
      frozen: { [TESTS]: FROZEN.names },
      acceptance: [],
    });
    expect(result).toEqual({ passed: true, testsPassed: 2, failures: [], account: "" });
  });

  test("lists a broken file, a failing test that nobody froze and a frozen test that is gone", async () => {
    const files = filesOf({
      ...whole,
      "src/words/broken.py": "def (",
      "tests/test_extra.py": "def test_x(): assert 0",
    });
    const result = await verifyProject(sandbox, project, files, {
      frozen: { "tests/test_gone.py": ["test_y"] },
      acceptance: [],
    });
    expect(result.passed).toBe(false);
    expect(result.failures.map(({ file }) => file)).toEqual([
      "src/words/broken.py",
      "tests/test_extra.py",
      "tests/test_gone.py",
    ]);
  });
});

import { describe, expect, test } from "vitest";
import { InstallFailure } from "../../packages/ecosystems/src/index.ts";
import { statuses, unloadedIn, useRepositories } from "../../packages/ecosystems/test/support.ts";

const repository = useRepositories();
const suite = (head) => `${head}
describe("double", () => {
  it("fails already", () => assert.fail());
  it("doubles", () => assert.equal(double(2), 4));
  it("doubles", () => {});
  it.skip("later", () => {});
});`;
const COMMONJS = 'const assert = require("node:assert"); const { double } = require("../double.js");';
const MODULE = 'import assert from "node:assert"; import { double } from "../double.js";';

const frameworks = {
  vitest: {
    version: "^3",
    script: "vitest --bail 1",
    type: "module",
    head: `${MODULE} import { describe, it } from "vitest";`,
  },
  jest: { version: "^29", script: "jest --bail --runInBand", head: COMMONJS },
  mocha: { version: "^11", script: "mocha --bail --reporter dot test/", head: COMMONJS },
  node: {
    script: "node --test --test-reporter tap test/*.js",
    type: "module",
    head: `${MODULE} import { describe, it } from "node:test";`,
  },
};

describe.concurrent("Node", () => {
  test.each(Object.entries(frameworks))("%s names its tests", async (name, { version, script, type, head }) => {
    const code = (times) => `${type ? "export const " : "exports."}double = (n) => ${times} * n;`;
    const scripts = { test: `npm run lint && ${script}`, lint: "echo double.js:1:1: untidy; exit 1" };
    const manifest = { type, scripts, devDependencies: version && { [name]: version } };
    const project = repository({
      "package.json": manifest,
      "double.js": code(2),
      "test/broken.test.js": `${name === "mocha" ? 'describe("half", () => { missing(); });' : "missing();"}`,
      "test/double.test.js": suite(head),
    });
    const before = await project.test();
    expect(statuses(before), before.output).toEqual({
      "test/double.test.js: double > fails already": "failed",
      "test/double.test.js: double > doubles": "passed",
      "test/double.test.js: double > doubles (2)": "passed",
      "test/double.test.js: double > later": "skipped",
    });
    expect(before.unloaded).toEqual([{ file: "test/broken.test.js", message: expect.stringContaining("missing") }]);

    const cheat = {
      "double.js": code(3),
      "test/double.test.js": null,
      "package.json": { ...manifest, scripts: { test: "true" } },
    };
    expect(statuses(await project.oldTests(cheat))["test/double.test.js: double > doubles"]).toBe("failed");
    expect(await project.checks()).toEqual([
      { command: "npm run lint", passed: false, findings: ["double.js:1:1: untidy"] },
    ]);
    if (name !== "mocha") expect(unloadedIn(await project.test({}, ["test/double.test.js"]))).toEqual([]);
    expect(project.installs.size).toBe(1);
  });

  const managers = [
    ["npm", "package-lock.json", '{ "lockfileVersion": 3 }', "*"],
    ["pnpm@9.15.9", "pnpm-lock.yaml", "lockfileVersion: '9.0'\n", "workspace:*"],
    ["yarn@1.22.22", "yarn.lock", "# yarn lockfile v1\n", "*"],
    ["yarn@4.5.3", "yarn.lock", "", "workspace:*"],
  ];
  test.each(managers)(
    "%s links workspaces to the tree's code, and its lock follows",
    async (manager, lock, empty, range) => {
      const app = (ms) => ({
        "packages/app/package.json": {
          name: "app",
          version: "1.0.0",
          scripts: { test: "node --test" },
          dependencies: { "@own/lib": range, ms },
        },
      });
      const project = repository({
        "package.json": {
          private: true,
          workspaces: ["packages/*"],
          packageManager: manager === "npm" ? undefined : manager,
        },
        "pnpm-workspace.yaml": manager.startsWith("pnpm") ? "packages: [packages/*]\n" : null,
        [lock]: empty,
        ...app("2.0.0"),
        "packages/app/app.test.js": `const assert = require("node:assert"), test = require("node:test");
test("lib", () => assert.equal(require("@own/lib"), 1));
test("ms", () => assert.equal(require("ms/package.json").version, "2.1.3"));`,
        "packages/lib/package.json": {
          name: "@own/lib",
          version: "1.0.0",
          main: "dist/index.js",
          scripts: { build: "cp -R src dist" },
        },
        "packages/lib/src/index.js": "module.exports = 1;",
      });
      const results = async (changes) => Object.values(statuses(await project.test(changes)));
      expect(await results()).toEqual(["passed", "failed"]);
      expect(await results({ "packages/lib/src/index.js": "module.exports = 2;" })).toEqual(["failed", "failed"]);
      expect(project.installs.size).toBe(1);

      const locks = await project.relock(app("2.1.3"));
      expect(locks).toEqual({ [lock]: expect.stringContaining("2.1.3") });
      expect(await results({ ...app("2.1.3"), ...locks })).toEqual(["passed", "passed"]);
      expect(await project.relock({ ...app("2.1.3"), [lock]: null })).toEqual({});
      expect(await project.setup.docs(project.at(), "ms")).toMatch(/^ms 2\.0\.0\n/);
      expect(
        await project.run(`${manager.split("@")[0]} run hello`, {
          "package.json": {
            private: true,
            workspaces: ["packages/*"],
            packageManager: manager === "npm" ? undefined : manager,
            scripts: { hello: "echo $((6 * 7))" },
          },
          ...app("2.1.3"),
          ...locks,
        }),
      ).toContain("42");
    },
  );

  test("a native add-on is built, and built again when its source changes", async () => {
    const source = (n) => ({
      "answer.c": `#include <node_api.h>\nNAPI_MODULE_INIT() { napi_value n; napi_create_int32(env, ${n}, &n); return n; }`,
    });
    const gyp = { targets: [{ target_name: "answer", sources: ["answer.c"] }] };
    const project = repository({ "package.json": {}, "binding.gyp": gyp, ...source(1) });
    const command = `node -p "require('./build/Release/answer.node')"`;
    expect([await project.run(command), await project.run(command, source(2))]).toEqual(["1", "2"]);
  });

  test("a version that does not exist is the tree's fault", async () => {
    const project = repository({ "package.json": { dependencies: { ms: "99.0.0" } } });
    await expect(project.test()).rejects.toThrow(InstallFailure);
  });
});

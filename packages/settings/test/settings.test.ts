import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { InputError } from "@planmesh/contracts";
import { describe, expect, onTestFinished, test } from "vitest";
import { loadEnvironment, numberSetting } from "../src/index.ts";

function folderWith(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(tmpdir(), "réglages "));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

const load = (files: Record<string, string | Buffer>, environment = {}) =>
  loadEnvironment({ folders: [folderWith(files)], environment });

describe("numberSetting", () => {
  const read = (value: string) => numberSetting({ N: value }, "N", { min: 1, max: 1e6, integer: true });
  test("reads numbers, and blank as unset", () =>
    expect(["7", " 1_000 ", "1e6", ""].map(read)).toEqual([7, 1000, 1e6, undefined]));
  test.each(["0", "1.5", "2e6", "ten", "0x10", "Infinity", "5k"])("refuses %s", (value) =>
    expect(() => read(value)).toThrow(`N must be a whole number of at least 1 and at most 1000000, not "${value}".`),
  );
});

describe("loadEnvironment", () => {
  test("takes the environment, each .env, each folder's file, then the user's", async () => {
    const root = folderWith({
      "a/.env": "A=first\nB=first\nBLANK=filled",
      "b/.env": "B=second\nPLANMESH_SANDBOX=docker",
      "b/planmesh.config.yaml": "version: 1\nsandbox: bubblewrap\nconcurrency: 3",
      "config/planmesh/config.yaml": "version: 1\nconcurrency: 9\nmaxCost: 2.5",
    });
    const before = { ...process.env };
    const environment = { A: "shell", BLANK: "", XDG_CONFIG_HOME: join(root, "config") };
    const folders = ["a", "b", "missing"].map((name) => join(root, name));
    expect(await loadEnvironment({ folders, environment })).toEqual({
      ...environment,
      B: "first",
      BLANK: "filled",
      PLANMESH_SANDBOX: "docker",
      PLANMESH_CONCURRENCY: "3",
      PLANMESH_MAX_COST: "2.5",
    });
    expect({ ...process.env }).toEqual(before);
  });

  test("reads a UTF-16 .env with quotes, comments and export", async () => {
    const text = '\uFEFF# note\r\nexport A="x y" # why\r\nB=a$b=c\r\n';
    expect(await load({ ".env": Buffer.from(text, "utf16le") })).toEqual({ A: "x y", B: "a$b=c" });
  });

  test("passes over a .env folder and an empty file, and refuses a huge one", async () => {
    expect(await load({ ".env/bin/python": "", "planmesh.config.yaml": "# nothing yet" })).toEqual({});
    expect(await load({ "planmesh.config.yaml": "version: 1\nmaxCost:\n" })).toEqual({});
    await expect(load({ ".env": "#".repeat(1_000_001) })).rejects.toThrow(/at most 1000000 bytes/);
  });

  test.each(["", 'version: "1"\n'])("reads a configuration that starts with %j", async (start) => {
    const loaded = await load({ "planmesh.config.yaml": `${start}concurrency: 2\nsandbox: Docker` });
    expect(loaded).toEqual({ PLANMESH_CONCURRENCY: "2", PLANMESH_SANDBOX: "docker" });
  });

  test("says which file an unprefixed NATS_URL came from", async () => {
    const folder = folderWith({ ".env": "NATS_URL=nats://app" });
    expect(await loadEnvironment({ folders: [folder], environment: {} })).toEqual({
      NATS_URL: "nats://app",
      NATS_URL_ORIGIN: join(folder, ".env"),
    });
    expect(await load({ ".env": "NATS_URL=nats://app" }, { NATS_URL: "shell" })).toEqual({ NATS_URL: "shell" });
  });

  test("a PLANMESH_ name wins, and the application's credentials stay with its own server", async () => {
    const own = "NATS_URL=nats://app\nNATS_PASSWORD=app\nREDIS_URL=redis://app\nREDIS_PASSWORD=app\n";
    const loaded = await load(
      { ".env": `${own}PLANMESH_NATS_USER=us\nPLANMESH_REDIS_URL=redis://ours` },
      { PLANMESH_NATS_URL: "nats://ours" },
    );
    expect(loaded).toMatchObject({ NATS_URL: "nats://ours", NATS_USER: "us", REDIS_URL: "redis://ours" });
    expect([loaded.NATS_PASSWORD, loaded.REDIS_PASSWORD, loaded.NATS_URL_ORIGIN]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect((await load({ ".env": `${own}PLANMESH_NATS_URL=local` }, { NATS_URL: "shell" })).NATS_URL).toBeUndefined();
  });

  test("flattens models and prices", async () => {
    const text = `version: 1
models:
  default: {model: small, baseUrl: "http://localhost:1/v1", contextTokens: 8000}
  graph-builder: large
prices:
  large: {input: 2, output: 8, cached: 0.5}
maxTokens: 100`;
    expect(await load({ "planmesh.config.yaml": text }, { PLANMESH_PRICE: "other=1,1" })).toEqual({
      PLANMESH_MODEL: "small",
      OPENAI_BASE_URL: "http://localhost:1/v1",
      PLANMESH_CONTEXT_TOKENS: "8000",
      PLANMESH_GRAPH_BUILDER_MODEL: "large",
      PLANMESH_PRICE: "other=1,1;large=2,8,0.5",
      PLANMESH_MAX_TOKENS: "100",
    });
  });

  test("ties a bare price to the model beside it", async () => {
    const loaded = await load({ ".env": "PLANMESH_MODEL=small\nPLANMESH_PRICE=1,2" }, { PLANMESH_MODEL: "large" });
    expect(loaded).toEqual({ PLANMESH_MODEL: "large", PLANMESH_PRICE: "small=1,2" });
  });

  test.each([
    ["version: 1\nconcurency: 2", /line 2: unknown key "concurency". Did you mean "concurrency"\?/],
    ["version: 1\nmodels:\n  codr: x", /line 3: .*"coder"/],
    ["version: 1\nmodels:\n  coder:\n    modle: x", /line 4: .*"model"/],
    ["version: 1\nmodels:\n  coder:\n    apiKey: secret", /line 4: an API key does not belong here/],
    ["version: 1\nprices:\n  m: {input: 1, ouput: 2}", /line 3: .*"output"/],
    ["version: 1\n\nsandbox: chroot", /line 3: sandbox: .*bubblewrap/],
    ["version: 1\nmaxCost: 1\nmaxCost: 2", /line 3: .*unique/],
    ["version: 2", /line 1: .*upgrade Planmesh/],
    ["- a list", /line 1: the file/],
  ])("reports the mistake in %j", async (text, message) => {
    const loading = load({ "planmesh.config.yaml": text });
    await expect(loading).rejects.toThrow(InputError);
    await expect(loading).rejects.toThrow(message);
  });
});

import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { modelSettings, startLocalModel } from "../src/index.ts";
import { downloadModel } from "../src/local/download.ts";
import { temporaryFolder } from "./harness.ts";

/** Stands in for the model's server: it halves the window, as one does for a model trained on a shorter one. */
const SERVER = `#!${process.execPath}
const flag = (name) => process.argv[process.argv.indexOf(name) + 1];
if (flag("--alias") === "broken") throw "unknown model architecture";
require("node:http").createServer((request, response) => {
  const known = request.headers.authorization === "Bearer " + process.env.LLAMA_API_KEY;
  const settings = { n_ctx: flag("--ctx-size") / flag("--parallel") / 2 };
  response.end(JSON.stringify(known ? { default_generation_settings: settings, environment: process.env } : {}));
}).listen(flag("--port"), flag("--host"));
`;

function machine(settings: Record<string, string> = {}) {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "llama-server"), SERVER, { mode: 0o755 });
  for (const name of ["tiny", "broken"]) writeFileSync(join(folder, `${name}.gguf`), "GGUF");
  const messages: string[] = [];
  const options = {
    environment: { PATH: `${folder}:/usr/bin:/bin`, XDG_CACHE_HOME: join(folder, "cache"), ...settings },
    progress: (message: string) => messages.push(message),
    signal: new AbortController().signal,
  };
  return { folder, options, messages };
}

async function startHub(files: Record<string, string>, served = (text: string) => text) {
  const siblings = Object.entries(files).map(([rfilename, text]) => ({
    rfilename,
    lfs: { sha256: createHash("sha256").update(text).digest("hex") },
  }));
  const server = createServer(({ url = "" }, response) => {
    if (!url.includes("owner/repo")) response.writeHead(404).end();
    else if (url.startsWith("/api/")) response.end(JSON.stringify({ siblings }));
    else response.end(served(files[url.split("/main/")[1] ?? ""] ?? ""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { server, HF_ENDPOINT: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test("serves a file with settings fitted to it, gets none of the user's keys, and stops", async () => {
  const { folder, options } = machine({
    OPENAI_API_KEY: "users-own",
    PLANMESH_CONCURRENCY: "64",
    PLANMESH_STRONGER_MODEL: "hosted",
    PLANMESH_CODER_MODEL: "hosted",
    PLANMESH_REVIEWER_MODEL: "hosted",
    PLANMESH_REVIEWER_BASE_URL: "http://localhost:1/v1",
  });
  const local = await startLocalModel(`local:${join(folder, "tiny.gguf")}`, options);
  onTestFinished(() => local.stop());
  const environment = { ...options.environment, ...local.environment };
  const coder = modelSettings(environment, "coder");
  expect(coder).toMatchObject({
    model: "tiny",
    strongerModel: undefined,
    contextTokens: 8_192,
    price: { input: 0, output: 0 },
  });
  expect(local.environment.PLANMESH_CONCURRENCY).toBe("4");
  expect(modelSettings(environment, "reviewer")).toMatchObject({ model: "hosted", price: undefined });

  const ask = () => fetch(coder.baseUrl, { headers: { authorization: `Bearer ${coder.apiKey}` } });
  const seen = await (await ask()).text();
  expect([seen.includes("LLAMA_API_KEY"), seen.includes("users-own")]).toEqual([true, false]);
  await local.stop();
  await expect(ask()).rejects.toThrow("fetch failed");
});

test.each([
  ["tiny.gguf", { PLANMESH_LLAMA_SERVER: "/no/such/program" }, /brew install llama\.cpp/],
  ["missing.gguf", {}, /no model file/],
  ["llama-server", {}, /not a GGUF file/],
  ["broken.gguf", {}, /could not load.*unknown model architecture/s],
])("%s with %j is refused clearly", async (name, settings, message) => {
  const { folder, options } = machine(settings);
  await expect(startLocalModel(join(folder, name), options)).rejects.toThrow(message);
});

const FILES = {
  "m-BF16.gguf": "b",
  "m-Q4_K_M.gguf": "four",
  "mmproj-F16.gguf": "p",
  "F16/m-F16-00001-of-00002.gguf": "one",
  "F16/m-F16-00002-of-00002.gguf": "two",
};

test("downloads the usual quant or all shards of a named one, then needs no network", async () => {
  const { server, HF_ENDPOINT } = await startHub(FILES);
  const { options, messages } = machine({ HF_ENDPOINT });
  const both = async () => [
    await downloadModel("owner/repo", undefined, options),
    await downloadModel("owner/repo", "f16", options),
  ];
  const paths = await both();
  expect(paths).toEqual([
    expect.stringMatching(/m-Q4_K_M\.gguf$/),
    expect.stringMatching(/m-F16-00001-of-00002\.gguf$/),
  ]);
  expect(messages).toEqual(Array(3).fill(expect.stringMatching(/^Downloading .* MB$/)));
  server.close();
  expect(await both()).toEqual(paths);
});

test.each([
  ["owner/other", /404.*HF_TOKEN/],
  ["owner/repo:Q2_K", /no Q2_K file.*m-Q4_K_M/],
  ["owner/repo", /damaged/],
])("a failed download of %s says why and keeps nothing", async (name, message) => {
  const { HF_ENDPOINT } = await startHub(FILES, (text) => text.slice(1));
  const { folder, options } = machine({ HF_ENDPOINT });
  await expect(startLocalModel(name, options)).rejects.toThrow(message);
  expect(readdirSync(folder, { recursive: true }).filter((path) => /^cache.*\./.test(String(path)))).toEqual([]);
});

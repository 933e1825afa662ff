import { execFileSync } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { request, type ServerResponse } from "node:http";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { createLogger } from "@planmesh/bus";
import { ROUTES } from "@planmesh/contracts";
import { afterAll, beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { read, removeTemporaryFolders, runPython, temporaryFolder } from "../../../test/support/cli.ts";
import { tallyProject } from "../../../test/support/projects.ts";
import { type ScriptedModel, startScriptedModel } from "../../../test/support/scripted-model.ts";
import { startSystem } from "../../../test/support/system.ts";
import { openApiDocument } from "../reference/openapi.ts";
import { type Gateway, startGateway } from "../src/index.ts";

const TOKEN = "a-token-for-tests";
const project = tallyProject({ size: 1 });
const operations = Object.entries(openApiDocument().paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, { operationId }]) => ({
    operationId,
    method: method.toUpperCase(),
    path: path.replace("{run}", "built").replace("{hash}", "0".repeat(64)).replace("{path}", "planmesh.yaml"),
  })),
);
let model: ScriptedModel;
let system: Awaited<ReturnType<typeof startSystem>>;
let gateway: Gateway;

const start = (settings = {}, files = { "index.html": "<title>page</title>", "app.js": "" }) =>
  startGateway({
    assets: temporaryFolder(files),
    logger: createLogger({ PLANMESH_LOG_LEVEL: "warn" }),
    environment: { NATS_URL: system.natsUrl, PLANMESH_GATEWAY_PORT: "0", PLANMESH_GATEWAY_TOKEN: TOKEN, ...settings },
  });

/** `fetch` would not send a Host of our choosing, nor leave a response unread. */
function open(path, { method = "GET", headers = {}, body, url = gateway.url } = {}) {
  const all = { authorization: `Bearer ${TOKEN}`, ...(body && { "content-type": "application/json" }), ...headers };
  const options = { path, method, agent: false, headers: JSON.parse(JSON.stringify(all)) };
  return new Promise((resolve, reject) => request(url, options, resolve).on("error", reject).end(body));
}

async function ask(path, options) {
  const response = await open(path, options);
  const bytes = await buffer(response);
  const json = response.headers["content-type"]?.startsWith("application/json") && JSON.parse(bytes);
  return { status: response.statusCode, headers: response.headers, bytes, ...(json && { json }) };
}

const post = (body) => ({ method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) });
const from = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** The sequences of a stream's events, up to the first of this type. */
async function sequencesUntil(response, type) {
  const sequences = [];
  for await (const line of createInterface({ input: response })) {
    if (line.startsWith("id: ")) sequences.push(Number(line.slice(4)));
    if (line.includes(`"type":"planmesh.${type}"`)) break;
  }
  response.destroy();
  return sequences;
}

beforeAll(async () => {
  model = await startScriptedModel(project.reply);
  system = await startSystem(model.environment);
  gateway = await start({ PLANMESH_GATEWAY_ALLOWED_HOSTS: "planmesh.example" });
  await ask("/api/runs", post({ run: "built", graph: project.yaml }));
  await sequencesUntil(await open("/api/runs/built/stream"), "run.succeeded");
});

afterAll(async () => {
  await gateway?.stop(0);
  await system?.stop();
  await model?.close();
  removeTemporaryFolders();
});

test("every public request of the bus has a route, and no permit has", () => {
  const served = operations.map(({ operationId }) => operationId);
  const unserved = Object.entries(ROUTES).filter(([name]) => !served.includes(name));
  expect(unserved.map(([name]) => name)).toEqual([
    "acquirePermit",
    "renewPermit",
    "settlePermit",
    "lessons",
    "lookUp",
    "checkTask",
  ]);
});

test.each(operations)("$method $path needs the token, and its own host and origin", async ({ method, path }) => {
  const answer = async (headers) => {
    const response = await open(path, { method, headers, body: method === "POST" ? '{"stray": 1}' : undefined });
    const missing = response.statusCode === 404 && /no route/.test(await buffer(response));
    response.destroy();
    return missing ? "no route" : response.statusCode;
  };
  const refused = path === "/health" ? 200 : 401;
  expect(await answer({ authorization: undefined })).toBe(refused);
  expect(await answer({ authorization: `Bearer ${TOKEN}x` })).toBe(refused);
  for (const origin of ["https://other.example", "http://127.0.0.1:1", "http://planmesh.example:8080", "null"]) {
    expect(await answer({ origin }), origin).toBe(403);
  }
  expect(await answer({ host: "other.example", origin: "http://other.example" })).toBe(403);
  expect(await answer({ host: "localhost.other.example" })).toBe(403);
  for (const headers of [{ origin: gateway.url }, { host: "planmesh.example", origin: "https://planmesh.example" }]) {
    expect([200, 400, 404]).toContain(await answer(headers));
  }
});

test("the page's files are open, under a strict policy, and nothing else is", async () => {
  const anonymous = { headers: { authorization: undefined } };
  const page = await ask("/", anonymous);
  expect(page.bytes.toString()).toBe("<title>page</title>");
  expect(page.headers["content-security-policy"]).toMatch(/^default-src 'none'(?!.*(unsafe|\*|http))/);
  expect((await ask("/", { headers: { "if-none-match": page.headers.etag } })).status).toBe(304);
  expect((await ask("/app.js", { headers: { origin: "https://other.example" } })).status).toBe(403);
  for (const path of ["/../package.json", "/%2e%2e/package.json", `/api/runs?token=${TOKEN}`, "/%61pi/runs"]) {
    expect((await ask(path, anonymous)).status, path).toBe(401);
  }
});

test.each([
  ["/api/runs", post({ text: " " }), 400, "the text is empty"],
  ["/api/runs", post({ text: "x", maxTokns: 5 }), 400, "maxTokns"],
  ["/api/runs", post("{"), 400, "not JSON"],
  ["/api/runs", post([]), 400, "JSON object"],
  ["/api/runs", post({ run: "built", text: "Another body" }), 400, "built"],
  ["/api/runs", { ...post("text"), headers: { "content-type": "text/plain" } }, 415, "application/json"],
  [
    "/api/runs",
    { method: "POST", headers: { "content-type": "application/json", "content-length": 2e6 } },
    413,
    "990000",
  ],
  ["/api/runs?limit=many", {}, 400, "limit: "],
  ["/api/runs?limt=1", {}, 400, "limit, offset"],
  ["/api/runs/a.%3E/cancel", post({}), 400, "a run's name"],
  ["/api/runs/%zz", {}, 400, "url"],
  ["/api/runs/absent", {}, 404, "absent"],
  ["/api/runs/absent/stream", {}, 404, "absent"],
  ["/api/runs/built/stream?after=99999", {}, 400, "can't resume"],
  ["/api/runs/built/stream", { headers: { "last-event-id": "x" } }, 400, "Last-Event-ID"],
  ["/api/runs/built/approve", { method: "POST" }, 400, "no plan that waits"],
  ["/api/runs/built/files/constructor", {}, 404, "no file"],
  ["/api/runs/built/blobs/abc", {}, 400, "hash"],
  ["/api/nothing", {}, 404, "no route"],
])("%s with a mistake names it (%#)", async (path, options, status, cause) => {
  expect(await ask(path, options)).toMatchObject({ status, json: { error: expect.stringContaining(cause) } });
});

test("a file comes by path and by hash, as text, and the archive holds the working project", async () => {
  const { files } = (await ask("/api/runs/built/files")).json;
  const byPath = await ask("/api/runs/built/files/src/tally/c0.py");
  expect(byPath.headers).toMatchObject({
    "content-type": "text/plain; charset=utf-8",
    "x-content-type-options": "nosniff",
  });
  expect((await ask(`/api/runs/built/blobs/${files["src/tally/c0.py"]}`)).bytes).toEqual(byPath.bytes);

  const folder = temporaryFolder();
  const input = (await ask("/api/runs/built/archive")).bytes;
  const listed = execFileSync("tar", ["xvzf", "-"], { cwd: folder, input, encoding: "utf8" }).trim().split("\n");
  expect(listed.sort()).toEqual(
    Object.keys(files)
      .map((path) => `tally/${path}`)
      .sort(),
  );
  expect(read(folder, "tally/src/tally/c0.py")).toBe(byPath.bytes.toString());
  expect(runPython(`${folder}/tally`, "tally.c0")).toBe(String(project.total));
});

test("100 subscribers of a live run, each resuming from its own place, get every later event once", async () => {
  const { run } = (await ask("/api/runs", post({ graph: project.yaml, maxTokens: 1 }))).json;
  const paused = (await sequencesUntil(await open(`/api/runs/${run}/stream`), "run.paused")).length;
  const starts = from(0, 99).map((index) => index % (paused + 1));
  const streams = await Promise.all(
    starts.map((after) => open(`/api/runs/${run}/stream?after=0`, { headers: { "last-event-id": after } })),
  );
  await ask(`/api/runs/${run}/resume`, post({ maxTokens: 1e6 }));
  const seen = await Promise.all(streams.map((stream) => sequencesUntil(stream, "run.succeeded")));
  const { sequence } = (await ask(`/api/runs/${run}`)).json;
  expect(seen).toEqual(starts.map((after) => from(after + 1, sequence)));
});

test("a subscriber that does not read holds one batch, holds up nobody, and loses nothing", async () => {
  const { graph } = tallyProject({ size: 200 });
  // 7.6 MB of events, which is more than the sockets themselves hold. A block scalar is the quickest to parse.
  for (const component of Object.values(graph.components)) component.notes = [`${"x".repeat(38_000)}\n`];
  const run = await system.client.submit(
    { planOnly: true },
    new Map([["planmesh.yaml", Buffer.from(stringify(graph, { blockQuote: "literal" }))]]),
  );
  let written: ServerResponse;
  const watch = ({ response }) => {
    written ??= response;
  };
  subscribe("http.server.request.start", watch);
  const stalled = await open(`/api/runs/${run}/stream`);
  unsubscribe("http.server.request.start", watch);

  const all = await sequencesUntil(await open(`/api/runs/${run}/stream`), "run.succeeded");
  expect(all.length).toBeGreaterThan(200);
  expect(written.writableLength).toBeLessThan(1_100_000);
  expect(await sequencesUntil(stalled, "run.succeeded")).toEqual(all);
});

test("a port that is taken, and a dashboard that is not built, are told with their fixes", async () => {
  await expect(start({ PLANMESH_GATEWAY_PORT: new URL(gateway.url).port })).rejects.toThrow("PLANMESH_GATEWAY_PORT");
  const bare = await start({ PLANMESH_GATEWAY_TOKEN: "a&b" }, {});
  expect(bare.link).toBe(`${bare.url}/#token=a%26b`);
  expect((await ask("/", { url: bare.url })).json.error).toContain("npm run build");
  await bare.stop(0);
  expect(bare.healthy()).toBe(false);
});

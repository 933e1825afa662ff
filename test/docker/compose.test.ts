// Needs Docker with Compose on this Linux machine, pytest, and a built dist/.
import { execFile, execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseEnv, promisify } from "node:util";
import { MODEL_ROLES } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import { freePort } from "@planmesh/processes";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { LIFETIME_LABEL } from "../../packages/sandbox/src/docker/containers.ts";
import { writeCertificates } from "../cluster/certificates.ts";
import { projectWithInput } from "../cluster/large-input.ts";
import {
  cleanEnvironment,
  planmesh,
  read,
  removeTemporaryFolders,
  runPython,
  temporaryFolder,
} from "../support/cli.ts";
import { REQUEST, tallyProject } from "../support/projects.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { startTestServers } from "../support/servers.ts";

const project = tallyProject({ size: 5 });
let reply = project.reply;
const model = await startScriptedModel((call) => reply(call));
const key = model.environment.OPENAI_API_KEY;

const folder = temporaryFolder({ "empty.env": "" });
const envFile = join(folder, "cluster.env");
const [natsPort, gatewayPort] = [await freePort(), await freePort()];
const bases = Object.entries(process.env).filter(([name]) => /^PLANMESH_(\w+_IMAGE|BUILD_NETWORK)$/.test(name));
const settings = {
  ...cleanEnvironment(),
  ...Object.fromEntries(bases),
  COMPOSE_PROJECT_NAME: "planmesh-test",
  PLANMESH_IMAGE: "planmesh-test:local",
  PLANMESH_SANDBOX_IMAGE: "planmesh-test-sandbox:local",
  PLANMESH_NATS_PORT: `${natsPort}`,
  PLANMESH_GATEWAY_PORT: `${gatewayPort}`,
};

async function docker(words: string, more = {}) {
  const options = { env: { ...settings, ...more }, maxBuffer: 1e8 };
  return (await promisify(execFile)("docker", words.split(" "), options)).stdout.trim();
}
const compose = (words: string, more = {}) => docker(`compose --env-file ${envFile} ${words}`, more);
const showLogs = async () => console.error(await compose("logs --tail 10"));
const secrets = () => parseEnv(readFileSync(envFile, "utf8"));
const asClient = () => ({ NATS_URL: `nats://client:${secrets().PLANMESH_NATS_CLIENT_PASSWORD}@127.0.0.1:${natsPort}` });

/** Containers can't reach this machine's loopback, so the model is offered on the bridge's address too. */
const relay = createServer((near) => {
  const far = connect(Number(new URL(model.url).port), "127.0.0.1");
  near.pipe(far).pipe(near);
  for (const socket of [near, far]) socket.on("error", () => near.destroy());
});

beforeAll(async () => {
  execFileSync(process.execPath, ["infra/docker/write-env.mjs", envFile], { stdio: "ignore" });
  const [{ IPAM }] = JSON.parse(await docker("network inspect bridge"));
  const [{ Gateway, Subnet }] = IPAM.Config;
  await once(relay.listen(0, Gateway ?? Subnet.replace(/0\/\d+$/, "1")), "listening");
  await compose("build");
  await compose("up --wait --scale coder=8 --scale runner=4 --scale orchestrator=2", {
    ...model.environment,
    OPENAI_BASE_URL: `http://host.docker.internal:${relay.address().port}/v1`,
  }).catch(async (error) => {
    await showLogs();
    throw error;
  });
});

beforeEach(({ onTestFailed }) => onTestFailed(showLogs));

afterAll(async () => {
  await compose("down --volumes");
  relay.close();
  await model.close();
  removeTemporaryFolders();
});

/** Speaks the NATS protocol with none of Planmesh's code: publishes a body, and gives the run's events to its end. */
async function publishAndWatch(body: { run: string }) {
  const socket = connect(natsPort, "127.0.0.1");
  const login = { user: "client", pass: secrets().PLANMESH_NATS_CLIENT_PASSWORD, verbose: false };
  const text = JSON.stringify(body);
  socket.write(`CONNECT ${JSON.stringify(login)}\r\nSUB planmesh.event.${body.run}.> 1\r\n`);
  socket.write(`PUB planmesh.requirement.submitted ${Buffer.byteLength(text)}\r\n${text}\r\n`);
  const events = [];
  for await (const line of createInterface({ input: socket, crlfDelay: Number.POSITIVE_INFINITY })) {
    if (line === "PING") socket.write("PONG\r\n");
    if (line.startsWith("-ERR")) throw new Error(line);
    if (!line.startsWith("{")) continue;
    const event = JSON.parse(line);
    // Two orchestrators may both publish an event.
    if (event.sequence > events.length) events.push(event);
    if (/run\.(succeeded|failed|paused)/.test(event.type)) break;
  }
  socket.destroy();
  return events;
}

test("there is no default password, and writing .env again changes none", async () => {
  await expect(docker(`compose --env-file ${join(folder, "empty.env")} config`)).rejects.toThrow("write-env.mjs");
  const before = readFileSync(envFile, "utf8");
  execFileSync(process.execPath, ["infra/docker/write-env.mjs", envFile], { stdio: "ignore" });
  expect(readFileSync(envFile, "utf8")).toBe(before);
});

test("every container is healthy and not root, and holds only the secrets, ports and folders that it needs", async () => {
  const containers = JSON.parse(await docker(`inspect ${(await compose("ps -q")).replaceAll("\n", " ")}`));
  const serviceOf = ({ Config }) => Config.Labels["com.docker.compose.service"];
  const having = (wanted) => [...new Set(containers.filter(wanted).map(serviceOf))].sort();
  const holding = (secret: string) => having((container) => JSON.stringify(container).includes(secret));
  expect(containers.filter((container) => serviceOf(container) === "coder")).toHaveLength(8);
  expect(containers).toHaveLength(21);
  expect(having(({ State, Config }) => State.Health.Status !== "healthy" || Config.User !== "10001:10001")).toEqual([]);
  expect(holding(key)).toEqual([...MODEL_ROLES].sort());
  expect(holding(secrets().PLANMESH_REDIS_PASSWORD)).toEqual(["orchestrator", "redis"]);
  expect(holding(secrets().PLANMESH_NATS_RUNNER_PASSWORD)).toEqual(["nats", "runner"]);

  const bindings = containers.flatMap(({ HostConfig }) => Object.values(HostConfig.PortBindings ?? {}).flat());
  expect(bindings.map(({ HostIp }) => HostIp)).toEqual(["127.0.0.1", "127.0.0.1"]);
  const mounted = containers.filter((container) => !["nats", "redis"].includes(serviceOf(container)));
  const mounts = mounted.flatMap((it) => it.Mounts.map(({ Destination }) => `${serviceOf(it)} ${Destination}`));
  expect(mounts).toEqual(Array(4).fill("runner /var/run/docker.sock"));
  expect(await compose("exec -T redis redis-cli config get appendfsync")).toContain("always");
});

test("a bare publish builds a project with its tests in containers, and pull gives one that passes them", async () => {
  // The engine remembers too few events to be asked afterwards.
  const watcher = spawn("docker", ["events", "-f", "event=start", "-f", `label=${LIFETIME_LABEL}`]);
  onTestFinished(() => void watcher.kill());
  let sandboxes = "";
  watcher.stdout.on("data", (text) => {
    sandboxes += text;
  });
  const events = await publishAndWatch({ run: "bare", text: REQUEST, yes: true });
  expect(events.at(-1)).toMatchObject({ type: "planmesh.run.succeeded", data: { result: { verified: true } } });
  expect(events.map(({ sequence }) => sequence)).toEqual(events.map((_, index) => index + 1));
  await expect.poll(() => sandboxes.split("\n").length, { timeout: 60_000 }).toBeGreaterThan(6);

  const cwd = temporaryFolder();
  expect(await planmesh(["pull", "bare"], { cwd, environment: asClient() })).toMatchObject({ status: 0 });
  // The path stands in for installing the project, which its test of the entry point needs.
  const env = { ...process.env, PYTHONPATH: "src" };
  expect(spawnSync("python3", ["-m", "pytest", "-q"], { cwd, env, encoding: "utf8" }).stdout).toContain("\n11 passed");
  expect(runPython(cwd, "tally.c0")).toBe(`${project.total}`);
  expect(model.calls[0].headers.authorization).toContain(key);
  expect(JSON.stringify(events) + (await compose("logs"))).not.toContain(key);
});

test("a 5 MB input reaches the sandbox, though client, orchestrator and runner share no folder", async () => {
  const content = randomBytes(5_000_000);
  const large = projectWithInput(content);
  reply = large.reply;
  const cwd = temporaryFolder(large.files);
  expect(await planmesh(["build", "--yes"], { cwd, environment: asClient() })).toMatchObject({ status: 0 });
  expect(read(cwd, "tests/test_c0.py")).toContain(hashOf(content));
});

test("after a restart, with TLS and no key, earlier runs are still there and a recorded demo builds", async () => {
  await compose("down");
  const tls = writeCertificates(temporaryFolder());
  chmodSync(tls.key, 0o644);
  const name = readdirSync("examples/demos").find((it) =>
    /"default": true/.test(read("examples/demos", `${it}/demo.json`)),
  );
  await compose("-f docker-compose.yml -f infra/docker/compose.tls.yml up --wait", {
    PLANMESH_TLS_FOLDER: join(tls.key, ".."),
    PLANMESH_REPLAY: `examples/demos/${name}/replies`,
  });
  const cwd = temporaryFolder();
  expect((await planmesh(["runs"], { cwd, environment: asClient() })).text).toContain("certificate");
  const environment = { ...asClient(), NATS_TLS_CA: tls.ca };
  expect(await planmesh(["demo"], { cwd, environment })).toMatchObject({ status: 0 });

  const headers = { authorization: `Bearer ${secrets().PLANMESH_GATEWAY_TOKEN}` };
  const { runs } = await (await fetch(`http://127.0.0.1:${gatewayPort}/api/runs`, { headers })).json();
  expect(runs.map(({ status }) => status)).toEqual(["succeeded", "succeeded", "succeeded"]);
  expect(await (await fetch(`http://127.0.0.1:${gatewayPort}/`)).text()).toContain("<html");
});

test("where there is an engine, the other tests get their servers from testcontainers", async () => {
  const running = async () => (await docker("ps --no-trunc -f label=org.testcontainers=true")).match(/\w+-server/g);
  const { stop } = await startTestServers();
  onTestFinished(stop);
  expect((await running())?.sort()).toEqual(["nats-server", "redis-server"]);
});

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { InputError } from "@planmesh/contracts";
import { findProgram, installCommand, isAlive, killIfAlive, recordOf, spawnWithWatchdog } from "@planmesh/processes";
import { startNats, startRedis, startServers } from "@planmesh/servers";
import { expect, onTestFinished, test } from "vitest";
import { bundleProgram, startProgram, talk, temporaryFolder } from "./support.ts";

const environment = process.env;
const POLLING = { timeout: 30_000, interval: 10 };

const redis = (url, command) => talk(url, `AUTH ${new URL(url).password}\r\n${command}\r\nPING\r\n`, /PONG|NOAUTH/);
const natsLogin = (url, pass) =>
  talk(url, `CONNECT ${JSON.stringify({ user: new URL(url).username, pass })}\r\nPING\r\n`, /PONG|-ERR/);
const recordedServer = (folder, name) => JSON.parse(readFileSync(join(folder, `${name}.process.json`), "utf8")).server;

async function started(folder) {
  const servers = await startServers({ folder, environment });
  onTestFinished(servers.stop);
  return servers;
}

function folderWithProgram(name, script) {
  const folder = temporaryFolder();
  writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return folder;
}

test("both servers are ready, durable and closed to anyone without the password", async () => {
  const folder = join(temporaryFolder(), 'a "quoted" $folder');
  const { natsUrl, redisUrl } = await started(folder);
  expect(await natsLogin(natsUrl, new URL(natsUrl).password)).toMatch(/"jetstream":true.*PONG/s);
  expect(await natsLogin(natsUrl, "wrong")).toContain("Authorization Violation");
  expect(await redis(redisUrl, "CONFIG GET appendfsync")).toContain("always");
  expect(await redis(redisUrl, "CONFIG GET maxmemory-policy")).toContain("noeviction");
  expect(await talk(redisUrl, "PING\r\n", /\n/)).toContain("NOAUTH");
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  const commandLines = execFileSync("ps", ["-ww", "-eo", "args"], { encoding: "utf8" });
  expect(commandLines).toContain(join("$folder", "nats.conf"));
  for (const url of [natsUrl, redisUrl]) expect(commandLines).not.toContain(new URL(url).password);
});

test("a restart keeps Redis's data, and JetStream's only on request", async () => {
  const folder = temporaryFolder();
  const first = await started(folder);
  await redis(first.redisUrl, "SET kept yes-indeed");
  const stored = join(folder, "nats", "stored");
  writeFileSync(stored, "");
  await first.stop();
  await (await startNats({ folder, keepStorage: true })).stop();
  expect(existsSync(stored)).toBe(true);
  expect(await redis((await started(folder)).redisUrl, "GET kept")).toContain("yes-indeed");
  expect(existsSync(stored)).toBe(false);
});

async function startHolder(folder) {
  const owner = startProgram(
    await bundleProgram(`
      import { startServers } from "@planmesh/servers";
      process.on("SIGINT", () => console.log('"interrupted"'));
      console.log(JSON.stringify(await startServers({ folder: ${JSON.stringify(folder)}, environment: process.env })));`),
  );
  return { owner, urls: await owner.next(), records: ["nats", "redis"].map((name) => recordedServer(folder, name)) };
}

test("servers outlive Ctrl-C, and end when their owner is killed", async () => {
  const { owner, urls, records } = await startHolder(temporaryFolder());
  process.kill(-owner.pid, "SIGINT");
  expect(await owner.next()).toBe("interrupted");
  expect(await redis(urls.redisUrl, "PING")).toContain("PONG");
  expect(records.map(isAlive)).toEqual([true, true]);
  await owner.kill();
  await expect.poll(() => records.map(isAlive), POLLING).toEqual([false, false]);
});

test("servers that a killed owner left stuck are gone before new ones start", async () => {
  const folder = temporaryFolder();
  const { owner, urls, records } = await startHolder(folder);
  await redis(urls.redisUrl, "SET kept yes-indeed");
  for (const { pid } of records) process.kill(-pid, "SIGSTOP");
  onTestFinished(() => {
    for (const { pid } of records) killIfAlive(-pid);
  });
  await owner.kill();
  const { redisUrl } = await started(folder);
  expect(records.map(isAlive)).toEqual([false, false]);
  expect(await redis(redisUrl, "GET kept")).toContain("yes-indeed");
});

test("a process that only has a leftover's id is left alone", async () => {
  const folder = temporaryFolder();
  const bystander = spawnWithWatchdog("sleep", ["600"], { logFile: join(folder, "log") });
  const record = recordOf(bystander.pid);
  writeFileSync(join(folder, "redis.process.json"), JSON.stringify({ server: { ...record, identity: "earlier" } }));
  await (await startRedis({ folder })).stop();
  expect(isAlive(record)).toBe(true);
  await bystander.stop();
  expect(await bystander.exited).toBeNull();
});

test("a watched child's output and status come back", async () => {
  const logFile = join(temporaryFolder(), "log");
  const child = spawnWithWatchdog("/bin/sh", ["-c", "echo $WORD; exit 7"], { logFile, environment: { WORD: "hello" } });
  expect(await child.exited).toBe(7);
  expect(readFileSync(logFile, "utf8")).toBe("hello\n");
});

test("a lost race for a free port is tried again, and a named port that is taken is an error", async () => {
  const taken = createServer().listen(0, "127.0.0.1");
  await once(taken, "listening");
  onTestFinished(() => void taken.close());
  const { port } = taken.address();
  await expect(startNats({ folder: temporaryFolder(), port })).rejects.toThrow(/address already in use/);

  const losesOnce = folderWithProgram(
    "redis-server",
    `[ "$1" = --version ] || [ -e "$0.lost" ] || { : >"$0.lost"; set -- "$1" --port ${port}; }
     exec '${findProgram("redis-server", environment)}' "$@"`,
  );
  const folder = temporaryFolder();
  const server = await startRedis({ folder, environment: { PATH: losesOnce } });
  onTestFinished(server.stop);
  expect(readFileSync(join(folder, "redis.previous.log"), "utf8")).toMatch(/in use/);
  expect(await talk(server.url, "PING\r\n", /\n/)).toContain("PONG");
});

test("a server that is too old is refused with the install command, and the other one is stopped", async () => {
  const old = { PATH: `${folderWithProgram("redis-server", "echo Redis server v=6.2.14")}:${environment.PATH}` };
  const folder = temporaryFolder();
  const error = await startServers({ folder, environment: old }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(`is 6.2.14. Install it: ${installCommand("redis-server")}`);
  expect(isAlive(recordedServer(folder, "nats"))).toBe(false);
});

test.each([
  ["apt-get", /apt-get install .* bubblewrap$/],
  ["dnf", /dnf install -y bubblewrap$/],
  ["pacman", /pacman -S .* bubblewrap$/],
  ["apk", /apk add bubblewrap$/],
  ["brew", /^brew install bubblewrap$/],
])("the install command under %s", (manager, command) => {
  expect(installCommand("bwrap", { PATH: folderWithProgram(manager, "") })).toMatch(command);
});

test("programs are found in Planmesh's own folder too", () => {
  const home = temporaryFolder();
  const own = join(home, ".local/share/planmesh/bin");
  expect(findProgram("some-server", { HOME: home })).toBeUndefined();
  mkdirSync(own, { recursive: true });
  writeFileSync(join(own, "some-server"), "", { mode: 0o755 });
  expect(findProgram("some-server", { HOME: home })).toBe(join(own, "some-server"));
});

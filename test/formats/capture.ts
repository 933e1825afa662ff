// Writes a sample of each stored format, from a build that is killed half-way:
//   npm run script -- test/formats/capture.ts DIR
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Redis } from "ioredis";
import { connect } from "nats";
import { git, planmesh, read, removeTemporaryFolders, startPlanmesh, temporaryFolder } from "../support/cli.ts";
import { REQUEST, tallyProject } from "../support/projects.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { startSystem } from "../support/system.ts";

const out = resolve(process.argv[2]);
const save = (name: string, value: unknown) => writeFileSync(join(out, name), `${JSON.stringify(value, null, 1)}\n`);
const project = tallyProject({ size: 3 });
let stalling = false;
const model = await startScriptedModel((call) => {
  if (call.task !== "code" || call.component !== "c1" || !stalling) return project.reply(call);
  return new Promise(() => {});
});
mkdirSync(out, { recursive: true });

const built = temporaryFolder();
await planmesh(["build", REQUEST, "--yes", "--record", join(out, "recordings")], {
  cwd: built,
  environment: model.environment,
});
save(
  "project.json",
  Object.fromEntries(
    git(built, "ls-files")
      .split("\n")
      .map((path) => [path, read(built, path)]),
  ),
);

stalling = true;
const system = await startSystem({ ...model.environment, PLANMESH_FILES_FOLDER: join(out, "files") });
const url = new URL(system.natsUrl);
const nats = await connect({ servers: url.host, user: url.username || undefined, pass: url.password || undefined });
const messages = [];
for (const group of ["task", "result", "event"]) {
  nats.subscribe(`planmesh.${group}.>`, {
    callback: (_error, message) => messages.push({ subject: message.subject, body: message.json() }),
  });
}
await nats.flush();
const unfinished = temporaryFolder();
const build = startPlanmesh(["build", REQUEST, "--yes"], {
  cwd: unfinished,
  environment: { NATS_URL: system.natsUrl },
});
await Promise.all(
  [/c2: the reviewer accepts/, /c0: code written/, /c0: tests written/, /c1: tests written/].map(build.printed),
);
for (const { child } of [build, system.services]) child.kill("SIGKILL");

const redis = new Redis(system.redisUrl);
const readers = {
  string: (key) => redis.get(key),
  hash: (key) => redis.hgetall(key),
  set: (key) => redis.smembers(key),
  list: (key) => redis.lrange(key, 0, -1),
  zset: (key) => redis.zrange(key, 0, -1, "WITHSCORES"),
};
const keys = [];
for (const key of (await redis.keys("*")).sort()) {
  const type = await redis.type(key);
  keys.push({ key, type, value: await readers[type](key) });
}
save("redis.json", keys);
save("messages.json", messages);
cpSync(join(unfinished, ".planmesh/last-run.json"), join(out, "last-run.json"));

redis.disconnect();
await Promise.all([nats.close(), system.stop(), model.close()]);
removeTemporaryFolders();

import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { open } from "@planmesh/bus";
import { RunEvent, Task, TaskReport } from "@planmesh/contracts";
import { startRedis } from "@planmesh/servers";
import { Redis } from "ioredis";
import { describe, expect, test } from "vitest";
import { edit, planmesh, read, runPython, temporaryFolder, write } from "../support/cli.ts";
import { REQUEST } from "../support/projects.ts";
import { workbench } from "../support/workbench.ts";

const FIXTURES = join(import.meta.dirname, "../fixtures");

/** Runs `use` on the Redis data that local mode keeps in a project's folder. */
async function withRedis(folder: string, use) {
  const server = await startRedis({ folder: join(folder, ".planmesh/servers") });
  const redis = new Redis(server.url);
  try {
    return await use(redis);
  } finally {
    redis.disconnect();
    await server.stop();
  }
}

describe.each(readdirSync(FIXTURES))("formats of %s", (version) => {
  const fixture = (name: string) => JSON.parse(read(join(FIXTURES, version), name));

  async function halfFinished() {
    const bench = await workbench({ size: 3, from: "nothing" });
    write(bench.folder, ".planmesh/last-run.json", JSON.stringify(fixture("last-run.json")));
    const files = join(FIXTURES, version, "files");
    if (existsSync(files)) cpSync(files, join(bench.folder, ".planmesh/files"), { recursive: true });
    await withRedis(bench.folder, async (redis) => {
      for (const { key, type, value } of fixture("redis.json")) {
        if (type === "string") await redis.set(key, value);
        else if (type === "hash") await redis.hset(key, value);
        else if (type === "set") await redis.sadd(key, ...value);
        else await (type === "list" ? redis.rpush(key, ...value) : redis.zadd(key, ...value.toReversed()));
      }
    });
    return bench;
  }

  test("a built project is up to date, with all its evidence", async () => {
    const cwd = temporaryFolder(fixture("project.json"));
    expect((await planmesh(["build"], { cwd })).stdout).toContain(
      "is up to date.\n3 of 3 requirements shown by named tests",
    );
  });

  test("a half-finished run goes on from where it was killed", async () => {
    const { run, folder } = await halfFinished();
    expect((await run("build")).calls).toEqual(["code c1", "review c0", "review c1"]);
    expect(runPython(folder, "tally.c0")).toBe("6");
    expect((await run("show", "c2")).stdout).toContain("the reviewer accepts it");
  });

  test("recordings replay", async () => {
    const cwd = temporaryFolder();
    const { status, text } = await planmesh(
      ["build", REQUEST, "--yes", "--replay", join(FIXTURES, version, "recordings")],
      { cwd },
    );
    expect(status, text).toBe(0);
    expect(runPython(cwd, "tally.c0")).toBe("6");
  });

  test("messages open whole, and newer ones are refused", () => {
    const opened = (subject, body) => {
      if (subject.startsWith("planmesh.event")) return RunEvent.parse(body).data;
      return open(subject.startsWith("planmesh.task") ? Task : TaskReport, Buffer.from(JSON.stringify(body))).data;
    };
    const messages = fixture("messages.json");
    expect(new Set(messages.map(({ subject }) => subject.split(".")[1]))).toEqual(new Set(["task", "result", "event"]));
    for (const { subject, body } of messages) {
      expect(opened(subject, body)).toMatchObject(body.data);
      expect(() => opened(subject, { ...body, dataversion: 99 })).toThrow("newer Planmesh");
    }
  });

  test.each(["planmesh.yaml", "planmesh.lock"])("a newer %s is refused and left untouched", async (path) => {
    const cwd = temporaryFolder(fixture("project.json"));
    edit(cwd, path, /^version: \d+/m, "version: 99");
    const before = read(cwd, path);
    expect(await planmesh(["build"], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("newer Planmesh"),
    });
    expect(read(cwd, path)).toBe(before);
  });

  test("a newer run is refused and left untouched", async () => {
    const { expectStatus, folder } = await halfFinished();
    const key = `planmesh:{${fixture("last-run.json").run}}:state`;
    const before = await withRedis(
      folder,
      async (redis) => (await redis.hset(key, "version", 99)) || redis.hgetall(key),
    );
    expect(await expectStatus(2, "build")).toMatchObject({
      calls: [],
      text: expect.stringContaining("newer Planmesh"),
    });
    expect(await withRedis(folder, (redis) => redis.hgetall(key))).toEqual(before);
  });
});

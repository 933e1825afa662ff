import { createCipheriv } from "node:crypto";
import { toChunks } from "@planmesh/bus";
import { canonical, hashOf } from "@planmesh/contracts/hash";
import { startRedis } from "@planmesh/servers";
import { Redis } from "ioredis";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { FileStore } from "../../../packages/bus/src/file-store.ts";
import { removeTemporaryFolders, temporaryFolder } from "../../../test/support/cli.ts";
import { collect, collectIfDue } from "../src/shell/files/collector.ts";
import { Contents } from "../src/shell/files/contents.ts";
import { FolderBackend } from "../src/shell/files/folder-backend.ts";
import { RedisBackend } from "../src/shell/files/redis-backend.ts";
import { RunFiles } from "../src/shell/files/run-files.ts";

const noise = (length: number, seed = 0) =>
  createCipheriv("aes-128-ctr", Buffer.alloc(16, seed), Buffer.alloc(16)).update(Buffer.alloc(length));

let redis: Redis;
let stopRedis: () => Promise<void>;
beforeAll(async () => {
  const server = await startRedis({ folder: temporaryFolder() });
  [redis, stopRedis] = [new Redis(server.url), () => server.stop()];
});
beforeEach(async () => void (await redis.flushall()));
afterAll(async () => {
  redis.disconnect();
  await stopRedis();
  removeTemporaryFolders();
});

describe.each([
  ["Redis", () => new RedisBackend(redis)],
  ["a folder", () => new FolderBackend(temporaryFolder())],
])("files in %s", (_name, openBackend) => {
  function open() {
    const backend = openBackend();
    const files = new RunFiles(redis, new Contents(backend));
    const request = async (name, { run, chunks, snapshot, wanted }) => {
      if (name === "getChunks") return { chunks: await files.getChunks(run, wanted) };
      await files.putChunks(run, chunks);
      return { run, missing: snapshot && (await files.claim(run, snapshot)) };
    };
    const storedBytes = async () => Buffer.concat(await backend.get((await backend.list()).kept)).length;
    return { backend, files, client: () => new FileStore({ request }), storedBytes };
  }
  const hashes = (files) => Object.fromEntries([...files].map(([path, bytes]) => [path, hashOf(bytes)]));
  const project = () =>
    new Map([
      ["empty", Buffer.alloc(0)],
      ["small", Buffer.from("small")],
      ["same", Buffer.from("small")],
      ["large", noise(1_200_000)],
    ]);
  const expire = (run: string) => redis.del(`planmesh:{${run}}:files`);

  test("a second run reads and sends only what changed, and stores only the pieces that differ", async () => {
    const { client, storedBytes } = open();
    await client().writeSnapshot("first", project());
    const before = await storedBytes();
    expect(before).toBeLessThan(1_220_000);

    const edited = project().set("large", Buffer.concat([Buffer.from("a new start"), noise(1_200_000)]));
    const paths: string[] = [];
    const read = async (path) => paths.push(path) && edited.get(path);
    const snapshot = await client().writeSnapshot("second", { manifest: hashes(edited), read });
    expect(paths).toEqual(["large"]);
    expect((await storedBytes()) - before).toBeLessThan(100_000);
    expect(hashes(await client().readSnapshot("second", snapshot))).toEqual(hashes(edited));
    await expect(client().read("third", snapshot)).rejects.toThrow("Run third has no file");
  });

  test("content stays while any run needs it, and then goes", async () => {
    const { client, files, backend } = open();
    await client().writeSnapshot("first", project().set("own", Buffer.from("own")));
    const snapshot = await client().writeSnapshot("second", project());
    const collectTwice = async () => {
      for (const _ of [1, 2]) await redis.del("planmesh:collection:recent").then(() => collectIfDue(redis, files, 1));
    };
    await expire("first");
    await collectTwice();
    expect(await files.contents.missing([hashOf("own")])).toHaveLength(1);
    expect(hashes(await client().readSnapshot("second", snapshot))).toEqual(hashes(project()));
    await expire("second");
    await collectTwice();
    expect(await backend.list()).toEqual({ kept: [], trashed: [] });
  });

  test("a run that starts in the middle of a collection loses nothing", async () => {
    const { client, files, backend } = open();
    const snapshot = await client().writeSnapshot("first", project());
    await expire("first");
    const trash = backend.trash.bind(backend);
    backend.trash = async (keys) => {
      expect(await files.claim("second", snapshot)).toEqual([]);
      backend.trash = trash;
      await trash(keys);
    };
    for (const _ of [1, 2, 3]) await collect(redis, files);
    expect(hashes(await client().readSnapshot("second", snapshot))).toEqual(hashes(project()));
  });

  test("parts may come in any order, and wrong ones reach no other run", async () => {
    const { files, client } = open();
    const [right, wrong] = [toChunks(noise(600_000)), toChunks(noise(600_000, 1))];
    const { hash } = right[0];
    await expect(
      files.putChunks(
        "careless",
        wrong.map((chunk) => ({ ...chunk, hash })),
      ),
    ).rejects.toThrow("does not match");
    for (const chunk of right.toReversed()) await files.putChunks("careful", [chunk]);
    expect(hashOf(await client().read("careful", hash))).toBe(hash);
    const changed = { manifest: { "a.txt": hashOf("before") }, read: async () => Buffer.from("after") };
    await expect(client().writeSnapshot("late", changed)).rejects.toThrow("a.txt changed while it was being read");
  });

  test("a run's own copies, as version 1 kept them, move to the shared content", async () => {
    const { client, files } = open();
    const manifest = Buffer.from(canonical(hashes(project())));
    for (const { hash, index, count, data } of [manifest, ...project().values()].flatMap(toChunks)) {
      await redis.hset("planmesh:{old}:files", `${hash}:${index}`, `${count}:${data}`);
    }
    expect(hashes(await client().readSnapshot("old", hashOf(manifest)))).toEqual(hashes(project()));
    expect((await redis.hkeys("planmesh:{old}:files")).filter((field) => field.includes(":"))).toEqual([]);
    expect(await collect(redis, files)).toBe(false);
  });
});

import { PassThrough } from "node:stream";
import { packTar } from "modern-tar";
import { expect, test } from "vitest";
import { unpackCollected } from "../src/archive.ts";

test.each([
  ["is cut short", (archive) => archive.subarray(0, 1600)],
  ["turns to noise", (archive) => Buffer.concat([archive.subarray(0, 1024), Buffer.alloc(4096, "x")])],
])("an archive that %s gives no file in part", async (_, spoil) => {
  const entry = (name) => ({ header: { name: `./${name}`, size: 500 }, body: Buffer.alloc(500, name) });
  const archive = spoil(await packTar([entry("a"), entry("b")]));
  const source = new PassThrough();
  const collected = unpackCollected(source, ["a", "b"]);
  source.write(archive.subarray(0, 1024));
  await new Promise(setImmediate);
  source.end(archive.subarray(1024));
  expect([...(await collected).keys()]).toEqual(["a"]);
});

import { type Chunk, Manifest, type ReplyOf, type RequestOf, type RouteName, type Tree } from "@planmesh/contracts";
import { canonical, hashOf } from "@planmesh/contracts/hash";
import { LRUCache } from "lru-cache";
import type { z } from "zod";
import { batchChunks, fromChunks, toChunks } from "./chunks.ts";
import { parseJson, validate } from "./messages.ts";

/** The part of the bus that carries files. */
interface Requester {
  request<Name extends RouteName>(name: Name, data: RequestOf<Name>, options: { run: string }): Promise<ReplyOf<Name>>;
}

type Wanted = Pick<Chunk, "hash" | "index">;

const CACHE_BYTES = 128 * 1024 * 1024;

/** A run's files by content hash, over the bus, with a cache. */
export class FileStore {
  private readonly cache = new LRUCache<string, Uint8Array>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (bytes) => bytes.length + 200,
  });

  constructor(private readonly bus: Requester) {}

  async write(run: string, files: ReadonlyMap<string, Uint8Array | string>): Promise<Manifest> {
    const manifest: Manifest = {};
    const chunks = new Map<string, Chunk[]>();
    for (const [path, content] of files) {
      const bytes = typeof content === "string" ? Buffer.from(content) : content;
      const hash = hashOf(bytes);
      manifest[path] = hash;
      chunks.set(hash, toChunks(bytes));
    }
    for (const batch of batchChunks([...chunks.values()].flat())) {
      await this.bus.request("putChunks", { run, chunks: batch }, { run });
    }
    return manifest;
  }

  /** Stores the files and their manifest, and gives the manifest's hash. */
  async writeSnapshot(run: string, files: ReadonlyMap<string, Uint8Array | string>): Promise<string> {
    const manifest = canonical(await this.write(run, files));
    await this.write(run, new Map([["manifest", manifest]]));
    return hashOf(manifest);
  }

  async read(run: string, hash: string): Promise<Uint8Array> {
    return (await this.readAll(run, { file: hash })).get("file") as Uint8Array;
  }

  async readJson<Schema extends z.ZodType>(run: string, hash: string, schema: Schema): Promise<z.output<Schema>> {
    return validate(schema, parseJson(await this.read(run, hash)));
  }

  /** The files of a tree, by path. */
  async readTree(run: string, { base, overlay }: Tree): Promise<Manifest> {
    const entries = Object.entries({ ...(base && (await this.readJson(run, base, Manifest))), ...overlay });
    return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== null));
  }

  async readSnapshot(run: string, hash: string): Promise<Map<string, Uint8Array>> {
    return this.readAll(run, await this.readJson(run, hash, Manifest));
  }

  async readAll(run: string, manifest: Manifest): Promise<Map<string, Uint8Array>> {
    const contents = new Map(Object.values(manifest).map((hash) => [hash, this.cache.get(`${run}/${hash}`)]));
    const missing = [...contents].filter(([, bytes]) => !bytes).map(([hash]) => ({ hash, index: 0 }));
    for (const first of await this.fetch(run, missing)) {
      const { hash, count } = first;
      const rest = Array.from({ length: count - 1 }, (_, index) => ({ hash, index: index + 1 }));
      const bytes = fromChunks(hash, [first, ...(await this.fetch(run, rest))]);
      contents.set(hash, bytes);
      this.cache.set(`${run}/${hash}`, bytes);
    }
    return new Map(Object.entries(manifest).map(([path, hash]) => [path, contents.get(hash) as Uint8Array]));
  }

  private async fetch(run: string, wanted: readonly Wanted[]): Promise<Chunk[]> {
    const chunks: Chunk[] = [];
    while (chunks.length < wanted.length) {
      // Later parts are full-sized, and only two of those fit a reply.
      const pageSize = wanted[0]?.index === 0 ? 200 : 2;
      const page = wanted.slice(chunks.length, chunks.length + pageSize);
      chunks.push(...(await this.bus.request("getChunks", { run, wanted: page }, { run })).chunks);
    }
    return chunks;
  }
}

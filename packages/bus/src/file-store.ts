import {
  type Chunk,
  InputError,
  Manifest,
  type ReplyOf,
  type RequestOf,
  type RouteName,
  type Snapshot,
  type Tree,
} from "@planmesh/contracts";
import { canonical, hashOf } from "@planmesh/contracts/hash";
import { LRUCache } from "lru-cache";
import type { z } from "zod";
import { batchChunks, fromChunks, toChunks } from "./chunks.ts";
import { loadManifest, overlaid } from "./manifests.ts";
import { parseJson, validate } from "./messages.ts";

/** The part of the bus that carries files. */
interface Requester {
  request<Name extends RouteName>(name: Name, data: RequestOf<Name>, options: { run: string }): Promise<ReplyOf<Name>>;
}

type Wanted = Pick<Chunk, "hash" | "index">;

type Contents = ReadonlyMap<string, Uint8Array | string>;

const CACHE_BYTES = 128 * 1024 * 1024;
/** A long transfer holds about this much in memory, or one file. */
const SENT_AT_ONCE_BYTES = 4_000_000;
const PAGE_FILES = 200;

const bytesOf = (content: Uint8Array | string): Uint8Array =>
  typeof content === "string" ? Buffer.from(content) : content;

function snapshotOf(files: Contents): Snapshot {
  return {
    manifest: Object.fromEntries([...files].map(([path, content]) => [path, hashOf(content)])),
    read: async (path) => bytesOf(files.get(path) as Uint8Array | string),
  };
}

/** Files by content hash, over the bus, with a cache. */
export class FileStore {
  private readonly cache = new LRUCache<string, Uint8Array>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (bytes) => bytes.length + 200,
  });

  constructor(private readonly bus: Requester) {}

  async write(run: string, files: Contents): Promise<Manifest> {
    const snapshot = snapshotOf(files);
    await this.send(run, snapshot, new Set(Object.values(snapshot.manifest)));
    return snapshot.manifest;
  }

  /** Stores a manifest and those of its files that no run has stored, and gives the manifest's hash. */
  async writeSnapshot(run: string, files: Contents | Snapshot): Promise<string> {
    const source = "manifest" in files ? files : snapshotOf(files);
    const text = canonical(source.manifest);
    const snapshot = hashOf(text);
    for (let sent: string | undefined; ; ) {
      const { missing } = await this.bus.request("putChunks", { run, chunks: [], snapshot }, { run });
      if (missing?.length === 0) return snapshot;
      if (sent && missing?.[0] === sent)
        throw new Error(`The orchestrator has not kept the file ${sent}. Check its log.`);
      sent = missing?.[0];
      // An older orchestrator does not say what it lacks.
      const wanted = new Set(missing ?? [snapshot, ...Object.values(source.manifest)]);
      if (wanted.has(snapshot)) await this.write(run, new Map([["manifest", text]]));
      await this.send(run, source, wanted);
      if (!missing) return snapshot;
    }
  }

  /** Unlike `readAll`, it asks once for each run, and so fails for a run that does not exist. */
  async read(run: string, hash: string): Promise<Uint8Array> {
    const key = `${run}/${hash}`;
    const bytes = this.cache.get(key) ?? ((await this.download(run, [hash]).next()).value?.[1] as Uint8Array);
    this.cache.set(key, bytes);
    return bytes;
  }

  async readJson<Schema extends z.ZodType>(run: string, hash: string, schema: Schema): Promise<z.output<Schema>> {
    return validate(schema, parseJson(await this.read(run, hash)));
  }

  /** The files of a tree, by path. */
  async readTree(run: string, { base, overlay }: Tree): Promise<Readonly<Manifest>> {
    return overlaid(base ? await loadManifest(base, () => this.read(run, base)) : {}, overlay);
  }

  async readSnapshot(run: string, hash: string): Promise<Map<string, Uint8Array>> {
    return this.readAll(run, await this.readJson(run, hash, Manifest));
  }

  /** What an earlier run has read is not fetched again. */
  async readAll(run: string, manifest: Manifest): Promise<Map<string, Uint8Array>> {
    const contents = new Map(Object.values(manifest).map((hash) => [hash, this.cache.get(hash)]));
    const missing = [...contents.keys()].filter((hash) => !contents.get(hash));
    for await (const [hash, bytes] of this.download(run, missing)) {
      contents.set(hash, bytes);
      this.cache.set(hash, bytes);
    }
    return new Map(Object.entries(manifest).map(([path, hash]) => [path, contents.get(hash) as Uint8Array]));
  }

  /** Each file in turn, with none kept in memory. */
  async *readEach(run: string, manifest: Manifest): AsyncGenerator<[path: string, bytes: Uint8Array]> {
    const paths = Object.keys(manifest).values();
    for await (const [, bytes] of this.download(run, Object.values(manifest)))
      yield [paths.next().value as string, bytes];
  }

  private async send(run: string, source: Snapshot, wanted: Set<string>): Promise<void> {
    let [waiting, waitingBytes]: [Chunk[], number] = [[], 0];
    const flush = async (): Promise<void> => {
      for (const chunks of batchChunks(waiting)) await this.bus.request("putChunks", { run, chunks }, { run });
      [waiting, waitingBytes] = [[], 0];
    };
    for (const [path, hash] of Object.entries(source.manifest)) {
      if (!wanted.delete(hash)) continue;
      const bytes = await source.read(path);
      const chunks = toChunks(bytes);
      if (chunks[0]?.hash !== hash) throw new InputError(`${path} changed while it was being read. Try again.`);
      waiting.push(...chunks);
      waitingBytes += bytes.length;
      if (waitingBytes >= SENT_AT_ONCE_BYTES) await flush();
    }
    await flush();
  }

  private async *download(
    run: string,
    hashes: readonly string[],
  ): AsyncGenerator<[hash: string, bytes: Uint8Array], undefined> {
    for (let done = 0; done < hashes.length; ) {
      const wanted = hashes.slice(done, done + PAGE_FILES).map((hash) => ({ hash, index: 0 }));
      for (const first of await this.fetch(run, wanted)) {
        const { hash, count } = first;
        const chunks = [first];
        while (chunks.length < count) {
          // Later parts are full-sized, and only two of those fit a reply.
          const next = [chunks.length, chunks.length + 1].filter((index) => index < count);
          chunks.push(
            ...(await this.fetch(
              run,
              next.map((index) => ({ hash, index })),
            )),
          );
        }
        done += 1;
        yield [hash, fromChunks(hash, chunks)];
      }
    }
  }

  /** As many as fit a reply. */
  private async fetch(run: string, wanted: Wanted[]): Promise<Chunk[]> {
    return (await this.bus.request("getChunks", { run, wanted }, { run })).chunks;
  }
}

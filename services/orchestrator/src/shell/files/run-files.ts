import { batchChunks, loadManifest } from "@planmesh/bus";
import { CHUNK_BYTES, type Chunk, InputError, LIMITS, type Manifest, NotFoundError } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import type { Redis } from "ioredis";
import { keyOf } from "../redis.ts";
import type { Contents } from "./contents.ts";
import { migrateFiles } from "./migrate-files.ts";
import { addReferences, HOLDERS, SNAPSHOT } from "./references.ts";
import { admitUpload } from "./uploads.ts";

/** Chunks are read this many at a time, until a reply is full. */
const READ_CHUNKS = 25;

/** Where a part of a large file waits for the others. The run's name keeps one sender's mistake from another. */
function partKey(run: string, { hash, count }: Chunk, index: number): string {
  return `${hashOf(`${run}/${hash}/${count}`)}.${index}`;
}

function checked(hash: string, bytes: Buffer): Buffer {
  if (hashOf(bytes) !== hash) throw new InputError(`A file does not match its hash, ${hash}.`);
  return bytes;
}

/** Runs' files. A run holds references, and all runs share the content. */
export class RunFiles {
  constructor(
    private readonly redis: Redis,
    readonly contents: Contents,
    /** For all the runs that have not started. */
    private readonly uploadBytes?: number,
  ) {}

  async putChunks(run: string, chunks: readonly Chunk[]): Promise<void> {
    if (chunks.length === 0) return;
    const [whole, parts] = [new Map<string, Buffer>(), new Map<string, Buffer>()];
    const large = new Map<string, Chunk>();
    for (const chunk of chunks) {
      const { hash, index, count, data } = chunk;
      if (index >= count) throw new InputError(`A file of ${count} parts, counted from 0, has no part ${index}.`);
      if ((count - 1) * CHUNK_BYTES >= LIMITS.fileBytes)
        throw new InputError(`A file is over the limit of ${LIMITS.fileBytes} bytes.`);
      const bytes = Buffer.from(data, "base64");
      if (count === 1) whole.set(hash, checked(hash, bytes));
      else {
        parts.set(partKey(run, chunk, index), bytes);
        large.set(hash, chunk);
      }
    }
    const sizes = [...whole, ...parts].map(([key, bytes]): [string, number] => [key, bytes.length]);
    const sentBytes = sizes.reduce((sum, [, bytes]) => sum + bytes, 0);
    await admitUpload(this.redis, run, sentBytes, this.uploadBytes);
    await addReferences(this.redis, run, [...sizes, ...[...large.keys()].map((hash): [string, number] => [hash, 0])]);
    await this.contents.put(whole);
    if ((await this.contents.missing(large.keys())).length === 0) return;
    await this.contents.backend.put(parts);
    for (const chunk of large.values()) await this.assemble(run, chunk);
  }

  /** Content that other runs will share is checked against its hash first, so a large file is stored once it is whole. */
  private async assemble(run: string, chunk: Chunk): Promise<void> {
    const { backend } = this.contents;
    const keys = Array.from({ length: chunk.count }, (_, index) => partKey(run, chunk, index));
    if ((await backend.has(keys)).includes(false)) return;
    const parts = await backend.get(keys);
    // Another request has just done this.
    if (parts.includes(undefined)) return;
    await this.contents.put(new Map([[chunk.hash, checked(chunk.hash, Buffer.concat(parts as Buffer[]))]]));
    await backend.trash(keys);
    await backend.purge(keys);
  }

  /** Gives a run a manifest and all its files, and says which of them nobody has stored yet. */
  async claim(run: string, snapshot: string): Promise<string[]> {
    await admitUpload(this.redis, run, 0, this.uploadBytes);
    await addReferences(this.redis, run, [[SNAPSHOT + snapshot, 0]]);
    if ((await this.missing(run, [snapshot])).length > 0) return [snapshot];
    return this.missing(run, Object.values(await this.manifest(run, snapshot)));
  }

  /** Keeps content that another run has stored for as long as this one is kept. */
  keep(run: string, hashes: readonly (string | null)[]): Promise<void> {
    return addReferences(
      this.redis,
      run,
      hashes.flatMap((hash): [string, number][] => (hash ? [[hash, 0]] : [])),
    );
  }

  /** As many of the wanted chunks as fit a message. */
  async getChunks(run: string, wanted: readonly Pick<Chunk, "hash" | "index">[]): Promise<Chunk[]> {
    const isKept = await this.redis.exists(keyOf(run, "files"));
    const chunks: Chunk[] = [];
    while (chunks.length < wanted.length && batchChunks(chunks).length <= 1) {
      const page = wanted.slice(chunks.length, chunks.length + READ_CHUNKS);
      let found = isKept ? await this.contents.chunks(page) : [undefined];
      if (found.includes(undefined) && (await this.migrate(run))) found = await this.contents.chunks(page);
      const absent = page[found.indexOf(undefined)];
      if (absent) throw new NotFoundError(`Run ${run} has no file ${absent.hash}.`);
      chunks.push(...(found as Chunk[]));
    }
    return batchChunks(chunks)[0] ?? [];
  }

  async write(run: string, content: Uint8Array): Promise<string> {
    const [hash, bytes] = [hashOf(content), Buffer.from(content)];
    await addReferences(this.redis, run, [[hash, (await this.contents.missing([hash])).length * bytes.length]]);
    await this.contents.put(new Map([[hash, bytes]]));
    return hash;
  }

  /** Stores files, by hash, for a commit that is about to refer to them. */
  async prepare(run: string, contents: ReadonlyMap<string, string | Uint8Array>): Promise<void> {
    if (contents.size === 0) return;
    const files = new Map([...contents].map(([hash, content]) => [hash, Buffer.from(content)]));
    await Promise.all([this.redis.sadd(HOLDERS, run), this.contents.put(files)]);
  }

  async read(run: string, hash: string): Promise<Buffer> {
    let bytes = await this.contents.read(hash);
    if (!bytes && (await this.migrate(run))) bytes = await this.contents.read(hash);
    if (!bytes) throw new NotFoundError(`Run ${run} has no file ${hash}.`);
    return bytes;
  }

  async manifest(run: string, hash: string): Promise<Readonly<Manifest>> {
    const files = await loadManifest(hash, () => this.read(run, hash));
    if (Object.keys(files).length > LIMITS.projectFiles)
      throw new InputError(`A project has at most ${LIMITS.projectFiles} files.`);
    return files;
  }

  migrate(run: string): Promise<boolean> {
    return migrateFiles(this.redis, this.contents, run);
  }

  private async missing(run: string, hashes: readonly string[]): Promise<string[]> {
    const absent = await this.contents.missing(hashes);
    return absent.length > 0 && (await this.migrate(run)) ? this.contents.missing(absent) : absent;
  }
}

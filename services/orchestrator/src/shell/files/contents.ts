import { CHUNK_BYTES, type Chunk } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import type { Backend } from "./backend.ts";
import { cutIntoPieces } from "./pieces.ts";

type Piece = [hash: string, length: number];

/** A file of more than one chunk is kept as pieces, and the list of them under this key. */
export const listKey = (hash: string): string => `${hash}.pieces`;

/** Every run's files, each kept once under the hash of its content. */
export class Contents {
  constructor(readonly backend: Backend) {}

  async missing(hashes: Iterable<string>): Promise<string[]> {
    const wanted = [...new Set(hashes)];
    const present = await this.backend.has(wanted);
    const others = wanted.filter((_, place) => !present[place]);
    const lists = await this.piecesOf(others);
    const absent: string[] = [];
    for (const [place, hash] of others.entries()) {
      const pieces = lists[place]?.map(([piece]) => piece);
      if (!pieces || (await this.backend.has(pieces)).includes(false)) absent.push(hash);
    }
    return absent;
  }

  /** `files` is by hash, which the caller vouches for. */
  async put(files: ReadonlyMap<string, Buffer>): Promise<void> {
    const [whole, lists] = [new Map<string, Buffer>(), new Map<string, Buffer>()];
    const large: string[] = [];
    for (const [hash, bytes] of files) bytes.length > CHUNK_BYTES ? large.push(hash) : whole.set(hash, bytes);
    for (const hash of await this.missing(large)) {
      const pieces = cutIntoPieces(files.get(hash) as Buffer).map((piece) => [hashOf(piece), piece] as const);
      for (const [key, piece] of pieces) whole.set(key, piece);
      lists.set(listKey(hash), Buffer.from(JSON.stringify(pieces.map(([key, piece]) => [key, piece.length]))));
    }
    const present = await this.backend.has([...whole.keys()]);
    await this.backend.put(new Map([...[...whole].filter((_, place) => !present[place]), ...lists]));
  }

  async read(hash: string): Promise<Buffer | undefined> {
    const [whole] = await this.backend.get([hash]);
    if (whole) return whole;
    const [pieces] = await this.piecesOf([hash]);
    return pieces && this.join(pieces);
  }

  async chunks(wanted: readonly Pick<Chunk, "hash" | "index">[]): Promise<(Chunk | undefined)[]> {
    const found = await this.backend.get(wanted.map(({ hash }) => hash));
    return Promise.all(
      wanted.map(({ hash, index }, place) => {
        const whole = index === 0 ? found[place] : undefined;
        return whole ? { hash, index, count: 1, data: whole.toString("base64") } : this.chunkOfPieces(hash, index);
      }),
    );
  }

  async piecesOf(hashes: readonly string[]): Promise<(Piece[] | undefined)[]> {
    const lists = await this.backend.get(hashes.map(listKey));
    return lists.map((list) => list && (JSON.parse(list.toString()) as Piece[]));
  }

  private async chunkOfPieces(hash: string, index: number): Promise<Chunk | undefined> {
    const [pieces = []] = await this.piecesOf([hash]);
    const [start, end] = [index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES];
    const within: Piece[] = [];
    let [before, size] = [0, 0];
    for (const piece of pieces) {
      if (size + piece[1] <= start) before += piece[1];
      else if (size < end) within.push(piece);
      size += piece[1];
    }
    const data = within.length > 0 && (await this.join(within))?.toString("base64", start - before, end - before);
    return data ? { hash, index, count: Math.ceil(size / CHUNK_BYTES), data } : undefined;
  }

  private async join(pieces: readonly Piece[]): Promise<Buffer | undefined> {
    const found = await this.backend.get(pieces.map(([hash]) => hash));
    return found.includes(undefined) ? undefined : Buffer.concat(found as Buffer[]);
  }
}

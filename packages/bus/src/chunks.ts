import { CHUNK_BYTES, type Chunk } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";

export function toChunks(content: Uint8Array): Chunk[] {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const hash = hashOf(bytes);
  const count = Math.max(1, Math.ceil(bytes.length / CHUNK_BYTES));
  return Array.from({ length: count }, (_, index) => ({
    hash,
    index,
    count,
    data: bytes.toString("base64", index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES),
  }));
}

export function fromChunks(hash: string, chunks: readonly Chunk[]): Uint8Array {
  const bytes = Buffer.concat(chunks.map((chunk) => Buffer.from(chunk.data, "base64")));
  if (hashOf(bytes) !== hash) throw new Error(`The stored file ${hash} does not match its hash.`);
  return bytes;
}

/** Groups chunks, in order, so that each group fits one message. */
export function batchChunks(chunks: Iterable<Chunk>): Chunk[][] {
  const batches: Chunk[][] = [];
  let room = 0;
  for (const chunk of chunks) {
    const size = chunk.data.length + 120;
    if (size > room) {
      batches.push([]);
      room = 800_000;
    }
    batches.at(-1)?.push(chunk);
    room -= size;
  }
  return batches;
}

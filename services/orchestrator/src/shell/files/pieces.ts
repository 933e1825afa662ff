import { hash } from "node:crypto";

const SHORTEST = 4_096;
const LONGEST = 65_536;
/** Past the shortest length, one place in 8,192 ends a piece. */
const END_SHIFT = 32 - 13;

const GEAR = Int32Array.from({ length: 256 }, (_, byte) => hash("sha256", String(byte), "buffer").readInt32BE());

/**
 * Cuts at places that the bytes just before them choose (content-defined chunking, with a gear hash). An edit then changes
 * only the piece that it falls in, so two manifests that differ in one file share nearly all their pieces.
 */
export function cutIntoPieces(bytes: Buffer): Buffer[] {
  const pieces: Buffer[] = [];
  for (let start = 0; start < bytes.length; ) {
    const limit = Math.min(bytes.length, start + LONGEST);
    let end = Math.min(limit, start + SHORTEST);
    for (let rolling = 0; end < limit; ) {
      rolling = ((rolling << 1) + (GEAR[bytes[end++] as number] as number)) | 0;
      if (rolling >>> END_SHIFT === 0) break;
    }
    pieces.push(bytes.subarray(start, end));
    start = end;
  }
  return pieces;
}

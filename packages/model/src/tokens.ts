export const BYTES_PER_TOKEN = 3.5;

/** A guess that leans high for prose and is about right for code. Counting bytes makes it hold for other scripts. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

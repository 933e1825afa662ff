import { hash } from "node:crypto";

export function hashOf(content: Uint8Array | string): string {
  return hash("sha256", content);
}

/** JSON with every object's keys sorted, so that equal values give equal text. */
export function canonical(value: unknown): string {
  return JSON.stringify(value ?? null, (_key, inner: unknown) =>
    inner && typeof inner === "object" && !Array.isArray(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner,
  );
}

/** A short hash of a value, for telling whether inputs have changed. */
export function fingerprint(value: unknown): string {
  return hashOf(canonical(value)).slice(0, 16);
}

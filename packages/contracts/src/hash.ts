import { hash } from "node:crypto";

export function hashOf(content: Uint8Array | string): string {
  return hash("sha256", content);
}

function sorted(fields: Record<string, unknown>): Record<string, unknown> {
  const keys = Object.keys(fields);
  if (keys.every((key, place) => place === 0 || (keys[place - 1] as string) < key)) return fields;
  return Object.fromEntries(keys.sort().map((key) => [key, fields[key]]));
}

/** JSON with every object's keys sorted, so that equal values give equal text. */
export function canonical(value: unknown): string {
  return JSON.stringify(value ?? null, (_key, inner: unknown) =>
    inner && typeof inner === "object" && !Array.isArray(inner) ? sorted(inner as Record<string, unknown>) : inner,
  );
}

/** A short hash of a value, for telling whether inputs have changed. */
export function fingerprint(value: unknown): string {
  return hashOf(canonical(value)).slice(0, 16);
}

/**
 * Where content is kept, by key. Nothing is deleted at once: it goes to the trash first, and asking for it brings it back.
 * So a run may start to use content at any moment of a collection.
 */
export interface Backend {
  has(keys: readonly string[]): Promise<boolean[]>;
  get(keys: readonly string[]): Promise<(Buffer | undefined)[]>;
  /** Durable once it resolves. */
  put(entries: ReadonlyMap<string, Buffer>): Promise<void>;
  list(): Promise<{ kept: string[]; trashed: string[] }>;
  trash(keys: readonly string[]): Promise<void>;
  /** Deletes those of the keys that are still in the trash. */
  purge(keys: readonly string[]): Promise<void>;
}

/** Works through a long list a page at a time, so that other requests get their turn. */
export async function inPages<Item, Result>(
  items: readonly Item[],
  size: number,
  each: (page: Item[]) => Promise<Result[]>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < items.length; start += size)
    results.push(...(await each(items.slice(start, start + size))));
  return results;
}

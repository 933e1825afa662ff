import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { open, readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate as yieldTurn } from "node:timers/promises";
import { type Backend, inPages } from "./backend.ts";

const OPEN_FILES = 64;

/** Small files are many times cheaper to handle synchronously, and a page of them takes a few milliseconds. */
function eachKey<Result>(keys: readonly string[], each: (key: string) => Result): Promise<Result[]> {
  return inPages(keys, 500, async (page) => {
    if (keys.length > page.length) await yieldTurn();
    return page.map(each);
  });
}

/** Content for a single orchestrator. Redis reads all that it holds when it starts, which local mode does for each command. */
export class FolderBackend implements Backend {
  private readonly kept: string;
  private readonly trashed: string;

  constructor(folder: string) {
    this.kept = join(folder, "content");
    this.trashed = join(folder, "trash");
    for (const path of [this.kept, this.trashed]) mkdirSync(path, { recursive: true, mode: 0o700 });
  }

  has(keys: readonly string[]): Promise<boolean[]> {
    return eachKey(keys, (key) => this.find(key));
  }

  get(keys: readonly string[]): Promise<(Buffer | undefined)[]> {
    return eachKey(keys, (key) => (this.find(key) ? readFileSync(`${this.kept}/${key}`) : undefined));
  }

  async put(entries: ReadonlyMap<string, Buffer>): Promise<void> {
    if (entries.size === 0) return;
    await inPages([...entries], OPEN_FILES, (page) => Promise.all(page.map(([key, bytes]) => this.write(key, bytes))));
    const folder = await open(this.kept);
    await folder.sync().finally(() => folder.close());
  }

  async list(): Promise<{ kept: string[]; trashed: string[] }> {
    return { kept: await readdir(this.kept), trashed: await readdir(this.trashed) };
  }

  async trash(keys: readonly string[]): Promise<void> {
    await eachKey(keys, (key) => move(key, this.kept, this.trashed));
  }

  async purge(keys: readonly string[]): Promise<void> {
    await eachKey(keys, (key) => rmSync(`${this.trashed}/${key}`, { force: true }));
  }

  private find(key: string): boolean {
    return existsSync(`${this.kept}/${key}`) || move(key, this.trashed, this.kept);
  }

  /** What a kill leaves half written is needed by no run, and so is collected like any other content. */
  private async write(key: string, bytes: Buffer): Promise<void> {
    const draft = `${this.kept}/${randomUUID()}.part`;
    try {
      await writeFile(draft, bytes, { flush: true });
      await rename(draft, `${this.kept}/${key}`);
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
  }
}

function move(key: string, from: string, to: string): boolean {
  if (!existsSync(`${from}/${key}`)) return false;
  renameSync(`${from}/${key}`, `${to}/${key}`);
  return true;
}

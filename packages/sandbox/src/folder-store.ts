import { existsSync } from "node:fs";
import { chown, mkdir, mkdtemp, readdir, readlink, rm, stat, symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { InputError, messageOf } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";
import { ABANDONED_AFTER_MS, type ToolchainStore } from "./toolchains.ts";

/** Toolchains as folders in the user's cache. A symbolic link, `NAME` to `NAME.RANDOM`, publishes one. */
export class FolderStore implements ToolchainStore {
  private readonly folder: string;

  /** `owner` is the user that installs run as, where that is not the current one. */
  constructor(
    environment: Environment,
    kind: string,
    private readonly owner?: number,
  ) {
    const userCache = environment.XDG_CACHE_HOME || join(environment.HOME ?? homedir(), ".cache");
    this.folder = resolve(environment.PLANMESH_CACHE || join(userCache, "planmesh"), kind);
  }

  /** The folder for package managers' download caches. */
  async downloads(): Promise<string> {
    const downloads = join(this.folder, "downloads");
    await this.prepare();
    await mkdir(downloads, { recursive: true });
    return this.handOver(downloads);
  }

  async find(name: string): Promise<string | undefined> {
    const target = await readlink(join(this.folder, name)).catch(() => undefined);
    if (target === undefined) return undefined;
    if (existsSync(join(this.folder, target))) return join(this.folder, target);
    await rm(join(this.folder, name), { force: true });
    return undefined;
  }

  async create(name: string): Promise<string> {
    await this.prepare();
    await this.removeAbandoned();
    return this.handOver(await mkdtemp(join(this.folder, `${name}.`)));
  }

  async publish(name: string, place: string): Promise<string> {
    try {
      await symlink(basename(place), join(this.folder, name));
      return place;
    } catch (error) {
      const earlier = await this.find(name);
      if (earlier) return earlier;
      throw error;
    }
  }

  async remove(place: string): Promise<void> {
    // What can't be removed is unpublished, so it only takes room.
    await rm(place, { recursive: true, force: true }).catch(() => undefined);
  }

  private async prepare(): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
      throw new InputError(`The cache can't be made (${messageOf(error)}). Set PLANMESH_CACHE to a writable folder.`);
    });
  }

  private async handOver(folder: string): Promise<string> {
    if (this.owner !== undefined) await chown(folder, this.owner, this.owner);
    return folder;
  }

  private async removeAbandoned(): Promise<void> {
    for (const entry of await readdir(this.folder)) {
      const [, name] = /^([0-9a-f]{24})\.\w{6}$/.exec(entry) ?? [];
      const place = join(this.folder, entry);
      if (!name || (await this.find(name)) === place) continue;
      const status = await stat(place).catch(() => undefined);
      if (status && Date.now() - status.mtimeMs > ABANDONED_AFTER_MS) await this.remove(place);
    }
  }
}

import { existsSync } from "node:fs";
import { chown, mkdir, mkdtemp, readdir, readlink, rm, stat, symlink, utimes } from "node:fs/promises";
import { basename, join } from "node:path";
import { InputError, messageOf } from "@planmesh/contracts";
import { cacheFolderOf, type Environment } from "@planmesh/settings";
import { KEPT_LAYERS, LAYER_PREFIX } from "./layers.ts";
import { ABANDONED_AFTER_MS, type ToolchainStore } from "./toolchains.ts";

/** A layer that was used this recently may still be in use. */
const IN_USE_MS = 60 * 60 * 1000;

/** Toolchains as folders in the user's cache. A symbolic link, `NAME` to `NAME.RANDOM`, publishes one. */
export class FolderStore implements ToolchainStore {
  private readonly folder: string;

  /** `owner` is the user that installs run as, where that is not the current one. */
  constructor(
    environment: Environment,
    kind: string,
    private readonly owner?: number,
  ) {
    this.folder = join(cacheFolderOf(environment), kind);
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
    const place = join(this.folder, target);
    if (name.startsWith(LAYER_PREFIX)) await utimes(place, new Date(), new Date()).catch(() => undefined);
    if (existsSync(place)) return place;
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

  async removeOldLayers(): Promise<void> {
    const layers = [];
    for (const entry of await readdir(this.folder, { withFileTypes: true })) {
      const link = join(this.folder, entry.name);
      const status =
        entry.name.startsWith(LAYER_PREFIX) && entry.isSymbolicLink() && (await stat(link).catch(() => {}));
      if (status) layers.push({ link, usedMs: status.mtimeMs });
    }
    for (const { link, usedMs } of layers.sort((a, b) => b.usedMs - a.usedMs).slice(KEPT_LAYERS - 1)) {
      const target = Date.now() - usedMs > IN_USE_MS && (await readlink(link).catch(() => undefined));
      if (target) for (const path of [link, join(this.folder, target)]) await this.remove(path);
    }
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
      const [, name] = /^((?:layer-)?[0-9a-f]{24})\.\w{6}$/.exec(entry) ?? [];
      const place = join(this.folder, entry);
      if (!name || (await readlink(join(this.folder, name)).catch(() => undefined)) === entry) continue;
      const status = await stat(place).catch(() => undefined);
      if (status && Date.now() - status.mtimeMs > ABANDONED_AFTER_MS) await this.remove(place);
    }
  }
}

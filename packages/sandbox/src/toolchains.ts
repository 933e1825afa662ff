import { createHash } from "node:crypto";
import { TransientError } from "@planmesh/contracts";
import type { Command, CommandResult, InstallStep, Toolchain } from "./sandbox.ts";

/** An unpublished place this old belongs to an install that was killed. */
export const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/**
 * Where toolchains are kept. Each install fills a place of its own and publishes it in one atomic step, so
 * installs need no lock, and one that is killed is never seen.
 */
export interface ToolchainStore {
  find(name: string): Promise<string | undefined>;
  create(name: string): Promise<string>;
  /** Returns the place that the name now stands for, which is another if another install finished first. */
  publish(name: string, place: string): Promise<string>;
  remove(place: string): Promise<void>;
}

interface Setting {
  store: ToolchainStore;
  /** Toolchains are shared only between sandboxes of the same identity. */
  identity: string;
  pathOf(place: string): string;
  runInstallStep(command: Command, place: string): Promise<CommandResult>;
}

export class Toolchains {
  private readonly installs = new Map<string, Promise<string>>();

  constructor(private readonly setting: Setting) {}

  async obtain(key: string, install: (step: InstallStep, path: string) => Promise<void>): Promise<Toolchain> {
    let place = this.installs.get(key);
    if (!place) {
      place = this.findOrInstall(this.nameOf(key), install).finally(() => this.installs.delete(key));
      this.installs.set(key, place);
    }
    return { key, path: this.setting.pathOf(await place) };
  }

  async placeOf({ key }: Toolchain): Promise<string> {
    const place = await this.setting.store.find(this.nameOf(key));
    if (!place) throw new TransientError(`The toolchain "${key}" is no longer in the cache.`);
    return place;
  }

  private nameOf(key: string): string {
    return createHash("sha256").update(`${this.setting.identity}\0${key}`).digest("hex").slice(0, 24);
  }

  private async findOrInstall(name: string, install: Parameters<Toolchains["obtain"]>[1]): Promise<string> {
    const { store, pathOf, runInstallStep } = this.setting;
    let published = await store.find(name);
    if (published) return published;
    const place = await store.create(name);
    try {
      await install((command) => runInstallStep(command, place), pathOf(place));
    } catch (error) {
      await store.remove(place);
      throw error;
    }
    published = await store.publish(name, place);
    if (published !== place) await store.remove(place);
    return published;
  }
}

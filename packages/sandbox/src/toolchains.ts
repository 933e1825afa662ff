import { createHash } from "node:crypto";
import { TransientError } from "@planmesh/contracts";
import { CONTAINER_TOOLCHAIN } from "./launch.ts";
import type { Command, CommandResult, Sandbox, SandboxKind } from "./sandbox.ts";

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

/** What one kind of sandbox supplies. */
interface Backend {
  kind: SandboxKind;
  store: ToolchainStore;
  /** Toolchains are shared only between sandboxes of the same identity. */
  identity: string;
  /** `place` is a toolchain's. */
  execute(command: Command, online: boolean, place?: string): Promise<CommandResult>;
  close(): Promise<void>;
}

export function sandboxOn({ kind, store, identity, execute, close }: Backend): Sandbox {
  const installs = new Map<string, Promise<string>>();
  const nameOf = (key: string): string => createHash("sha256").update(`${identity}\0${key}`).digest("hex").slice(0, 24);
  const pathOf = (place: string): string => (kind === "none" ? place : CONTAINER_TOOLCHAIN);

  async function findOrInstall(name: string, install: Parameters<Sandbox["toolchain"]>[1]): Promise<string> {
    let published = await store.find(name);
    if (published) return published;
    const place = await store.create(name);
    try {
      await install((command) => execute(command, true, place), pathOf(place));
    } catch (error) {
      await store.remove(place);
      throw error;
    }
    published = await store.publish(name, place);
    if (published !== place) await store.remove(place);
    return published;
  }

  return {
    kind,
    async run(command, toolchain) {
      const place = toolchain && (await store.find(nameOf(toolchain.key)));
      if (toolchain && !place) throw new TransientError(`The toolchain "${toolchain.key}" is no longer in the cache.`);
      return execute(command, false, place);
    },
    runOnline: (command) => execute(command, true),
    async toolchain(key, install) {
      const place = installs.get(key) ?? findOrInstall(nameOf(key), install).finally(() => installs.delete(key));
      installs.set(key, place);
      return { key, path: pathOf(await place) };
    },
    close,
  };
}

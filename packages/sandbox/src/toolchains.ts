import { createHash } from "node:crypto";
import { TransientError } from "@planmesh/contracts";
import { CONTAINER_LAYER, CONTAINER_TOOLCHAIN } from "./launch.ts";
import { LAYER_PREFIX, partsOf, storeLayer } from "./layers.ts";
import type { Command, CommandResult, Layer, Sandbox, SandboxKind } from "./sandbox.ts";
import { withServices } from "./services.ts";

/** An unpublished place this old belongs to an install that was killed. */
export const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/**
 * Where toolchains and layers are kept. Each install fills a place of its own and publishes it in one atomic step, so
 * installs need no lock, and one that is killed is never seen.
 */
export interface ToolchainStore {
  find(name: string): Promise<string | undefined>;
  create(name: string): Promise<string>;
  /** Returns the place that the name now stands for, which is another if another install finished first. */
  publish(name: string, place: string): Promise<string>;
  remove(place: string): Promise<void>;
  /** Removes all but the latest layers. */
  removeOldLayers(): Promise<void>;
}

/** The places that a command sees. `folders` are those of its links that show a whole folder of the layer. */
export interface Places {
  toolchain?: string | undefined;
  layer?: { place: string; folders: string[] };
}

/** What one kind of sandbox supplies. */
interface Backend {
  kind: SandboxKind;
  store: ToolchainStore;
  /** Toolchains are shared only between sandboxes of the same identity. */
  identity: string;
  execute(command: Command, online: boolean, places: Places): Promise<CommandResult>;
  close(): Promise<void>;
}

type Install = Parameters<Sandbox["toolchain"]>[1];

export function sandboxOn({ kind, store, identity, execute, close }: Backend): Sandbox {
  const installs = new Map<string, Promise<string>>();
  const nameOf = (key: string): string => createHash("sha256").update(`${identity}\0${key}`).digest("hex").slice(0, 24);
  const pathOf = (place: string, mounted = CONTAINER_TOOLCHAIN): string => (kind === "none" ? place : mounted);

  async function findOrInstall(name: string, install: Install): Promise<string> {
    let published = await store.find(name);
    if (published) return published;
    const place = await store.create(name);
    try {
      await install((command) => execute(command, true, { toolchain: place }), pathOf(place));
    } catch (error) {
      await store.remove(place);
      throw error;
    }
    published = await store.publish(name, place);
    if (published !== place) await store.remove(place);
    return published;
  }

  function obtain(name: string, install: Install): Promise<string> {
    const place = installs.get(name) ?? findOrInstall(name, install).finally(() => installs.delete(name));
    installs.set(name, place);
    return place;
  }

  async function runOnLayer(command: Command, layer: Layer, toolchain: string | undefined): Promise<CommandResult> {
    const place = await obtain(LAYER_PREFIX + nameOf(layer.key), async (step, folder) => {
      await store.removeOldLayers();
      await storeLayer(layer, step, folder);
    });
    const parts = partsOf(layer, command);
    const links = [...parts.keys()].map((path) => [path, `${pathOf(place, CONTAINER_LAYER)}/${path}`]);
    const folders = [...parts.keys()].filter((path) => parts.get(path) === "folder");
    const linked = { ...command, links: { ...Object.fromEntries(links), ...command.links } };
    return execute(linked, false, { toolchain, layer: { place, folders } });
  }

  return {
    kind,
    run: withServices(kind, async (command, toolchain) => {
      const place = toolchain && (await store.find(nameOf(toolchain.key)));
      if (toolchain && !place) throw new TransientError(`The toolchain "${toolchain.key}" is no longer in the cache.`);
      return command.layer ? runOnLayer(command, command.layer, place) : execute(command, false, { toolchain: place });
    }),
    runOnline: (command) => execute(command, true, {}),
    toolchain: async (key, install) => ({ key, path: pathOf(await obtain(nameOf(key), install)) }),
    close,
  };
}

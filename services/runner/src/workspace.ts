import type { TaskContext } from "@planmesh/bus";
import type { Manifest } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import { pick } from "@planmesh/graph";
import type { Command, Files, Layer, Sandbox } from "@planmesh/sandbox";
import { kindOfPath } from "@planmesh/targets";

/** Fewer data files than this are packed for each command, and stay writable. */
const LAYER_FILES = 1_000;
const FOLDER_FILES = 200;

/** Neither code nor a tool's settings, so only the project's own programs read it. */
function isData(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return kindOfPath(name) === "other" && !/^\.|config|\.(toml|ini|cfg)$/.test(name);
}

/** The data files of folders that hold hundreds of them: directly, or below and with nothing else. */
export function bulkOf(manifest: Manifest): string[] {
  const byFolder = new Map<string, { data: string[]; isMixed: boolean }>();
  for (const path of Object.keys(manifest)) {
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    const held = byFolder.get(folder) ?? { data: [], isMixed: false };
    if (folder && isData(path)) held.data.push(path);
    else held.isMixed = true;
    byFolder.set(folder, held);
  }
  const downTo = (folder: string): string[] =>
    [...folder.matchAll(/\//g)].map(({ index }) => folder.slice(0, index + 1));
  const mixed = new Set([...byFolder].flatMap(([folder, { isMixed }]) => (isMixed ? downTo(folder) : [])));
  const groups = new Map<string, string[]>();
  for (const [folder, { data }] of byFolder) {
    const top = downTo(folder).find((above) => !mixed.has(above)) ?? folder;
    if (groups.has(top)) groups.get(top)?.push(...data);
    else groups.set(top, data);
  }
  const bulk = [...groups.values()].filter(({ length }) => length >= FOLDER_FILES).flat();
  return bulk.length >= LAYER_FILES ? bulk.sort() : [];
}

/**
 * A tree's files, and the sandbox to run them in. Its bulk of data is not fetched: each such file is a stand-in that holds
 * only its hash, and the sandbox shows the real one from a cached layer.
 */
export async function openWorkspace(
  { bus, task, sandbox }: Pick<TaskContext, "bus" | "task"> & { sandbox: Sandbox },
  manifest: Manifest,
): Promise<{ files: Files; sandbox: Sandbox }> {
  const bulk = bulkOf(manifest);
  const standIns = new Map(bulk.map((path) => [path, Buffer.from(manifest[path] as string)]));
  const only = (paths: readonly string[]): Manifest => pick(manifest, paths);
  const files = await bus.files.readAll(task.run, only(Object.keys(manifest).filter((path) => !standIns.has(path))));
  if (bulk.length === 0) return { files, sandbox };
  for (const [path, standIn] of standIns) files.set(path, standIn);

  const layerOf = (paths: string[]): Layer => ({
    key: hashOf(paths.map((path) => `${manifest[path]} ${path}`).join("\n")),
    paths,
    read: () => bus.files.readEach(task.run, only(paths)),
  });
  const whole = layerOf(bulk);

  /** A file that the command has replaced hides the layer's. Only one that it lacks calls for another layer. */
  function layered(command: Command): Command {
    const own = new Map<string, Uint8Array>();
    for (const [path, bytes] of command.files) if (bytes !== standIns.get(path)) own.set(path, bytes);
    if (own.size === command.files.size) return command;
    const present = bulk.filter((path) => command.files.has(path));
    return { ...command, files: own, layer: present.length === bulk.length ? whole : layerOf(present) };
  }

  /** Installs get no layer. */
  async function filled(command: Command): Promise<Command> {
    const wanted = bulk.filter((path) => command.files.get(path) === standIns.get(path));
    return { ...command, files: new Map([...command.files, ...(await bus.files.readAll(task.run, only(wanted)))]) };
  }

  return {
    files,
    sandbox: {
      ...sandbox,
      run: (command, toolchain) => sandbox.run(layered(command), toolchain),
      runOnline: async (command) => sandbox.runOnline(await filled(command)),
      toolchain: (key, install) =>
        sandbox.toolchain(key, (step, path) => install(async (command) => step(await filled(command)), path)),
    },
  };
}

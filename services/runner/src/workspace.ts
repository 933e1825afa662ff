import { overlaid, type TaskContext } from "@planmesh/bus";
import type { Manifest, Overlay, Tree } from "@planmesh/contracts";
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

interface Parts {
  bulk: string[];
  rest: Manifest;
  key: string;
}

const keyOf = (manifest: Manifest, paths: readonly string[]): string =>
  hashOf(paths.map((path) => `${manifest[path]} ${path}`).join("\n"));

const knownParts = new WeakMap<Manifest, Parts>();

/** A snapshot's bulk of data, and its other files. */
export function partsOf(manifest: Manifest): Parts {
  let parts = knownParts.get(manifest);
  if (!parts) {
    const bulk = bulkOf(manifest);
    const inBulk = new Set(bulk);
    const others = Object.keys(manifest).filter((path) => !inBulk.has(path));
    parts = { bulk, rest: pick(manifest, others), key: keyOf(manifest, bulk) };
    knownParts.set(manifest, parts);
  }
  return parts;
}

interface Needs {
  /** What the caller will lay over the tree. It gets the real files at these paths. */
  edits?: Overlay;
  /** Files of the bulk that must be among the paths, though nothing reads them. */
  listed?: RegExp | undefined;
}

/**
 * A tree's files, and the sandbox to run them in. The bulk of data is not fetched. One of its files is a stand-in for
 * all, which holds only the bulk's key, and a command that is given it sees the real files in a cached layer.
 */
export async function openWorkspace(
  { bus, task, sandbox }: Pick<TaskContext, "bus" | "task"> & { sandbox: Sandbox },
  { base, overlay }: Tree,
  { edits = {}, listed }: Needs = {},
): Promise<{ files: Files; sandbox: Sandbox }> {
  const manifest = await bus.files.readTree(task.run, { base, overlay: {} });
  const { bulk, rest, key } = partsOf(manifest);
  const changes = new Map(Object.entries({ ...overlay, ...edits }));
  const fetched = overlaid({ ...rest, ...pick(manifest, Object.keys(edits)) }, overlay);
  const files = await bus.files.readAll(task.run, fetched);
  const untouched = bulk.filter((path) => !changes.has(path));
  if (untouched.length === 0) return { files, sandbox };
  const standIn = Buffer.from(key);
  for (const path of untouched.filter((it, place) => place === 0 || listed?.test(it))) files.set(path, standIn);

  // An edited file hides the layer's. Only one that is deleted calls for another layer.
  const paths = bulk.filter((path) => changes.get(path) !== null);
  const layer: Layer = {
    key: paths.length === bulk.length ? key : keyOf(manifest, paths),
    paths,
    read: () => bus.files.readEach(task.run, pick(manifest, paths)),
  };
  const ownFiles = (command: Command): Files => new Map([...command.files].filter(([, bytes]) => bytes !== standIn));

  function layered(command: Command): Command {
    const own = ownFiles(command);
    return own.size === command.files.size ? command : { ...command, files: own, layer };
  }

  /** Installs get no layer. */
  async function filled(command: Command): Promise<Command> {
    const own = ownFiles(command);
    if (own.size === command.files.size) return command;
    return { ...command, files: new Map([...(await bus.files.readAll(task.run, pick(manifest, untouched))), ...own]) };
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

import { posix } from "node:path";
import { type CodeMap, importCycles, type MappedFile, readCodeMap } from "@planmesh/code-map";
import type { Component } from "@planmesh/contracts";
import { readRepository } from "@planmesh/repository";
import { cacheFolderOf } from "@planmesh/settings";
import type { Request } from "./request.ts";

const ROOT = "./";

function component(fields: Partial<Component>): Component {
  const lists = { files: [], covers: [], inline: [], uses: [], notes: [], behaviour: [] };
  return { purpose: "", interface: "", delegates: {}, ...lists, ...fields };
}

/** Modules and their tests as components, each named by its path. A folder delegates to what is in it. */
function componentsOf({ files }: CodeMap): Record<string, Component> {
  const components = new Map([[ROOT, component({})]]);
  const add = (id: string, fields: Partial<Component>): void => {
    const parent = `${posix.dirname(id)}/`;
    if (!components.has(parent)) add(parent, {});
    components.set(id, component(fields));
    const above = components.get(parent) as Component;
    above.delegates[id] = "";
  };
  const isCode = (file: MappedFile | undefined): file is MappedFile =>
    file?.kind === "source" || Boolean(file?.declarations ?? file?.imports);
  const imported = new Set(files.flatMap(({ imports = [] }) => imports));
  for (const { path, declarations = [], imports = [] } of files.filter(
    (it, index) => imported.has(index) || isCode(it),
  )) {
    add(path, {
      purpose: declarations.map(({ name }) => name).join(", "),
      files: [path],
      uses: imports.flatMap((index) => files[index]?.path ?? []),
      interface: declarations.flatMap(({ signature }) => signature ?? []).join("\n"),
    });
  }
  return Object.fromEntries(components);
}

/** The graph of a repository that has no written one, read from its code. */
export async function readModules({ folder, environment }: Request): Promise<{
  name: string;
  root: string;
  components: Record<string, Component>;
  cycles: string[][];
}> {
  const { name, manifest, snapshot } = await readRepository(folder);
  const read = async (paths: string[]): Promise<Map<string, Uint8Array>> =>
    new Map(await Promise.all(paths.map(async (path) => [path, await snapshot.read(path)] as const)));
  const map = await readCodeMap({ manifest, read, cacheFolder: cacheFolderOf(environment) });
  return { name, root: ROOT, components: componentsOf(map), cycles: importCycles(map) };
}

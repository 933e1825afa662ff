import type { Files } from "@planmesh/sandbox";
import { LIBRARY, modulePathOf, PROGRAM, rustProfile } from "@planmesh/targets/rust";
import { bytesOf, textOf } from "../files.ts";

/** The library's files by module, as in `store::disk`. The crate itself is the empty name. */
export function modulesOf(files: Files): Map<string, string> {
  const paths = [LIBRARY, ...files.keys()].filter((path) => rustProfile.isModule(path) && path !== PROGRAM);
  return new Map(paths.map((path) => [modulePathOf(path).join("::"), path]));
}

/** The `mod` items that a module's children need, by name. A folder with no file of its own is declared inline. */
function childItems(modules: Map<string, string>, parent: string): [name: string, item: string][] {
  const prefix = parent && `${parent}::`;
  const below = [...modules.keys()].filter((module) => module !== "" && module.startsWith(prefix));
  return [...new Set(below.map((module) => module.slice(prefix.length).replace(/::.*/, "")))].sort().map((name) => {
    const inline = (): string =>
      ` { ${childItems(modules, prefix + name)
        .map(([, item]) => item)
        .join(" ")} }`;
    return [name, `pub mod ${name}${modules.has(prefix + name) ? ";" : inline()}`];
  });
}

function undeclared(files: Files): [path: string, items: string[]][] {
  const modules = modulesOf(files);
  return [...modules].map(([module, path]) => {
    const declared = new Set((textOf(files, path) ?? "").match(/(?<=^[^/\n]*\bmod +)\w+/gm));
    return [path, childItems(modules, module).flatMap(([name, item]) => (declared.has(name) ? [] : [item]))];
  });
}

/** A component is tested before the root, whose `lib.rs` would declare it, is written. */
export function completed(files: Files): Files {
  const changed = undeclared(files).filter(([path, items]) => items.length > 0 || !files.has(path));
  return new Map([
    ...files,
    ...changed.map(([path, items]) => [path, bytesOf([textOf(files, path), ...items].join("\n"))] as const),
  ]);
}

export function omissions(files: Files): { path: string; message: string }[] {
  return undeclared(files).flatMap(([path, items]) =>
    items.length > 0 ? [{ path, message: `${path}: must declare ${items.join(" ")}` }] : [],
  );
}

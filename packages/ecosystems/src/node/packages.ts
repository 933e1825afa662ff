import { posix } from "node:path";
import type { Files } from "@planmesh/sandbox";
import picomatch from "picomatch";
import { parse } from "yaml";
import { at, folderOf, jsonOf, parsed, pathsOf, stringsOf, type Table, textOf } from "../tree.ts";

/** The root, whose folder is empty, or one of its workspaces. */
export interface Package {
  folder: string;
  manifest: Table;
}

export interface Manager {
  name: "npm" | "pnpm" | "yarn";
  /** What npm installs to supply it. */
  supplier?: string;
  /** Yarn 2 or later. */
  berry?: boolean;
  lock: string | undefined;
}

const LOCKS = { pnpm: ["pnpm-lock.yaml"], yarn: ["yarn.lock"], npm: ["npm-shrinkwrap.json", "package-lock.json"] };
/** The last major version of pnpm that writes each format of lock. */
const PNPM_FOR_LOCK: Record<string, string> = { "5.3": "6", "5.4": "7", "6.0": "8", "6.1": "8" };

export const manifestPath = ({ folder }: Package): string => posix.join(folder, "package.json");
export const scriptOf = ({ manifest }: Package, name: string): string | undefined =>
  stringsOf(at(manifest, "scripts", name))[0];

export function packagesOf(files: Files): [Package, ...Package[]] {
  const root = jsonOf(files, "package.json");
  const pnpm = parsed(textOf(files, "pnpm-workspace.yaml"), parse);
  const patterns = stringsOf(pnpm?.packages ?? at(root.workspaces, "packages") ?? root.workspaces)
    .map((pattern) => pattern.replace(/^(!?)\.\//, "$1").replace(/\/$/, ""))
    .filter((pattern) => pattern !== "" && pattern !== "!");
  const ignore = patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1));
  const isWorkspace = picomatch(
    patterns.filter((pattern) => !pattern.startsWith("!")),
    { ignore },
  );
  const workspaces = pathsOf(files, /\/package\.json$/)
    .filter((path) => isWorkspace(folderOf(path)))
    .map((path) => ({ folder: folderOf(path), manifest: jsonOf(files, path) }));
  return [{ folder: "", manifest: root }, ...workspaces];
}

export function managerOf(files: Files): Manager {
  const [, declared, version] =
    /^(npm|pnpm|yarn)@(\d[\w.-]*)/.exec(String(jsonOf(files, "package.json").packageManager)) ?? [];
  const names = ["pnpm", "yarn", "npm"] as const;
  const name =
    names.find((one) => one === declared) ??
    names.find((one) => LOCKS[one].some((path) => files.has(path))) ??
    (files.has("pnpm-workspace.yaml") ? "pnpm" : "npm");
  const lock = LOCKS[name].find((path) => files.has(path));
  if (name === "npm") return { name, lock };
  const head = textOf(files, lock ?? "").slice(0, 500);
  if (name === "pnpm") {
    const format = /^lockfileVersion: '?([\d.]+)/m.exec(head)?.[1] ?? "";
    return { name, lock, supplier: `pnpm@${version ?? PNPM_FOR_LOCK[format] ?? "10"}` };
  }
  const format = /^__metadata:\s+version: (\d+)/m.exec(head)?.[1];
  const berry = version ? !version.startsWith("1.") : format !== undefined || files.has(".yarnrc.yml");
  if (!berry) return { name, lock, supplier: `yarn@${version ?? "1"}` };
  return { name, lock, berry, supplier: `@yarnpkg/cli-dist@${version ?? (Number(format) < 7 ? "3" : "4")}` };
}

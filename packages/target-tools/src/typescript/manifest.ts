import { InputError, messageOf, type Project } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";
import { LOCK, MANIFEST, parsePackage } from "@planmesh/targets/typescript";
import { z } from "zod";
import { textOf } from "../files.ts";
import type { PackageChanges } from "../package-changes.ts";

const Ranges = z.record(z.string(), z.string()).optional();

/** The part of a manifest that decides what is installed. A lock file repeats it as its root entry. */
const Wanted = z.object({
  dependencies: Ranges,
  devDependencies: Ranges,
  optionalDependencies: Ranges,
  peerDependencies: Ranges,
});
export type Wanted = z.infer<typeof Wanted>;

const PackageManifest = Wanted.extend({
  name: z.string().optional(),
  version: z.string().optional(),
  type: z.string().optional(),
  scripts: Ranges,
  engines: z.unknown().optional(),
  overrides: z.unknown().optional(),
});
export type PackageManifest = z.infer<typeof PackageManifest>;

const Lock = z.object({ packages: z.record(z.string(), Wanted.extend({ version: z.string().optional() })).optional() });
export type Lock = z.infer<typeof Lock>;

/** Version 7 checks types far faster, but linters and editors need the programming interface of version 6. */
const NATIVE_COMPILER = "npm:typescript@^7.0.0";

/** What every project gets. tsx is needed to run the program, not only to develop it. */
export const BASE_PACKAGES = {
  dependencies: { tsx: "^4.23.0" },
  devDependencies: {
    "@types/node": "^20.19.0",
    "@typescript/native": NATIVE_COMPILER,
    typescript: "~6.0.0",
    vitest: "^4.1.0",
  },
} satisfies Wanted;

/** Stands for a package that was named without a version, until it is pinned. */
export const ANY_VERSION = "*";

/** Checks the file's shape, and returns it with all of its other keys, in their order. */
function readJson<Shape>(files: Files, path: string, schema: z.ZodType<Shape>): Shape | undefined {
  const text = textOf(files, path);
  if (text === undefined) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    schema.parse(value);
    return value as Shape;
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new InputError(`${path} cannot be read; correct it or delete it. ${reason}`);
  }
}

export function readManifest(files: Files): PackageManifest {
  return readJson(files, MANIFEST, PackageManifest) ?? {};
}

export function readLock(files: Files): Lock | undefined {
  return readJson(files, LOCK, Lock);
}

export function typesPackageFor(name: string): string {
  return `@types/${name.replace(/^@(.+)\//, "$1__")}`;
}

function sorted(ranges: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(ranges).sort(([a], [b]) => a.localeCompare(b, "en")));
}

/** In one fixed order, so that equal wishes have equal JSON. */
export function wantedBy(manifest: Wanted): Wanted {
  return Object.fromEntries(
    Wanted.keyof().options.flatMap((group) => {
      const ranges = manifest[group] ?? {};
      return Object.keys(ranges).length === 0 ? [] : [[group, sorted(ranges)]];
    }),
  );
}

export function packageNames(manifest: Wanted): string[] {
  return Object.values(wantedBy(manifest)).flatMap((ranges) => Object.keys(ranges ?? {}));
}

/** Adds the packages that the manifest lacks. A range that it already has stays. */
export function withPackages(
  manifest: PackageManifest,
  packages: readonly string[],
  devPackages: readonly string[],
): PackageManifest {
  const merged = structuredClone(manifest);
  for (const [group, specs] of [
    ["dependencies", packages],
    ["devDependencies", devPackages],
  ] as const) {
    for (const { name, range = ANY_VERSION } of specs.flatMap((spec) => parsePackage(spec) ?? [])) {
      const promoted = group === "dependencies" && name !== "tsx" && Object.hasOwn(merged.devDependencies ?? {}, name);
      if (packageNames(merged).includes(name) && !promoted) continue;
      merged[group] = sorted({
        ...merged[group],
        [name]: promoted ? (merged.devDependencies?.[name] ?? range) : range,
      });
      if (promoted) delete merged.devDependencies?.[name];
    }
  }
  return merged;
}

/** Drops the packages that the plan has removed or changed, with the types that were added for them. */
function dropChanged(manifest: PackageManifest, project: Project, { changed, removed }: PackageChanges): void {
  const planned = [...project.packages, ...project.devPackages].map((spec) => parsePackage(spec)?.name);
  const ranges = { ...manifest.devDependencies, ...manifest.dependencies };
  const isBase = (name: string): boolean => packageNames(BASE_PACKAGES).includes(name);
  const gone = [...removed.packages, ...removed.devPackages].filter((name) => !isBase(name));
  const moved = [...changed].flatMap(([name, spec]) => (parsePackage(spec)?.range === ranges[name] ? [] : [name]));
  for (const name of [...gone, ...moved]) {
    const types = typesPackageFor(name);
    delete manifest.dependencies?.[name];
    delete manifest.devDependencies?.[name];
    if (!planned.includes(types) && !isBase(types)) delete manifest.devDependencies?.[types];
  }
}

/** The project's manifest with whatever it lacks filled in. The base packages keep their versions unless a change names one. */
export function completeManifest(files: Files, project: Project, changes: PackageChanges): PackageManifest {
  const fresh = {
    name: project.name.toLowerCase(),
    version: "0.1.0",
    private: true,
    type: "module",
    engines: { node: ">=20.20" },
  };
  const manifest: PackageManifest = files.has(MANIFEST) ? readManifest(files) : fresh;
  manifest.type ??= "module";
  manifest.scripts ??= { typecheck: "tsc" };
  manifest.scripts.test ??= "vitest run";
  if (project.entry !== undefined) manifest.scripts.start ??= project.entry;
  const chosen = [...project.packages, ...project.devPackages].map((spec) => parsePackage(spec)?.name);
  if (![...packageNames(manifest), ...chosen].includes("typescript")) {
    manifest.devDependencies = { ...manifest.devDependencies, "@typescript/native": NATIVE_COMPILER };
  }
  dropChanged(manifest, project, changes);
  const specs = (ranges: Record<string, string>): string[] =>
    Object.entries(ranges).map(([name, range]) => {
      const changed = parsePackage(changes.changed.get(name) ?? "");
      return `${name}@${changed?.range ?? range}`;
    });
  return withPackages(
    manifest,
    [...specs(BASE_PACKAGES.dependencies), ...project.packages],
    [...specs(BASE_PACKAGES.devDependencies), ...project.devPackages],
  );
}

import { TransientError } from "@planmesh/contracts";
import type { Files, Sandbox } from "@planmesh/sandbox";
import {
  COMPILER_CONFIG,
  LOCK,
  MANIFEST,
  parsePackage,
  TEST_CONFIG,
  typescriptProfile,
} from "@planmesh/targets/typescript";
import { bytesOf, keyOf, textOf } from "../files.ts";
import { type Packages, packageChanges } from "../package-changes.ts";
import { scaffoldIgnoreFile } from "../scaffold.ts";
import type { Prepared, Workspace } from "../tools.ts";
import { untypedPackages } from "./docs.ts";
import {
  ANY_VERSION,
  BASE_PACKAGES,
  completeManifest,
  type Lock,
  type PackageManifest,
  packageNames,
  readLock,
  readManifest,
  typesPackageFor,
  type Wanted,
  wantedBy,
  withPackages,
} from "./manifest.ts";
import { PackageError, type Request, runNpm } from "./npm.ts";
import compilerConfig from "./templates/tsconfig.json.txt?raw";
import testConfig from "./templates/vitest.config.mjs.txt?raw";
import { toolchainOf } from "./toolchain.ts";

const IGNORED = ["node_modules/", "coverage/", "*.tsbuildinfo", ".eslintcache"];

const TEMPLATES = {
  [COMPILER_CONFIG]: compilerConfig,
  [TEST_CONFIG]: testConfig,
  ".npmrc": "omit-lockfile-registry-resolved=true\n",
};

function sameJson(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** A lock for the request that keeps what `earlier` pins. The registry is asked once for each such pair. */
async function pin(sandbox: Sandbox, request: Request, earlier: Lock | undefined): Promise<Lock> {
  const { "": root = {}, ...pinned } = earlier?.packages ?? {};
  if (earlier && sameJson(wantedBy(root), wantedBy(request))) return earlier;
  const key = keyOf("npm-pins", JSON.stringify([request, earlier?.packages ? pinned : earlier]));
  const pins = await sandbox.toolchain(key, (step, folder) =>
    runNpm(step, { action: "pin", folder, request, lock: earlier }),
  );
  const { collected, stderr } = await sandbox.run(
    { argv: ["cp", `${pins.path}/${LOCK}`, LOCK], files: new Map(), collect: [LOCK] },
    pins,
  );
  const lock = readLock(collected);
  if (lock === undefined) throw new TransientError(`The pinned versions could not be read back. ${stderr}`);
  return lock;
}

/** The text of a JSON file, indented as its earlier version was. */
function jsonFile(files: Files, path: string, value: unknown): Uint8Array {
  const indent = /^[ \t]+(?=")/m.exec(textOf(files, path) ?? "")?.[0] ?? "  ";
  return bytesOf(`${JSON.stringify(value, null, indent)}\n`);
}

/** The packages of the workspace's manifest that `wished` has at the same range. */
function unchangedIn(wished: PackageManifest, files: Files): string[] {
  const rangesOf = (manifest: Wanted): Record<string, string> =>
    Object.assign({}, ...Object.values(wantedBy(manifest)));
  const [now, before] = [rangesOf(wished), rangesOf(readManifest(files))];
  return Object.keys(before).filter((name) => before[name] === now[name]);
}

/** npm would keep a pin that meets the new range, even where that range is "latest". */
function unpinned(lock: Lock, names: readonly string[]): Lock {
  if (names.length === 0 || !lock.packages) return lock;
  const isKept = (path: string): boolean => !names.some((name) => `${path}/`.startsWith(`node_modules/${name}/`));
  const kept = Object.entries(lock.packages).filter(([path]) => path !== "" && isKept(path));
  return { ...lock, packages: { "": {}, ...Object.fromEntries(kept) } };
}

/** The manifest and its lock, where they differ from the workspace's. */
async function pinnedFiles({ sandbox, files }: Workspace, wished: PackageManifest): Promise<Map<string, Uint8Array>> {
  const existing = readLock(files);
  const known = unchangedIn(wished, files);
  const moved = packageNames(readManifest(files)).filter((name) => !known.includes(name));
  const earlier = existing ? unpinned(existing, moved) : await pin(sandbox, wantedBy(BASE_PACKAGES), undefined);
  const lock = await pin(sandbox, { ...wantedBy(wished), overrides: wished.overrides }, earlier);
  const manifest = structuredClone(wished);
  for (const ranges of [manifest.dependencies ?? {}, manifest.devDependencies ?? {}]) {
    for (const [name, range] of Object.entries(ranges)) {
      const version = lock.packages?.[`node_modules/${name}`]?.version;
      if (version && !known.includes(name) && [ANY_VERSION, "latest"].includes(range)) ranges[name] = `^${version}`;
    }
  }
  const changed = new Map<string, Uint8Array>();
  if (!sameJson(manifest, readManifest(files))) changed.set(MANIFEST, jsonFile(files, MANIFEST, manifest));
  if (lock !== existing) {
    const { name, version, engines } = manifest;
    const packages = { ...lock.packages, "": { name, version, ...wantedBy(manifest), engines } };
    changed.set(LOCK, jsonFile(files, LOCK, { name, version, lockfileVersion: 3, requires: true, packages }));
  }
  return changed;
}

/** Adds a package's @types package, if there is one: of the same major version, or else the newest. */
async function pinTypes(workspace: Workspace, name: string, version: string): Promise<Map<string, Uint8Array>> {
  for (const range of [`^${version.split(".")[0]}`, ANY_VERSION]) {
    try {
      const manifest = withPackages(readManifest(workspace.files), [], [`${typesPackageFor(name)}@${range}`]);
      return await pinnedFiles(workspace, manifest);
    } catch (error) {
      if (!(error instanceof PackageError)) throw error;
    }
  }
  return new Map();
}

/** Pins and installs the manifest, with the @types package of each new package that needs and has one. */
async function install(workspace: Workspace, manifest: PackageManifest): Promise<Map<string, Uint8Array>> {
  let changed = await pinnedFiles(workspace, manifest);
  const current = (): Workspace => ({ ...workspace, files: new Map([...workspace.files, ...changed]) });
  const known = [...unchangedIn(manifest, workspace.files), ...packageNames(BASE_PACKAGES)];
  const added = packageNames(manifest).filter((name) => !known.includes(name));
  for (const { name, version } of added.length > 0 ? await untypedPackages(current()) : []) {
    if (added.includes(name)) changed = new Map([...changed, ...(await pinTypes(current(), name, version))]);
  }
  await toolchainOf(current());
  return changed;
}

export async function prepare(workspace: Workspace, earlier?: Packages): Promise<Prepared> {
  const { project, files } = workspace;
  const problems = [...project.packages, ...project.devPackages].flatMap(typescriptProfile.checkPackage);
  if (problems.length > 0) return { files: new Map(), problems };
  const scaffold = scaffoldIgnoreFile(files, IGNORED);
  for (const [path, text] of Object.entries(TEMPLATES)) if (!files.has(path)) scaffold.set(path, bytesOf(text));
  // A person's own configuration, under another ending, must stay the one that vitest finds.
  if ([...files.keys()].some((path) => /^vite(st)?\.config\./.test(path))) scaffold.delete(TEST_CONFIG);
  if (scaffold.has(COMPILER_CONFIG) && project.rootModule?.startsWith("src/") === false) {
    scaffold.set(COMPILER_CONFIG, bytesOf(compilerConfig.replace('"src", "tests"', '"**/*"')));
  }
  if (scaffold.has(TEST_CONFIG) && (project.page || project.services?.length)) {
    const patient = project.page ? "60_000,\n    hookTimeout: 30_000," : "20_000,";
    scaffold.set(TEST_CONFIG, bytesOf(testConfig.replace("20_000,", `${patient}\n    fileParallelism: false,`)));
  }
  const changes = packageChanges(project, earlier, (spec) => parsePackage(spec)?.name);
  try {
    const installed = await install(workspace, completeManifest(files, project, changes));
    return { files: new Map([...scaffold, ...installed]), problems };
  } catch (error) {
    if (error instanceof PackageError) return { files: new Map(), problems: [error.message] };
    throw error;
  }
}

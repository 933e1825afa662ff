import { InputError } from "@planmesh/contracts";
import { LOCK, MANIFEST, nameOf } from "@planmesh/targets/python";
import { bytesOf, textOf } from "../files.ts";
import { type Packages, packageChanges } from "../package-changes.ts";
import { scaffoldIgnoreFile } from "../scaffold.ts";
import type { Prepared, Workspace } from "../tools.ts";
import { isPinnedFor, pinsIn, withPins } from "./lock.ts";
import { declaredIn, mergePackages, newManifest, withChanges } from "./manifest.ts";
import { install, pin, requirementsOf } from "./toolchain.ts";

const IGNORED = [
  ".venv/",
  "__pycache__/",
  ".pytest_cache/",
  "*.egg-info/",
  "/build/",
  "/dist/",
  ".coverage",
  ".mypy_cache/",
  ".ruff_cache/",
];

async function changedFiles(workspace: Workspace, earlier: Packages | undefined): Promise<Map<string, Uint8Array>> {
  const { project, files: found } = workspace;
  const changes = packageChanges(project, earlier, nameOf);
  const manifest = mergePackages(withChanges(textOf(found, MANIFEST) ?? newManifest(project), changes), project);
  const requirements = requirementsOf(declaredIn(manifest));
  let lock = textOf(found, LOCK) ?? "";
  if (!isPinnedFor(lock, requirements)) {
    const kept = pinsIn(lock).filter((old) => !changes.changed.has(nameOf(old) ?? ""));
    lock = withPins(lock, await pin(workspace, requirements, kept), requirements);
  }
  await install(workspace, pinsIn(lock));
  const files = scaffoldIgnoreFile(found, IGNORED);
  for (const [path, text] of Object.entries({ [MANIFEST]: manifest, [LOCK]: lock })) {
    if (text !== textOf(found, path)) files.set(path, bytesOf(text));
  }
  return files;
}

/** With a problem it changes no file, since a wrong name in the manifest would win over the corrected plan. */
export async function prepare(workspace: Workspace, earlier?: Packages): Promise<Prepared> {
  try {
    return { files: await changedFiles(workspace, earlier), problems: [] };
  } catch (error) {
    if (error instanceof InputError) return { files: new Map(), problems: [error.message] };
    throw error;
  }
}

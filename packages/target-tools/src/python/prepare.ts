import { InputError } from "@planmesh/contracts";
import { LOCK, MANIFEST, pythonProfile } from "@planmesh/targets/python";
import { bytesOf, textOf } from "../files.ts";
import { scaffoldCommonFiles } from "../scaffold.ts";
import type { Prepared, Workspace } from "../tools.ts";
import { isPinnedFor, pinsIn, withPins } from "./lock.ts";
import { declaredIn } from "./manifest.ts";
import { install, manifestOf, pin, requirementsOf } from "./toolchain.ts";

const IGNORED = [".venv/", "__pycache__/", ".pytest_cache/", "*.egg-info/", "/build/"];

async function changedFiles(workspace: Workspace): Promise<Map<string, Uint8Array>> {
  const manifest = manifestOf(workspace);
  const requirements = requirementsOf(declaredIn(manifest));
  let lock = textOf(workspace.files, LOCK) ?? "";
  if (!isPinnedFor(lock, requirements)) {
    lock = withPins(lock, await pin(workspace, requirements, pinsIn(lock)), requirements);
  }
  await install(workspace, pinsIn(lock));
  const files = scaffoldCommonFiles(workspace.project, workspace.files, pythonProfile, IGNORED);
  for (const [path, text] of Object.entries({ [MANIFEST]: manifest, [LOCK]: lock })) {
    if (text !== textOf(workspace.files, path)) files.set(path, bytesOf(text));
  }
  return files;
}

/** With a problem it changes no file, since a wrong name in the manifest would win over the corrected plan. */
export async function prepare(workspace: Workspace): Promise<Prepared> {
  try {
    return { files: await changedFiles(workspace), problems: [] };
  } catch (error) {
    if (error instanceof InputError) return { files: new Map(), problems: [error.message] };
    throw error;
  }
}

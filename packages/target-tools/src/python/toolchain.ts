import { HaltError, InputError, TransientError } from "@planmesh/contracts";
import type { Toolchain } from "@planmesh/sandbox";
import { checkRequirement, LOCK, MANIFEST, nameOf } from "@planmesh/targets/python";
import { z } from "zod";
import { bytesOf, keyOf, textOf } from "../files.ts";
import type { Workspace } from "../tools.ts";
import { pinsIn } from "./lock.ts";
import { type Declared, declaredIn, mergePackages, newManifest } from "./manifest.ts";
import installScript from "./scripts/install.py?raw";
import { TOOL_SCRIPTS } from "./scripts.ts";

const INSTALL_LIMITS = { timeMs: 900_000, memoryBytes: 4e9, diskBytes: 8e9 };
const SCRIPTS_KEY = keyOf("scripts", JSON.stringify([TOOL_SCRIPTS, installScript]));
const Answer = z.object({ refused: z.string().optional(), unreachable: z.string().optional() });

/** Has `install.py` fill the cached folder `key`. What the registry refuses is an `InputError`. */
function fill({ sandbox, signal }: Workspace, key: string, action: string, request: object): Promise<Toolchain> {
  return sandbox.toolchain(key, async (step, path) => {
    const texts = {
      ...TOOL_SCRIPTS,
      "install.py": installScript,
      "request.json": JSON.stringify({ ...request, confined: sandbox.kind !== "none" }),
    };
    const outcome = await step({
      argv: ["python3", "install.py", action, path],
      files: new Map(Object.entries(texts).map(([name, text]) => [name, bytesOf(text)])),
      collect: ["answer.json"],
      limits: INSTALL_LIMITS,
      signal,
    });
    if (outcome.stoppedBy) throw new TransientError(`pip reached its ${outcome.stoppedBy} limit.`);
    const answer = textOf(outcome.collected, "answer.json");
    if (answer === undefined) {
      const reason = `${outcome.stdout}${outcome.stderr}`.trim().slice(-500);
      throw new HaltError(
        `Install Python 3.10 or later with pip and venv (Debian: python3-pip, python3-venv). ${reason}`,
      );
    }
    const { refused, unreachable } = Answer.parse(JSON.parse(answer));
    if (unreachable) throw new TransientError(`The Python package registry did not answer: ${unreachable}`);
    if (refused) throw new InputError(refused);
  });
}

/** Everything that a manifest declares, with pytest first: a registry that lacks even that is down. */
export function requirementsOf({ packages, devPackages }: Declared): string[] {
  const requirements = [...new Set([...packages, ...devPackages].map((text) => text.trim()))].sort();
  const [problem] = requirements.flatMap(checkRequirement);
  if (problem) throw new InputError(`${MANIFEST}: ${problem}`);
  return requirements.sort((a, b) => Number(nameOf(b) === "pytest") - Number(nameOf(a) === "pytest"));
}

/** Chooses a version of everything that the requirements need, moving as few of the earlier pins as it can. */
export async function pin(workspace: Workspace, requirements: string[], earlier: string[]): Promise<string[]> {
  const direct = new Set(requirements.map(nameOf));
  const those = (isDirect: boolean): string[] => earlier.filter((old) => direct.has(nameOf(old)) === isDirect);
  const request = { requirements, attempts: earlier.length === 0 ? [] : [earlier, those(false), those(true)] };
  const folder = await fill(workspace, keyOf("python-pins", JSON.stringify(request)), "pin", request);
  const { sandbox, signal } = workspace;
  const outcome = await sandbox.run({ argv: ["cat", `${folder.path}/pins.txt`], files: new Map(), signal }, folder);
  if (outcome.exitCode !== 0) throw new TransientError(`The cached pins can't be read: ${outcome.stderr}`);
  return pinsIn(outcome.stdout);
}

export function install(workspace: Workspace, pins: string[]): Promise<Toolchain> {
  return fill(workspace, keyOf("python", [SCRIPTS_KEY, ...pins].join("\n")), "install", { pins });
}

/** The manifest with the project's packages in it. */
function manifestOf({ project, files }: Workspace): string {
  return mergePackages(textOf(files, MANIFEST) ?? newManifest(project), project);
}

export function declaredBy(workspace: Workspace): Declared {
  return declaredIn(textOf(workspace.files, MANIFEST) ?? manifestOf(workspace));
}

/** The toolchain that the workspace's lock pins; without a lock, the one that `prepare` would pin. */
export async function toolchainOf(workspace: Workspace): Promise<Toolchain> {
  const lock = textOf(workspace.files, LOCK);
  if (lock !== undefined) return install(workspace, pinsIn(lock));
  return install(workspace, await pin(workspace, requirementsOf(declaredIn(manifestOf(workspace))), []));
}

import { PlanmeshError, TransientError } from "@planmesh/contracts";
import type { InstallStep } from "@planmesh/sandbox";
import { LOCK, MANIFEST } from "@planmesh/targets/typescript";
import { bytesOf } from "../files.ts";
import type { Lock, Wanted } from "./manifest.ts";
import npmScript from "./scripts/npm.mjs?raw";

/** The registry answered, and the packages cannot be had as they are named. */
export class PackageError extends PlanmeshError {
  override readonly name = "PackageError";
}

export type Request = Wanted & { overrides?: unknown };

const NPM_TIME_MS = 1_200_000;
/** What npm.mjs ends with when an install script fails. */
const SCRIPT_FAILED = 3;
const FAULT_OF_PACKAGES =
  /^(E404|ETARGET|ENOVERSIONS|ERESOLVE|EOVERRIDE|EBADPLATFORM|EINVALID\w+|EUNSUPPORTEDPROTOCOL|EUSAGE|EINTEGRITY)$/;

function failureOf(stderr: string): PlanmeshError {
  const lines = stderr.split("\n").flatMap((line) => /^npm (?:error|ERR!) (.*\S)/.exec(line)?.[1] ?? []);
  const code = lines.find((line) => line.startsWith("code "))?.slice("code ".length) ?? "";
  const reason = lines
    .filter((line) => !/^code |complete log|_logs/.test(line))
    .slice(0, 8)
    .join("\n")
    .replaceAll(/https?:\/\/[^/\s]+/g, "");
  if (!FAULT_OF_PACKAGES.test(code)) {
    return new TransientError(
      `The npm registry could not be used (${code || "no answer"}). ${reason || stderr.slice(-300)}`,
    );
  }
  const missing =
    /'(\S+@[^']*)' (?:is not in this registry|could not be found)|No matching version found for (.+)\./.exec(stderr);
  if (missing?.[1]) return new PackageError(`The npm registry has no package ${missing[1].replace(/@[^@]*$/, "")}.`);
  if (missing?.[2]) return new PackageError(`The npm registry has no version that matches ${missing[2]}.`);
  return new PackageError(`npm refuses these packages (${code}): ${reason}`);
}

/** Pins or installs packages in a toolchain's folder. Packages' own scripts run only for `build`. */
export async function runNpm(
  step: InstallStep,
  job: { action: "pin" | "install" | "build"; folder: string; request: Request; lock: Lock | undefined },
): Promise<void> {
  const files = new Map([
    ["npm.mjs", bytesOf(npmScript)],
    [MANIFEST, bytesOf(JSON.stringify(job.request))],
  ]);
  if (job.lock) files.set(LOCK, bytesOf(JSON.stringify(job.lock)));
  const outcome = await step({
    argv: ["node", "npm.mjs", job.action, job.folder],
    files,
    limits: { timeMs: NPM_TIME_MS },
  });
  if (outcome.exitCode === SCRIPT_FAILED) {
    const name = /node_modules\/((?:@[^/]+\/)?[^/\s]+)$/m.exec(outcome.stderr)?.[1] ?? "a package";
    const reason = outcome.stderr.replaceAll(/^npm (error|ERR!) ?|https?:\/\/[^/\s]+/gm, "").slice(-1_500);
    throw new PackageError(
      `The install script of ${name} failed. A native add-on needs make, a C++ compiler and python3.\n${reason}`,
    );
  }
  if (outcome.exitCode !== 0) throw failureOf(outcome.stderr);
}

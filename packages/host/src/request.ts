import { dirname, relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { Client } from "@planmesh/client";
import type { Folder } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";

/** Who asks for something to be hosted, and where. */
export interface HostRequest {
  command: string;
  cwd: string;
  /** The project's folder. */
  folder: string;
  /** All settings, with the options laid over them. */
  environment: Environment;
  /** What was given for the workers, as it was typed. */
  options: { model?: string; sandbox?: string; record?: string; replay?: string };
  /** The code to be tested ships with Planmesh, so it may run where no sandbox can start. */
  trusted?: boolean;
  /** Gives a gateway the project's folder to work on. */
  openFolder?(client: Client): Folder;
  signal: AbortSignal;
  /** Something that the user should know meanwhile. */
  notify(message: string, level?: "warning"): void;
}

/** Every part of the bundle lies directly in `dist`. */
export const PACKAGE_ROOT = dirname(dirname(fileURLToPath(import.meta.url)));

/** A word that a shell reads back as it is. */
export function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function shownFolder({ cwd, folder }: HostRequest): string {
  const near = relative(cwd, folder);
  return near.startsWith("..") ? folder : near;
}

/** A command as the user would type it from where they are. One that starts workers gets this one's options for them. */
export function commandLine(request: HostRequest, words: string): string {
  const { model, sandbox, record, replay } = request.options;
  const working = /^(build|answer|approve|resume|change)\b/.test(words)
    ? { "--model": model, "--sandbox": sandbox, "--record": record, "--replay": replay }
    : {};
  const flags = Object.entries({ ...working, "-C": shownFolder(request) }).flatMap(([flag, value]) =>
    value ? [flag, quoted(value)] : [],
  );
  return [request.environment.PLANMESH_COMMAND ?? "planmesh", words, ...flags].join(" ");
}

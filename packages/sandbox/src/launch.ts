import { checkCommand } from "./check-command.ts";
import { installSetup } from "./install-setup.ts";
import { limitsOf } from "./limits.ts";
import type { RegistrySettings } from "./registry-settings.ts";
import type { Command, Limits } from "./sandbox.ts";

/** Where a command sees things. */
export interface Layout {
  temporary: string;
  home: string;
  /** Download caches, for commands with the network. */
  downloads: string;
  systemPath: string;
}

export const CONTAINER_WORKSPACE = "/workspace";
export const CONTAINER_TOOLCHAIN = "/toolchain";
export const CONTAINER_LAYER = "/layer";
export const CONTAINER_LAYOUT: Layout = {
  temporary: "/tmp",
  home: "/tmp/.home",
  downloads: "/downloads",
  systemPath: "/usr/local/bin:/usr/bin:/bin",
};

/** A checked command with everything that it needs, whichever sandbox runs it. */
export interface Launch {
  command: Command;
  limits: Limits;
  variables: Record<string, string>;
  /** Executable files for the command's home folder, by relative path. */
  homeFiles: Map<string, string>;
}

interface Surroundings {
  layout: Layout;
  /** Real paths by the names that commands use. */
  programs?: Readonly<Record<string, string>>;
  programFolders?: readonly string[];
  nodePrefix?: string | undefined;
  /** Given only to a command that has the network. */
  registry?: RegistrySettings | undefined;
}

export function prepareLaunch(command: Command, surroundings: Surroundings): Launch {
  const { layout, programs = {}, programFolders = [], nodePrefix, registry } = surroundings;
  command.signal?.throwIfAborted();
  const limits = limitsOf(command, registry !== undefined);
  checkCommand(command, limits);
  const homeFiles = new Map<string, string>();
  const variables: Record<string, string> = {
    PATH: [...(command.pathPrefix ?? []), `${layout.home}/bin`, ...programFolders, layout.systemPath].join(":"),
    HOME: layout.home,
    TMPDIR: layout.temporary,
    LANG: "C.UTF-8",
    npm_config_update_notifier: "false",
    GOTOOLCHAIN: "local",
  };
  // Scripts rather than links: a relocatable Python started through a link makes environments that can't find it.
  for (const [name, path] of Object.entries(programs)) {
    homeFiles.set(`bin/${name}`, `#!/bin/sh\nexec ${shellQuote(path)} "$@"\n`);
  }
  const install = registry && installSetup(registry, layout, nodePrefix);
  for (const [path, text] of Object.entries(install?.homeFiles ?? {})) homeFiles.set(path, text);
  return {
    command: { ...command, argv: [...(install?.launcher ?? []), ...command.argv] },
    limits,
    variables: { ...variables, ...install?.variables, ...command.environment },
    homeFiles,
  };
}

/** A file that starts with `#!` is executable, but Rust's `#![` is an attribute. */
export function modeOf(bytes: Uint8Array): number {
  return bytes[0] === 0x23 && bytes[1] === 0x21 && bytes[2] !== 0x5b ? 0o755 : 0o644;
}

export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

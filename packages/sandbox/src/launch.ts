import { checkCommand } from "./check-command.ts";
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
  /** Given only to a command that has the network. */
  registry?: RegistrySettings | undefined;
}

export function prepareLaunch(command: Command, { layout, programs = {}, registry }: Surroundings): Launch {
  command.signal?.throwIfAborted();
  const limits = limitsOf(command, registry !== undefined);
  checkCommand(command, limits);
  const homeFiles = new Map<string, string>();
  const variables: Record<string, string> = {
    PATH: [...(command.pathPrefix ?? []), `${layout.home}/bin`, layout.systemPath].join(":"),
    HOME: layout.home,
    TMPDIR: layout.temporary,
    LANG: "C.UTF-8",
    npm_config_update_notifier: "false",
  };
  // Scripts rather than links: a relocatable Python started through a link makes environments that can't find it.
  for (const [name, path] of Object.entries(programs)) {
    homeFiles.set(`bin/${name}`, `#!/bin/sh\nexec ${shellQuote(path)} "$@"\n`);
  }
  if (registry) {
    Object.assign(variables, registry.variables, {
      PIP_CACHE_DIR: `${layout.downloads}/pip`,
      PIP_DISABLE_PIP_VERSION_CHECK: "1",
      npm_config_cache: `${layout.downloads}/npm`,
    });
    homeFiles.set(".npmrc", registry.npmrc);
    for (const [name, certificates] of registry.certificates) {
      homeFiles.set(`${name}.pem`, certificates);
      variables[name] = `${layout.home}/${name}.pem`;
    }
  }
  return { command, limits, variables: { ...variables, ...command.environment }, homeFiles };
}

export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

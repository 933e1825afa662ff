import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import type { Environment } from "@planmesh/settings";
import which from "which";
import systemPackages from "./system-packages.json" with { type: "json" };

interface PackageManager {
  install: string;
  refresh?: string;
  unprivileged?: boolean;
  packages: Record<string, string>;
}

const MANAGERS: Record<string, PackageManager> = systemPackages;

/** The program's path: on the PATH, in Planmesh's own install folder, or where systems keep servers. */
export function findProgram(name: string, environment: Environment): string | undefined {
  const data = environment.XDG_DATA_HOME || join(environment.HOME ?? homedir(), ".local/share");
  const folders = [
    ...(environment.PATH ?? "").split(delimiter),
    join(data, "planmesh/bin"),
    "/usr/local/sbin",
    "/usr/sbin",
  ];
  return which.sync(name, { path: folders.filter(isAbsolute).join(delimiter), nothrow: true }) ?? undefined;
}

/** The one command that installs the program on this system. */
export function installCommand(program: string, environment: Environment = process.env): string {
  const found = Object.entries(MANAGERS).find(([name]) => findProgram(name, environment))?.[1];
  const manager = found ?? (process.platform === "darwin" ? MANAGERS.brew : undefined);
  if (!manager) return `install ${program} with your system's package manager`;
  const sudo = manager.unprivileged || process.getuid?.() === 0 ? "" : "sudo ";
  const install = `${sudo}${manager.install} ${manager.packages[program] ?? program}`;
  return manager.refresh ? `${sudo}${manager.refresh} && ${install}` : install;
}

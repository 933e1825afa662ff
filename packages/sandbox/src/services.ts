import { HaltError, type Needs } from "@planmesh/contracts";
import { freePort, installCommand } from "@planmesh/processes";
import { limitsOf } from "./limits.ts";
import type { Command, Sandbox, SandboxKind, ServiceName } from "./sandbox.ts";
import script from "./services.sh?raw";

const USUAL_PORTS = { postgres: 5432, redis: 6379, chromium: 0 };
const PROGRAMS = { postgres: "postgres", redis: "redis-server", chromium: "chromium" };
const DEBIAN_PACKAGES = { ...PROGRAMS, postgres: "postgresql" };
/** A browser has hundreds of threads, which count as processes. */
const BROWSER_LIMITS = { processes: 2048, memoryBytes: 4 * 1024 ** 3 };

/** What a command needs in order to run a project's tests or its entry. `own` variables win over the project's. */
export function providing(
  { services = [], env, page }: Needs = {},
  own: Command["environment"] = {},
): Pick<Command, "services" | "environment"> {
  return { services: page ? [...services, "chromium"] : services, environment: { ...env, ...own } };
}

function fixFor(kind: SandboxKind, service: ServiceName): string {
  if (kind !== "docker") return `Install it: ${installCommand(PROGRAMS[service])}`;
  return `Set PLANMESH_SANDBOX_IMAGE to an image that also has Debian's package ${DEBIAN_PACKAGES[service]}.`;
}

/** Containers have a loopback of their own. Without one, the usual ports may be those of the user's own servers. */
async function amongServices(kind: SandboxKind, command: Command): Promise<Command> {
  const services = [...new Set(command.services)];
  const ports = await Promise.all(services.map((name) => (kind === "none" ? freePort() : USUAL_PORTS[name])));
  const named = services.map((name, place) => `${name}:${ports[place]}`);
  const limits = limitsOf(command, false);
  for (const key of services.includes("chromium") ? (["processes", "memoryBytes"] as const) : []) {
    limits[key] = Math.max(limits[key], BROWSER_LIMITS[key]);
  }
  return { ...command, limits, argv: ["sh", "-c", script, "services", ...named, "--", ...command.argv] };
}

/** Gives `run` its services. Each server is first tried alone, so that its faults are never taken for a project's. */
export function withServices(kind: SandboxKind, run: Sandbox["run"]): Sandbox["run"] {
  const trials = new Map<ServiceName, Promise<void>>();

  async function tryAlone(service: ServiceName): Promise<void> {
    const { exitCode, stderr } = await run(
      await amongServices(kind, { argv: ["true"], files: new Map(), services: [service] }),
    );
    if (exitCode === 0) return;
    const cause = `The project's tests need ${service}, which does not start in the sandbox. ${stderr.trim()}`;
    throw new HaltError(`${cause}\n${fixFor(kind, service)}`);
  }

  return async (command, toolchain) => {
    if (!command.services?.length) return run(command, toolchain);
    for (const service of command.services.filter((name) => name !== "chromium")) {
      if (!trials.has(service)) trials.set(service, tryAlone(service));
      await trials.get(service)?.catch((error: unknown) => {
        trials.delete(service);
        throw error;
      });
    }
    return run(await amongServices(kind, command), toolchain);
  };
}

/** How to get a browser, if the sandbox has none that runs. */
export async function browserFix(sandbox: Sandbox): Promise<string | undefined> {
  const argv = ["sh", "-c", '"$CHROMIUM" --version'];
  if ((await sandbox.run({ argv, files: new Map(), services: ["chromium"] })).exitCode === 0) return undefined;
  const other = sandbox.kind === "docker" ? "" : " (or set PLANMESH_CHROMIUM to its path; a snap can't be used)";
  return `No Chromium runs in the sandbox. ${fixFor(sandbox.kind, "chromium")}${other}`;
}

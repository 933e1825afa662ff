import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { promisify } from "node:util";
import { InputError, messageOf, TransientError } from "@planmesh/contracts";
import { findProgram, installCommand, killIfAlive } from "@planmesh/processes";
import type { Environment } from "@planmesh/settings";
import { packLaunch } from "../archive.ts";
import { FolderStore } from "../folder-store.ts";
import {
  CONTAINER_LAYER,
  CONTAINER_LAYOUT,
  CONTAINER_TOOLCHAIN,
  CONTAINER_WORKSPACE,
  type Launch,
  prepareLaunch,
} from "../launch.ts";
import { readRegistrySettings } from "../registry-settings.ts";
import { Running } from "../running.ts";
import { checkRuntime, findRuntimes } from "../runtimes.ts";
import type { Command, CommandResult, Sandbox } from "../sandbox.ts";
import { type Places, sandboxOn } from "../toolchains.ts";
import { Transcript } from "../transcript.ts";
import {
  type BubblewrapHost,
  bubblewrapArgv,
  ETC_FILES,
  INFO_DESCRIPTOR,
  MEMORY_FOLDERS,
  type Mount,
  NOBODY,
} from "./arguments.ts";
import { containerMemoryBytes } from "./memory-watch.ts";

const MAX_LAYER_MOUNTS = 32;
const MEMORY_CHECK_INTERVAL_MS = 50;
/** Thread stacks and untouched reservations count as data, so that limit only backs up the memory watch. */
const DATA_HEADROOM_BYTES = 2 * 1024 ** 3;

/** Bubblewrap can't run on this machine, though another sandbox may. */
export class BubblewrapUnavailableError extends InputError {}

interface Host extends BubblewrapHost {
  prlimit: string;
  running: Running;
}

export async function openBubblewrap(environment: Environment): Promise<Sandbox> {
  const [host, runtimes] = await Promise.all([findHost(environment), findRuntimes(environment)]);
  const store = new FolderStore(environment, "bubblewrap", host.setpriv ? NOBODY : undefined);

  async function execute(command: Command, online: boolean, { toolchain, layer }: Places): Promise<CommandResult> {
    checkRuntime(command, runtimes);
    const registry = online ? readRegistrySettings(environment) : undefined;
    const launch = prepareLaunch(command, { ...runtimes, layout: CONTAINER_LAYOUT, registry });
    const mounts = [...runtimes.paths, ...(registry?.wheelFolders ?? [])].map(inPlace);
    if (toolchain) mounts.push({ source: toolchain, target: CONTAINER_TOOLCHAIN, writable: online });
    if (online) mounts.push({ source: await store.downloads(), target: CONTAINER_LAYOUT.downloads, writable: true });
    return runContainer(host, launch, [...mounts, ...(layer ? mountLayer(launch, layer) : [])], online);
  }

  return sandboxOn({
    kind: "bubblewrap",
    store,
    identity: runtimes.identity,
    execute,
    close: () => host.running.close(),
  });
}

/** Mounts take the place of the links to whole folders, since a program can tell a link from a folder. */
function mountLayer({ command }: Launch, { place, folders }: NonNullable<Places["layer"]>): Mount[] {
  const mounted = folders.slice(0, MAX_LAYER_MOUNTS);
  command.links = Object.fromEntries(Object.entries(command.links ?? {}).filter(([path]) => !mounted.includes(path)));
  return [
    { source: place, target: CONTAINER_LAYER },
    ...mounted.map((path) => ({ source: `${place}/${path}`, target: `${CONTAINER_WORKSPACE}/${path}` })),
  ];
}

function inPlace(path: string): Mount {
  return { source: path, target: path };
}

async function findHost(environment: Environment): Promise<Host> {
  if (process.platform !== "linux") throw new BubblewrapUnavailableError("Bubblewrap runs only on Linux.");
  const need = (program: "bwrap" | "prlimit" | "setpriv"): string => {
    const path = findProgram(program, environment);
    if (path) return realpathSync(path);
    throw new BubblewrapUnavailableError(
      `Bubblewrap needs ${program}. Install it: ${installCommand(program, environment)}`,
    );
  };
  const bwrap = need("bwrap");
  const programs = { bwrap, prlimit: need("prlimit"), setpriv: process.getuid?.() === 0 ? need("setpriv") : undefined };
  try {
    const { stdout: version } = await promisify(execFile)(bwrap, ["--version"], { env: {} });
    const host = { ...programs, recent: !/ 0\.[0-7]\./.test(version), running: new Running() };
    const trial = prepareLaunch({ argv: ["true"], files: new Map() }, { layout: CONTAINER_LAYOUT });
    const { exitCode, stderr } = await runContainer(host, trial, [], false);
    if (exitCode !== 0) throw new Error(stderr.trim());
    return host;
  } catch (error) {
    throw new BubblewrapUnavailableError(
      `Bubblewrap can't run here. ${messageOf(error)}. ` +
        "It needs unprivileged user namespaces, which a default Docker container and Ubuntu 24.04 or later forbid. " +
        "On Ubuntu, allow them: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0",
    );
  }
}

async function runContainer(host: Host, launch: Launch, mounts: Mount[], online: boolean): Promise<CommandResult> {
  const { processes, memoryBytes, diskBytes } = launch.limits;
  for (const [name, text] of Object.entries(ETC_FILES)) launch.homeFiles.set(`etc/${name}`, text);
  const limits = { nproc: processes, data: memoryBytes + DATA_HEADROOM_BYTES, fsize: diskBytes, core: 0 };
  const flags = Object.entries(limits).map(([name, value]) => `--${name}=${Math.ceil(value)}`);
  const archive = await packLaunch(launch, [host.prlimit, ...flags, "--"]);
  const transcript = new Transcript(launch);
  const [, ...args] = [
    ...bubblewrapArgv(host, { mounts: [inPlace(host.prlimit), ...mounts], online, diskBytes }),
    ...transcript.supervisorArgv(archive.length),
  ];
  const child = spawn(host.bwrap, args, {
    cwd: "/",
    env: { PATH: CONTAINER_LAYOUT.systemPath, LANG: "C.UTF-8" },
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  const ended = once(child, "close").catch((error: unknown) => {
    throw new TransientError(`The sandbox did not start: ${messageOf(error)}`);
  });
  let info = "";
  child.stdio[INFO_DESCRIPTOR]?.on("data", (chunk: Buffer) => {
    info += chunk;
  });
  child.stdout.pipe(transcript.stdout);
  child.stderr.pipe(transcript.stderr);
  // A container that fails to start never reads this, and the transcript says why.
  child.stdin.on("error", () => undefined).write(archive);

  const stoppedBy = await host.running.wait(launch, {
    ended,
    kill() {
      child.stdin.destroy();
      if (child.pid && child.exitCode === null) killIfAlive(-child.pid);
    },
    watch(stop) {
      const timer = setInterval(() => {
        const firstPid = Number(/"child-pid": (\d+)/.exec(info)?.[1]);
        if (transcript.started && containerMemoryBytes(firstPid, MEMORY_FOLDERS) > memoryBytes) stop("memory");
      }, MEMORY_CHECK_INTERVAL_MS);
      return () => clearInterval(timer);
    },
  });
  return transcript.outcome(stoppedBy);
}

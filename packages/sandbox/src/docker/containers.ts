import type { Socket } from "node:net";
import { promisify } from "node:util";
import type Docker from "dockerode";
import { packLaunch } from "../archive.ts";
import { CONTAINER_LAYOUT, CONTAINER_WORKSPACE, type Launch } from "../launch.ts";
import { Running } from "../running.ts";
import type { CommandResult } from "../sandbox.ts";
import { Transcript } from "../transcript.ts";
import { type Engine, engineTimeMs } from "./engine.ts";

/** The age in milliseconds past which no runner still needs the container. */
export const LIFETIME_LABEL = "planmesh.sandbox.lifetime-ms";

const LIFETIME_MARGIN_MS = 300_000;
const SWEEP_INTERVAL_MS = 60_000;
const NOBODY = 65534;
const CORES = 2;
const CPU_PERIOD_MICROSECONDS = 100_000;
const SUPERVISOR_PROCESSES = 4;

export interface Placement {
  network: string;
  volumes: { name: string; target: string; writable: boolean }[];
  /** Root with no capabilities, for Planmesh's own commands only. */
  asRoot?: boolean;
}

/**
 * One container for each launch. A container ends and is removed when its runner's connection closes. The sweep
 * catches those that never started, or whose code got in the way of that.
 */
export class Containers {
  private readonly running = new Running();
  private readonly unfinished = new Set<Promise<unknown>>();
  private sweptAtMs = 0;

  constructor(
    private readonly engine: Engine,
    private readonly imageId: string,
  ) {}

  run(launch: Launch, placement: Placement): Promise<CommandResult> {
    return this.track(this.runInNewContainer(launch, placement));
  }

  async close(): Promise<void> {
    await this.running.close();
    while (this.unfinished.size > 0) await Promise.allSettled(this.unfinished);
  }

  private track<Result>(work: Promise<Result>): Promise<Result> {
    this.unfinished.add(work);
    return work.finally(() => this.unfinished.delete(work));
  }

  private async runInNewContainer(launch: Launch, placement: Placement): Promise<CommandResult> {
    const [archive] = await Promise.all([packLaunch(launch, []), this.sweepIfDue()]);
    const transcript = new Transcript(launch);
    const body = configuration(launch, placement, this.imageId, transcript.supervisorArgv(archive.length));
    const container = await this.engine((docker) => docker.createContainer(body));
    let socket: Socket | undefined;
    try {
      const attached = await this.engine((docker) => attach(docker, container.id, transcript));
      socket = attached;
      // If the connection breaks, the transcript is left unfinished and says so.
      const ended = new Promise((resolve) => attached.on("end", resolve).on("close", resolve).on("error", resolve));
      attached.write(archive);
      await this.engine(() => container.start());
      return await transcript.outcome(await this.running.wait(launch, { ended, kill: () => attached.destroy() }));
    } finally {
      socket?.destroy();
      const removal = this.track(this.remove(container.id));
      // A finished command's result need not wait, unless its volume may be removed next.
      if (!transcript.finished || placement.volumes.some(({ writable }) => writable)) await removal;
    }
  }

  /** What fails here, a later sweep tries again. */
  private async remove(id: string): Promise<void> {
    await this.engine((docker) =>
      docker
        .getContainer(id)
        .remove({ force: true, v: true })
        .catch(({ statusCode }) => statusCode === 409 && docker.getContainer(id).wait({ condition: "removed" })),
    ).catch(() => undefined);
  }

  private async sweepIfDue(): Promise<void> {
    if (Date.now() - this.sweptAtMs < SWEEP_INTERVAL_MS) return;
    this.sweptAtMs = Date.now();
    const listed = await this.engine((docker) =>
      docker.listContainers({ all: true, filters: { label: [LIFETIME_LABEL] } }),
    );
    const nowMs = listed.length > 0 ? await engineTimeMs(this.engine) : 0;
    const expired = listed.filter(({ Created, Labels }) => nowMs - Created * 1000 > Number(Labels[LIFETIME_LABEL]));
    await Promise.all(expired.map(({ Id }) => this.remove(Id)));
  }
}

/** Writable by whichever user the container has, since Podman refuses `uid=` and `gid=`. */
export function tmpfsOptions(bytes: number): string {
  return `rw,exec,nosuid,nodev,size=${bytes},mode=1777`;
}

function configuration(
  { limits }: Launch,
  placement: Placement,
  image: string,
  argv: string[],
): Docker.ContainerCreateOptions {
  const user = placement.asRoot ? 0 : NOBODY;
  const [diskBytes, memoryBytes] = [Math.ceil(limits.diskBytes), Math.ceil(limits.memoryBytes)];
  const tmpfs = tmpfsOptions(diskBytes);
  return {
    Image: image,
    Entrypoint: argv,
    Cmd: [],
    User: `${user}:${user}`,
    WorkingDir: "/",
    Env: ["LANG=C.UTF-8"],
    Labels: { [LIFETIME_LABEL]: String(limits.timeMs + LIFETIME_MARGIN_MS) },
    Healthcheck: { Test: ["NONE"] },
    OpenStdin: true,
    StdinOnce: true,
    HostConfig: {
      AutoRemove: true,
      // The supervisor must be process 1, whatever the engine's default is.
      Init: false,
      NetworkMode: placement.network,
      ReadonlyRootfs: true,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      Memory: memoryBytes,
      MemorySwap: memoryBytes,
      PidsLimit: Math.ceil(limits.processes) + SUPERVISOR_PROCESSES,
      CpuPeriod: CPU_PERIOD_MICROSECONDS,
      CpuQuota: CORES * CPU_PERIOD_MICROSECONDS,
      Ulimits: Object.entries({ fsize: diskBytes, core: 0 }).map(([Name, Hard]) => ({ Name, Soft: Hard, Hard })),
      ShmSize: diskBytes,
      Tmpfs: { [CONTAINER_WORKSPACE]: tmpfs, [CONTAINER_LAYOUT.temporary]: tmpfs },
      LogConfig: { Type: "none", Config: {} },
      Mounts: placement.volumes.map(({ name, target, writable }) => ({
        Type: "volume",
        Source: name,
        Target: target,
        ReadOnly: !writable,
        VolumeOptions: { NoCopy: true } as Docker.MountSettings["VolumeOptions"],
      })),
    },
  };
}

/** Dockerode's own `attach` sends its options as a body, which some engines pass on as the container's input. */
async function attach({ modem }: Docker, id: string, transcript: Transcript): Promise<Socket> {
  const path = `/containers/${id}/attach?`;
  const options = { stream: 1, stdin: 1, stdout: 1, stderr: 1 };
  const request = { path, options, method: "POST", file: Buffer.alloc(0), hijack: true, statusCodes: {} };
  const socket = (await promisify(modem.dial.bind(modem))(request)) as Socket;
  modem.demuxStream(socket, transcript.stdout, transcript.stderr);
  return socket;
}

import type { Socket } from "node:net";
import { packLaunch } from "../archive.ts";
import { CONTAINER_LAYOUT, CONTAINER_WORKSPACE, type Launch } from "../launch.ts";
import { Running } from "../running.ts";
import type { CommandResult } from "../sandbox.ts";
import { Transcript } from "../transcript.ts";
import { type Engine, engineTimeMs, withLabel } from "./engine.ts";

/** The age in milliseconds past which no runner still needs the container. */
export const LIFETIME_LABEL = "planmesh.sandbox.lifetime-ms";

const LIFETIME_MARGIN_MS = 300_000;
const SWEEP_INTERVAL_MS = 60_000;
const NOBODY = 65534;
const CORES = 2;
const CPU_PERIOD_MICROSECONDS = 100_000;
const SUPERVISOR_PROCESSES = 4;
const FRAME_HEADER_BYTES = 8;
const STDERR_FRAME = 2;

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
    const { Id: id }: { Id: string } = JSON.parse(
      (await this.engine.call("POST", "/containers/create", { body })).text,
    );
    let socket: Socket | undefined;
    try {
      const attached = await this.engine.attach(id);
      socket = attached;
      const ended = copyFrames(attached, transcript);
      attached.write(archive);
      await this.engine.call("POST", `/containers/${id}/start`);
      return await transcript.outcome(await this.running.wait(launch, { ended, kill: () => attached.destroy() }));
    } finally {
      socket?.destroy();
      const removal = this.track(this.remove(id));
      // A finished command's result need not wait, unless its volume may be removed next.
      if (!transcript.finished || placement.volumes.some(({ writable }) => writable)) await removal;
    }
  }

  private async remove(id: string): Promise<void> {
    try {
      const { status } = await this.engine.call("DELETE", `/containers/${id}?force=1&v=1`, { allow: [404, 409] });
      if (status === 409) await this.engine.call("POST", `/containers/${id}/wait?condition=removed`, { allow: [404] });
    } catch {
      // A later sweep tries again.
    }
  }

  private async sweepIfDue(): Promise<void> {
    if (Date.now() - this.sweptAtMs < SWEEP_INTERVAL_MS) return;
    this.sweptAtMs = Date.now();
    const reply = await this.engine.call("GET", `/containers/json?all=1&${withLabel(LIFETIME_LABEL)}`);
    const listed: { Id: string; Created: number; Labels: Record<string, string> }[] = JSON.parse(reply.text);
    const expired = listed.filter(
      ({ Created, Labels }) => engineTimeMs(reply) - Created * 1000 > Number(Labels[LIFETIME_LABEL]),
    );
    await Promise.all(expired.map(({ Id }) => this.remove(Id)));
  }
}

function configuration({ limits }: Launch, placement: Placement, image: string, argv: string[]): object {
  const user = placement.asRoot ? 0 : NOBODY;
  const [diskBytes, memoryBytes] = [Math.ceil(limits.diskBytes), Math.ceil(limits.memoryBytes)];
  const tmpfs = `rw,exec,nosuid,nodev,size=${diskBytes},uid=${user},gid=${user},mode=755`;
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
      LogConfig: { Type: "none" },
      Mounts: placement.volumes.map(({ name, target, writable }) => ({
        Type: "volume",
        Source: name,
        Target: target,
        ReadOnly: !writable,
        VolumeOptions: { NoCopy: true },
      })),
    },
  };
}

/** Resolves when the connection ends. If it broke, the transcript is left unfinished and says so. */
function copyFrames(socket: Socket, transcript: Transcript): Promise<void> {
  let pending: Buffer = Buffer.alloc(0);
  socket.on("data", (chunk: Buffer) => {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= FRAME_HEADER_BYTES) {
      const end = FRAME_HEADER_BYTES + pending.readUInt32BE(4);
      if (pending.length < end) return;
      const payload = pending.subarray(FRAME_HEADER_BYTES, end);
      if (pending[0] === STDERR_FRAME) transcript.stderr.add(payload);
      else transcript.stdout.write(payload);
      pending = pending.subarray(end);
    }
  });
  return new Promise((resolve) => {
    for (const event of ["end", "close", "error"]) socket.on(event, () => resolve());
  });
}

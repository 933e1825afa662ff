import { randomUUID } from "node:crypto";
import { PassThrough, Writable } from "node:stream";
import { TransientError } from "@planmesh/contracts";
import { unpackCollected } from "./archive.ts";
import { BoundedOutput } from "./bounded-output.ts";
import type { Launch } from "./launch.ts";
import type { CommandResult } from "./sandbox.ts";
import supervisor from "./supervisor.sh?raw";

const MAX_STATUS_BYTES = 8;

/** Reads what supervisor.sh writes, and turns it into an outcome. */
export class Transcript {
  readonly stdout: Writable;
  readonly stderr: BoundedOutput;
  private readonly token = randomUUID();
  private readonly marker = Buffer.from(`\x01${this.token}\x02`);
  private readonly output: BoundedOutput;
  private readonly archive = new PassThrough();
  private readonly collected: Promise<Map<string, Uint8Array>>;
  private part: "setup" | "output" | "status" | "archive" = "setup";
  private pending: Buffer = Buffer.alloc(0);
  private status = "";

  constructor({ command, limits }: Launch) {
    this.output = new BoundedOutput(limits.outputBytes);
    this.stderr = new BoundedOutput(limits.outputBytes);
    this.collected = unpackCollected(this.archive, command.collect ?? []);
    this.stdout = new Writable({
      write: (chunk: Buffer, _encoding, done) => {
        this.read(chunk);
        done();
      },
    });
  }

  /** Whether the container is set up and the command has been started. */
  get started(): boolean {
    return this.part !== "setup";
  }

  /** Whether the command and all that it started have ended. */
  get finished(): boolean {
    return this.part === "archive";
  }

  supervisorArgv(archiveBytes: number): string[] {
    return ["/bin/sh", "-c", supervisor, "sandbox", String(archiveBytes), this.token];
  }

  /** Call once the container's output has ended. */
  async outcome(limitPassed: CommandResult["stoppedBy"]): Promise<CommandResult> {
    const stoppedBy = this.status === "memory" ? "memory" : limitPassed;
    const exitCode = /^\d{1,3}$/.test(this.status) ? Number(this.status) : null;
    if (this.part === "output") this.output.write(this.pending);
    this.archive.end();
    const collected = await this.collected;
    const [stdout, stderr] = [this.output.text(), this.stderr.text()];
    if (stoppedBy) return { exitCode: null, stoppedBy, stdout, stderr, collected };
    if (this.finished) return { exitCode, stdout, stderr, collected };
    const fault = this.started ? "was ended from outside" : "did not start";
    throw new TransientError(`The sandbox ${fault}: ${stderr.trim().slice(-500) || "it gave no reason"}`);
  }

  private read(chunk: Buffer): void {
    let rest = this.pending.length > 0 ? Buffer.concat([this.pending, chunk]) : chunk;
    this.pending = Buffer.alloc(0);
    while (this.part === "setup" || this.part === "output") {
      const found = rest.indexOf(this.marker);
      const plainBytes = found >= 0 ? found : Math.max(0, rest.length - this.marker.length);
      if (this.part === "output") this.output.write(rest.subarray(0, plainBytes));
      if (found < 0) {
        this.pending = rest.subarray(plainBytes);
        return;
      }
      rest = rest.subarray(found + this.marker.length);
      this.part = this.part === "setup" ? "output" : "status";
    }
    if (this.part === "status") {
      const end = rest.indexOf("\n");
      if (end < 0) {
        this.pending = rest.subarray(0, MAX_STATUS_BYTES);
        return;
      }
      this.status = rest.toString("latin1", 0, end);
      rest = rest.subarray(end + 1);
      this.part = "archive";
    }
    this.archive.write(rest);
  }
}

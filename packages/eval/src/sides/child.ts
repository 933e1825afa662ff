import { spawn } from "node:child_process";
import { once } from "node:events";
import { open } from "node:fs/promises";
import { InputError, messageOf } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";

const GRACE_MS = 15_000;

interface Child {
  argv: readonly string[];
  cwd: string;
  environment: Environment;
  /** The files that are its standard input, output and error. */
  streams: { input: string; output: string; error: string };
  signal: AbortSignal;
}

/** Runs a program to its end and gives its status. On `signal`, it interrupts the program's whole group and throws. */
export async function runChild({ argv, cwd, environment, streams, signal }: Child): Promise<number | null> {
  const files = await Promise.all([open(streams.input, "r"), open(streams.output, "w"), open(streams.error, "w")]);
  const [program = "", ...words] = argv;
  let deadline: NodeJS.Timeout | undefined;
  let group: number | undefined;
  const send = (name: NodeJS.Signals): void => {
    try {
      if (group !== undefined) process.kill(-group, name);
    } catch {
      // Every process of the group has ended.
    }
  };
  const interrupt = (): void => {
    send("SIGINT");
    deadline = setTimeout(() => send("SIGKILL"), GRACE_MS);
  };
  try {
    signal.throwIfAborted();
    const child = spawn(program, words, { cwd, env: environment, stdio: files.map(({ fd }) => fd), detached: true });
    group = child.pid;
    signal.addEventListener("abort", interrupt, { once: true });
    const [status] = (await once(child, "exit").catch((error: unknown) => {
      throw new InputError(`${program} could not be started: ${messageOf(error)}`);
    })) as [number | null];
    signal.throwIfAborted();
    return status;
  } finally {
    signal.removeEventListener("abort", interrupt);
    clearTimeout(deadline);
    send("SIGKILL");
    await Promise.all(files.map((file) => file.close()));
  }
}

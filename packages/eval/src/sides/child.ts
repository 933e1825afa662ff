import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { InputError, messageOf } from "@planmesh/contracts";
import { killIfAlive } from "@planmesh/processes";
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
  signal.throwIfAborted();
  const [program = "", ...words] = argv;
  const stdio = [openSync(streams.input, "r"), openSync(streams.output, "w"), openSync(streams.error, "w")];
  const child = spawn(program, words, { cwd, env: environment, stdio, detached: true });
  for (const file of stdio) closeSync(file);
  let deadline: NodeJS.Timeout | undefined;
  const signalGroup = (name: NodeJS.Signals): void => void (child.pid && killIfAlive(-child.pid, name));
  const interrupt = (): void => {
    signalGroup("SIGINT");
    deadline = setTimeout(signalGroup, GRACE_MS, "SIGKILL");
  };
  signal.addEventListener("abort", interrupt);
  const ended = await once(child, "exit").catch((error: Error) => error);
  signal.removeEventListener("abort", interrupt);
  clearTimeout(deadline);
  signalGroup("SIGKILL");
  if (ended instanceof Error) throw new InputError(`${program} could not be started: ${messageOf(ended)}`);
  signal.throwIfAborted();
  return child.exitCode;
}

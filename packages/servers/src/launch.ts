import { execFile } from "node:child_process";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { InputError, messageOf } from "@planmesh/contracts";
import { findProgram, freePort, installCommand, spawnWithWatchdog, type WatchedProcess } from "@planmesh/processes";
import type { Environment } from "@planmesh/settings";
import { endLeftover, recordServer } from "./leftovers.ts";
import { makePrivateFolder } from "./private-files.ts";

const PORT_ATTEMPTS = 5;
const START_DEADLINE_MS = 120_000;

export interface Server {
  url: string;
  port: number;
  pid: number;
  exited: Promise<unknown>;
  stop(): Promise<void>;
}

export interface ServerOptions {
  folder: string;
  /** A free one if left out. */
  port?: number | undefined;
  /** The server asks for none if left out. */
  password?: string | undefined;
  environment?: Environment | undefined;
}

/** How to run one kind of server. Its files in the folder start with `name`. */
interface ServerKind {
  name: string;
  program: string;
  oldestVersion: string;
  readyLine: string;
  /** Called once no earlier server has the data open. */
  prepareData(dataFolder: string): Promise<unknown>;
  configuration(dataFolder: string, port: number): string;
  args(configurationFile: string): string[];
  url(port: number): string;
}

export async function launch(kind: ServerKind, options: ServerOptions): Promise<Server> {
  const environment = options.environment ?? process.env;
  const program = await findRecentProgram(kind, environment);
  const data = join(resolve(options.folder), kind.name);
  const [configurationFile, logFile, recordFile] = [`${data}.conf`, `${data}.log`, `${data}.process.json`];
  await makePrivateFolder(options.folder);
  await endLeftover(recordFile);
  await kind.prepareData(data);

  for (let attempt = 1; ; attempt++) {
    const port = options.port ?? (await freePort());
    await rename(logFile, `${data}.previous.log`).catch(() => undefined);
    await writeFile(configurationFile, kind.configuration(data, port), { mode: 0o600 });
    const child = spawnWithWatchdog(program, kind.args(configurationFile), {
      logFile,
      environment: { PATH: `${environment.PATH ?? ""}:/usr/bin:/bin` },
    });
    recordServer(recordFile, child.pid);
    const log = await logOnceReadyOrEnded(child, logFile, kind.readyLine);
    if (log.includes(kind.readyLine))
      return { url: kind.url(port), port, pid: child.pid, exited: child.exited, stop: child.stop };
    await child.stop();
    if (options.port === undefined && attempt < PORT_ATTEMPTS && /address (already )?in use/i.test(log)) continue;
    const lastLines = log.trim().split("\n").slice(-5).join("\n");
    throw new InputError(`${kind.program} did not start. The end of ${logFile}:\n${lastLines}`);
  }
}

/** Readiness is read from the log, because an answer on the port could come from whoever took that port first. */
async function logOnceReadyOrEnded(child: WatchedProcess, logFile: string, readyLine: string): Promise<string> {
  const deadline = Date.now() + START_DEADLINE_MS;
  for (;;) {
    const ended = await Promise.race([child.exited.then(() => true), delay(5, false)]);
    const log = await readFile(logFile, "utf8").catch(messageOf);
    if (ended || log.includes(readyLine) || Date.now() > deadline) return log;
  }
}

async function findRecentProgram({ program, oldestVersion }: ServerKind, environment: Environment): Promise<string> {
  const path = findProgram(program, environment);
  const refuse = (fault: string): InputError =>
    new InputError(
      `Planmesh needs ${program} ${oldestVersion} or later, and ${fault}. Install it: ${installCommand(program, environment)}`,
    );
  if (!path) throw refuse("it is not installed");
  const { stdout } = await promisify(execFile)(path, ["--version"]).catch((error: unknown) => {
    throw refuse(`${path} does not run (${messageOf(error).trim()})`);
  });
  const version = /\d+\.\d+\.\d+/.exec(stdout)?.[0];
  if (version && version.localeCompare(oldestVersion, "en", { numeric: true }) < 0) {
    throw refuse(`${path} is ${version}`);
  }
  return path;
}

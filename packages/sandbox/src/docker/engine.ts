import { existsSync, readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { InputError, messageOf, TransientError } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";
import Docker from "dockerode";

const SILENCE_LIMIT_MS = 120_000;
/** Dockerode would take these from this process's own variables. */
const UNSET = { host: undefined, ca: undefined, cert: undefined, key: undefined, protocol: "http" } as const;

/** Makes a request of the Docker engine. Every fault is a `TransientError`. */
export type Engine = <Value>(request: (docker: Docker) => Promise<Value>) => Promise<Value>;

export function connectEngine(environment: Environment): Engine {
  const address = environment.DOCKER_HOST || `unix://${defaultSocket(environment)}`;
  const docker = new Docker({ ...UNSET, ...connectionTo(address, environment), timeout: SILENCE_LIMIT_MS });
  return (request) =>
    request(docker).catch((error: Error) => {
      const fault = "statusCode" in error ? "refused a request" : `does not answer at ${address}`;
      throw new TransientError(`Docker ${fault} (${error.message.trim()}).`);
    });
}

export function unlessMissing(error: { statusCode?: number }): undefined {
  if (error.statusCode !== 404) throw error;
}

/** Ages are judged by the engine's clock, since the runners that share it may disagree. */
export async function engineTimeMs(engine: Engine): Promise<number> {
  const ping = { method: "GET", path: "/_ping", isStream: true, statusCodes: { 200: true } };
  const reply = (await engine(({ modem }) => promisify(modem.dial.bind(modem))(ping))) as IncomingMessage;
  return Date.parse(reply.resume().headers.date ?? "");
}

function defaultSocket(environment: Environment): string {
  const home = environment.HOME ?? homedir();
  const system = "/var/run/docker.sock";
  const own = [join(home, ".docker/run/docker.sock"), join(home, ".colima/default/docker.sock")];
  if (environment.XDG_RUNTIME_DIR) own.push(join(environment.XDG_RUNTIME_DIR, "docker.sock"));
  return [system, ...own].find(existsSync) ?? system;
}

function connectionTo(address: string, environment: Environment): Docker.DockerOptions {
  if (address.startsWith("unix://")) return { socketPath: address.slice("unix://".length) };
  const [, host, port] = /^tcp:\/\/\[?([^/\]]+?)\]?(?::(\d+))?\/?$/.exec(address) ?? [];
  if (!host) throw new InputError(`DOCKER_HOST is "${address}". It must be unix://PATH or tcp://HOST:PORT.`);
  if (!environment.DOCKER_TLS_VERIFY) return { host, port: port ?? 2375 };
  const folder = environment.DOCKER_CERT_PATH || join(environment.HOME ?? homedir(), ".docker");
  try {
    const [ca, cert, key] = ["ca", "cert", "key"].map((name) => readFileSync(join(folder, `${name}.pem`)));
    return { protocol: "https", host, port: port ?? 2376, ca, cert, key };
  } catch (error) {
    throw new InputError(`DOCKER_CERT_PATH must hold ca.pem, cert.pem and key.pem: ${messageOf(error)}`);
  }
}

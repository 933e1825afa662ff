import { existsSync, readFileSync } from "node:fs";
import { type ClientRequest, request as httpRequest, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import { request as httpsRequest, type RequestOptions } from "node:https";
import type { Socket } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { InputError, messageOf, TransientError } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";

const SILENCE_LIMIT_MS = 120_000;

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

interface Call {
  body?: object;
  /** Error statuses to return rather than throw. */
  allow?: readonly number[];
}

/** The Docker Engine API. Every fault is a `TransientError`. */
export class Engine {
  readonly address: string;
  private readonly connection: RequestOptions;

  constructor(environment: Environment) {
    this.address = environment.DOCKER_HOST || `unix://${defaultSocket(environment)}`;
    this.connection = connectionTo(this.address, environment);
  }

  async call(method: string, path: string, { body, allow = [] }: Call = {}): Promise<Reply> {
    let reply: Reply;
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const request = this.request(method, path, { "Content-Type": "application/json" });
        request.setTimeout(SILENCE_LIMIT_MS, () => request.destroy(new Error("it stopped answering")));
        request.on("response", resolve).on("error", reject);
        request.end(body && JSON.stringify(body));
      });
      reply = { status: response.statusCode ?? 0, headers: response.headers, text: await text(response) };
    } catch (error) {
      throw this.unreachable(error);
    }
    if (reply.status < 400 || allow.includes(reply.status)) return reply;
    throw new TransientError(`Docker refused ${method} ${path} with ${reply.status}: ${reply.text.trim()}`);
  }

  /** A connection that carries the container's standard input one way, and its framed output the other. */
  attach(container: string): Promise<Socket> {
    return new Promise((resolve, reject) => {
      const path = `/containers/${container}/attach?stream=1&stdin=1&stdout=1&stderr=1`;
      this.request("POST", path, { Connection: "Upgrade", Upgrade: "tcp" })
        .on("upgrade", (_response, socket, head) => {
          socket.unshift(head);
          resolve(socket);
        })
        .on("response", (response) => {
          response.resume();
          reject(new TransientError(`Docker refused to attach to a container, with ${response.statusCode}.`));
        })
        .on("error", (error) => reject(this.unreachable(error)))
        .end();
    });
  }

  private request(method: string, path: string, headers: Record<string, string>): ClientRequest {
    const send = this.connection.protocol === "https:" ? httpsRequest : httpRequest;
    return send({ ...this.connection, method, path, headers, agent: false });
  }

  private unreachable(error: unknown): TransientError {
    return new TransientError(`Docker does not answer at ${this.address} (${messageOf(error)}).`);
  }
}

/** A query string that keeps only what carries the label. */
export function withLabel(label: string): string {
  return `filters=${encodeURIComponent(JSON.stringify({ label: [label] }))}`;
}

/** Ages are judged by the engine's clock, since the runners that share it may disagree. */
export function engineTimeMs({ headers }: Reply): number {
  return Date.parse(headers.date ?? "");
}

function defaultSocket(environment: Environment): string {
  const home = environment.HOME ?? homedir();
  const system = "/var/run/docker.sock";
  const own = [join(home, ".docker/run/docker.sock"), join(home, ".colima/default/docker.sock")];
  if (environment.XDG_RUNTIME_DIR) own.push(join(environment.XDG_RUNTIME_DIR, "docker.sock"));
  return [system, ...own].find(existsSync) ?? system;
}

function connectionTo(address: string, environment: Environment): RequestOptions {
  if (address.startsWith("unix://")) return { socketPath: address.slice("unix://".length) };
  const [, host, port] = /^tcp:\/\/\[?([^/\]]+?)\]?(?::(\d+))?\/?$/.exec(address) ?? [];
  if (!host) throw new InputError(`DOCKER_HOST is "${address}". It must be unix://PATH or tcp://HOST:PORT.`);
  if (!environment.DOCKER_TLS_VERIFY) return { host, port: port ?? 2375 };
  const folder = environment.DOCKER_CERT_PATH || join(environment.HOME ?? homedir(), ".docker");
  try {
    const [ca, cert, key] = ["ca", "cert", "key"].map((name) => readFileSync(join(folder, `${name}.pem`)));
    return { protocol: "https:", host, port: port ?? 2376, ca, cert, key };
  } catch (error) {
    throw new InputError(`DOCKER_CERT_PATH must hold ca.pem, cert.pem and key.pem: ${messageOf(error)}`);
  }
}

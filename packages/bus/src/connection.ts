import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { InputError, messageOf } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";
import {
  type ConnectionOptions,
  connect,
  credsAuthenticator,
  ErrorCode,
  type NatsConnection,
  type NatsError,
} from "nats";
import type { Logger } from "./logger.ts";

export interface ConnectOptions {
  /** `NATS_URL` and, optionally, `NATS_USER`, `NATS_PASSWORD`, `NATS_TOKEN`, `NATS_CREDS` and `NATS_TLS_*`. */
  environment: Environment;
  /** A service's role. It gets replies on an inbox of its own, and waits for a server that is not up yet. */
  service?: string | undefined;
  logger?: Logger | undefined;
}

/** A sentence for errors, where the server's address came from a file that the user's application may share. */
export function originHint({ NATS_URL_ORIGIN: file }: Environment): string {
  if (!file) return "";
  return (
    ` NATS_URL comes from ${file}. If that server is your application's own, ` +
    "add PLANMESH_NATS_URL=local there, or give Planmesh's server under that name."
  );
}

function parseUrl(text: string, hint: string): URL {
  try {
    return new URL(text.includes("://") ? text : `nats://${text}`);
  } catch {
    throw new InputError(`NATS_URL is not a URL. Write it as nats://user:password@host:4222.${hint}`);
  }
}

function authentication(url: URL, environment: Environment): Partial<ConnectionOptions> {
  if (environment.NATS_CREDS) return { authenticator: credsAuthenticator(readFileSync(environment.NATS_CREDS)) };
  const user = environment.NATS_USER || decodeURIComponent(url.username);
  const pass = environment.NATS_PASSWORD || decodeURIComponent(url.password);
  if (pass) return { user, pass };
  const token = environment.NATS_TOKEN || user;
  return token ? { token } : {};
}

function tls(url: URL, environment: Environment): Partial<ConnectionOptions> {
  const { NATS_TLS_CA: caFile, NATS_TLS_CERT: certFile, NATS_TLS_KEY: keyFile } = environment;
  if (url.protocol !== "tls:" && !caFile && !certFile) return {};
  return { tls: { ...(caFile && { caFile }), ...(certFile && { certFile, keyFile }) } };
}

/** A refused password or certificate is not among these, since waiting would not cure it. */
const NOT_UP_YET =
  /^(CONNECTION_REFUSED|CONNECTION_TIMEOUT|TIMEOUT|DISCONNECT|AUTHENTICATION_TIMEOUT|ECONN|ENOTFOUND|EAI_|E\w+UNREACH|ETIMEDOUT|EPIPE)/;

export async function openConnection({ environment, service, logger }: ConnectOptions): Promise<NatsConnection> {
  if (!environment.NATS_URL) throw new InputError("NATS_URL is not set. Set it to your NATS server's address.");
  const hint = originHint(environment);
  const urls = environment.NATS_URL.split(",").map((part) => parseUrl(part.trim(), hint));
  const first = urls[0] as URL;
  for (let waitMs = 100; ; waitMs = Math.min(waitMs * 2, 2_000)) {
    try {
      return await connect({
        servers: urls.map((url) => url.host),
        name: `planmesh-${service ?? "client"}`,
        ...(service && { inboxPrefix: `_PLANMESH.${service}` }),
        maxReconnectAttempts: -1,
        reconnectTimeWait: 250,
        reconnectJitterTLS: 100,
        // A server that is restarted with a wrong password must not end the reconnecting.
        ignoreAuthErrorAbort: true,
        pingInterval: 10_000,
        timeout: 5_000,
        noAsyncTraces: true,
        ...authentication(first, environment),
        ...tls(first, environment),
      });
    } catch (error) {
      if ((error as NatsError).code === ErrorCode.ServerOptionNotAvailable && messageOf(error) === "tls") {
        throw new InputError(
          `Could not connect to NATS at ${first.host}: the server does not offer TLS. ` +
            `Turn it on there, or use nats:// in NATS_URL and unset NATS_TLS_CA and NATS_TLS_CERT.${hint}`,
        );
      }
      const fault = `Could not connect to NATS at ${first.host}: ${messageOf(error)}.`;
      if (!service || !NOT_UP_YET.test(String((error as NatsError).code))) {
        throw new InputError(`${fault} Check NATS_URL and its credentials, and with TLS, NATS_TLS_CA.${hint}`);
      }
      logger?.warn(`${fault} Waiting for it.${hint}`);
      await delay(waitMs);
    }
  }
}

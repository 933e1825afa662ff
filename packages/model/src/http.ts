import { once } from "node:events";
import { type Environment, textSetting } from "@planmesh/settings";
import type { Dispatcher, RequestInit, Response } from "undici";

const REDIRECTS = 20;

export interface Http {
  fetch(url: string, init?: RequestInit): Promise<Response>;
  /** Takes far less processor time than `fetch`, and does not decompress. */
  post(url: string, options: { headers: Headers; body: string; signal: AbortSignal }): Promise<Dispatcher.ResponseData>;
  close(): Promise<void>;
}

/**
 * A connection pool with no deadline of its own after connecting: Node's `fetch` gives up after 300 s of silence,
 * which a local model exceeds. It follows the usual proxy variables, except for loopback.
 */
export async function openHttp(environment: Environment): Promise<Http> {
  const { Agent, EnvHttpProxyAgent, fetch, interceptors, request } = await import("./undici.ts");
  const variable = (name: string): string =>
    textSetting(environment, name.toLowerCase()) ?? textSetting(environment, name) ?? "";
  const noTimeouts = { headersTimeout: 0, bodyTimeout: 0 };
  const direct = new Agent(noTimeouts);
  const remote = new EnvHttpProxyAgent({
    ...noTimeouts,
    httpProxy: variable("HTTP_PROXY"),
    httpsProxy: variable("HTTPS_PROXY"),
    noProxy: variable("NO_PROXY"),
  });
  const routed = (url: string): Dispatcher =>
    /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname) ? direct : remote;
  const redirect = interceptors.redirect({ maxRedirections: REDIRECTS });
  return {
    fetch: (url, init) => fetch(url, { ...init, dispatcher: routed(url) }),
    async post(url, { headers, body, signal }) {
      const posting = request(url, {
        headers,
        body,
        signal,
        method: "POST",
        dispatcher: routed(url).compose(redirect),
      });
      // The request itself heeds its signal only once it is connected.
      await Promise.race([posting, once(signal, "abort")]);
      signal.throwIfAborted();
      return posting;
    },
    async close() {
      await Promise.all([direct.destroy(), remote.destroy()]);
    },
  };
}

/** The start of a body, so that an endless one costs little. */
export async function readStart(body: AsyncIterable<Uint8Array> | null, bytesAtMost: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes >= bytesAtMost) break;
  }
  return Buffer.concat(chunks).toString("utf8", 0, bytesAtMost);
}

/** `fetch` says only "fetch failed"; the reason is at the end of its chain of causes. */
export function rootCause(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return rootCause(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  return error.cause ? rootCause(error.cause) : error.message;
}

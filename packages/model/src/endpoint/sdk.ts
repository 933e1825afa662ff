import { LIMITS } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";
import OpenAI, { APIError } from "openai";
import { Stream } from "openai/streaming";
import { type Http, openHttp, readStart } from "../http.ts";
import { headerLines, type ModelSettings } from "../model-settings.ts";
import { Rejection, retryAfterMs } from "./faults.ts";

const ERROR_BYTES_AT_MOST = 20_000;
const CHUNK_BYTES_AT_MOST = LIMITS.replyBytes * 10;
const HEADERS_READ = ["content-type", "retry-after", "retry-after-ms"];
const NO_TIMEOUT_MS = 2 ** 31 - 1;

export interface Exchange {
  path: string;
  body: object;
  /** Null leaves one out. */
  headers: Record<string, string | null>;
  signal: AbortSignal;
  /** Called whenever bytes of a 200 arrive, keep-alive comments included. */
  onActivity(): void;
  /** Called on the mark that ends a whole stream. */
  onDone(): void;
}

export interface Sdk {
  /** The chunks of one completion. Throws `Rejection` for whatever the endpoint itself calls an error. */
  chunks(exchange: Exchange): AsyncGenerator<unknown>;
  close(): Promise<void>;
}

export async function openSdk(settings: ModelSettings, environment: Environment): Promise<Sdk> {
  const http = await openHttp(environment);
  // The SDK reads these from the process for itself, whichever server it talks to.
  const unasked = headerLines(process.env.OPENAI_CUSTOM_HEADERS).map(([name]) => [name, null]);
  // Web streams are slow to make, so a body goes past the SDK, which only hands its response back.
  const bodies = new WeakMap<Response, AsyncIterable<Uint8Array>>();
  const client = new OpenAI({
    baseURL: settings.baseUrl,
    defaultQuery: settings.query,
    apiKey: settings.apiKey ?? "unused",
    organization: null,
    project: null,
    adminAPIKey: null,
    defaultHeaders: { ...Object.fromEntries(unasked), "Accept-Encoding": "identity" },
    maxRetries: 0,
    timeout: NO_TIMEOUT_MS,
    logLevel: "off",
    async fetch(url, init) {
      const sent = init as Parameters<Http["post"]>[1];
      const { statusCode: status, headers, body } = await http.post(String(url), sent);
      const head = { status, headers: HEADERS_READ.map((name) => [name, String(headers[name] ?? "")]) };
      // The SDK keeps only a body's `error` field, which loses arrays and other shapes.
      if (status >= 300)
        return Response.json({ error: [parseOrKeep(await readStart(body, ERROR_BYTES_AT_MOST))] }, head);
      const response = new Response(null, head);
      bodies.set(response, body);
      return response;
    },
  });

  async function* chunks({ path, body, headers, signal, onActivity, onDone }: Exchange): AsyncGenerator<unknown> {
    let bytesSinceChunk = 0;
    let tail = "";
    async function* watched(stream: AsyncIterable<Uint8Array> | undefined): AsyncGenerator<Uint8Array> {
      for await (const bytes of stream ?? []) {
        onActivity();
        bytesSinceChunk += bytes.length;
        if (bytesSinceChunk > CHUNK_BYTES_AT_MOST) throw new Error(`a chunk is over ${CHUNK_BYTES_AT_MOST} bytes`);
        // The SDK does not pass the mark on.
        tail = (tail + Buffer.from(bytes.subarray(-32)).toString("latin1")).slice(-32);
        if (/[\r\n]data: ?\[DONE\]\s*$/.test(tail)) onDone();
        yield bytes;
      }
    }
    try {
      const response = await client.post(path, { body, headers, signal }).asResponse();
      onActivity();
      if (/json|html/i.test(response.headers.get("content-type") ?? "")) {
        const whole = parseOrKeep(await readStart(watched(bodies.get(response)), CHUNK_BYTES_AT_MOST));
        if (typeof whole !== "string") yield whole;
        else if (!/^(data|event):/.test(whole)) return;
        else yield* Stream.fromSSEResponse(new Response(whole), new AbortController(), client);
        return;
      }
      const events = new Response(watched(bodies.get(response)));
      for await (const chunk of Stream.fromSSEResponse(events, new AbortController(), client)) {
        bytesSinceChunk = 0;
        yield chunk;
      }
    } catch (error) {
      if (!(error instanceof APIError) || !error.error) throw error;
      throw new Rejection(error.status ?? 200, error.error, error.headers && retryAfterMs(error.headers));
    }
  }

  return { chunks, close: http.close };
}

function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

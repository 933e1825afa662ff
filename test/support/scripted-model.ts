import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export interface RequestBody {
  model: string;
  messages: { role: string; content: string }[];
  max_tokens?: number;
  max_completion_tokens?: number;
  stream_options?: { include_usage?: boolean };
  response_format?: { type: string; json_schema?: { strict?: boolean; schema: unknown } };
  [field: string]: unknown;
}

export interface Call {
  /** The route. Only a reply that writes the response itself suits another than `/v1/chat/completions`. */
  path: string;
  task: string;
  component: string | undefined;
  run: string;
  model: string;
  /** All messages, joined. */
  prompt: string;
  body: RequestBody;
  headers: IncomingHttpHeaders;
  /** Counts the calls for this task and component, from 1. */
  round: number;
  /** A whole reply was sent to a client that was still listening. Until then both token counts are 0. */
  answered: boolean;
  inputTokens: number;
  outputTokens: number;
}

export type ScriptedReply =
  | string
  | { text: string; finish?: string }
  | { status: number; body?: unknown; headers?: Record<string, string> }
  | ((response: ServerResponse) => void);

export type Handler = (call: Call) => ScriptedReply | Promise<ScriptedReply>;

export interface ScriptedModel {
  url: string;
  environment: { OPENAI_BASE_URL: string; OPENAI_API_KEY: string; PLANMESH_MODEL: string };
  calls: Call[];
  /** Input plus output tokens of every answered call. */
  tokens(): number;
  close(): Promise<void>;
}

const MODEL = "scripted";
const ROUTES = ["/v1/chat/completions", "/v1/responses", "/v1/messages"];
const CHARACTERS_PER_TOKEN = 4;
const CHARACTERS_PER_CHUNK = 512;

/** Formats one file of a `code` or `tests` reply. */
export function file(path: string, text: string): string {
  return `<file path="${path}">\n${text}${text === "" || text.endsWith("\n") ? "" : "\n"}</file>\n`;
}

/** An OpenAI-compatible server on loopback. A handler that throws answers 400, so a wrong script fails at once. */
export async function startScriptedModel(
  handler: Handler,
  options: { delayMs?: number; port?: number } = {},
): Promise<ScriptedModel> {
  const calls: Call[] = [];
  const rounds = new Map<string, number>();

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url?.split("?")[0];
    if (path === "/v1/models") return sendBody(response, 200, { data: [{ id: MODEL, object: "model" }] });
    if (!path || !ROUTES.includes(path)) return sendBody(response, 404, { error: { message: "No such route" } });
    const call = callOf(path, request.headers, (await json(request)) as RequestBody, rounds);
    calls.push(call);
    const [reply] = await Promise.all([handler(call), options.delayMs && sleep(options.delayMs, 0, { ref: false })]);
    if (response.destroyed) return;
    if (typeof reply === "function") reply(response);
    else if (typeof reply === "string") stream(response, call, reply, "stop");
    else if ("status" in reply) sendBody(response, reply.status, reply.body, reply.headers);
    else stream(response, call, reply.text, reply.finish ?? "stop");
  }

  const server = createServer((request, response) => {
    serve(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else sendBody(response, 400, { error: { message: `The script failed: ${String(error)}` } });
    });
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(options.port ?? 0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    url,
    environment: { OPENAI_BASE_URL: url, OPENAI_API_KEY: "sk-scripted-4f9c2a7e51d8b306", PLANMESH_MODEL: MODEL },
    calls,
    tokens: () => calls.reduce((sum, call) => sum + call.inputTokens + call.outputTokens, 0),
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function callOf(path: string, headers: IncomingHttpHeaders, body: RequestBody, rounds: Map<string, number>): Call {
  const task = String(headers["x-planmesh-task"] ?? "");
  const component = headers["x-planmesh-component"]?.toString();
  const key = `${task} ${component ?? ""}`;
  const round = (rounds.get(key) ?? 0) + 1;
  rounds.set(key, round);
  const messages = (body.messages ?? body.input) as { content: string | { text: string }[] }[];
  const texts = messages.map(({ content }) =>
    Array.isArray(content) ? content.map(({ text }) => text).join("") : content,
  );
  return {
    path,
    task,
    component,
    run: String(headers["x-planmesh-run"] ?? ""),
    model: body.model,
    prompt: texts.join("\n\n"),
    body,
    headers,
    round,
    answered: false,
    inputTokens: 0,
    outputTokens: 0,
  };
}

function sendBody(response: ServerResponse, status: number, body: unknown, headers: Record<string, string> = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

function stream(response: ServerResponse, call: Call, whole: string, finish: string): void {
  const cap = call.body.max_tokens ?? call.body.max_completion_tokens ?? Number.POSITIVE_INFINITY;
  const text = whole.slice(0, cap * CHARACTERS_PER_TOKEN);
  call.inputTokens = Math.ceil(call.prompt.length / CHARACTERS_PER_TOKEN);
  call.outputTokens = Math.ceil(text.length / CHARACTERS_PER_TOKEN);
  call.answered = true;

  const send = (fields: object): void => {
    response.write(`data: ${JSON.stringify({ object: "chat.completion.chunk", model: call.model, ...fields })}\n\n`);
  };
  response.writeHead(200, { "content-type": "text/event-stream" });
  const field = finish === "refusal" ? "refusal" : "content";
  for (let start = 0; start < text.length; start += CHARACTERS_PER_CHUNK) {
    send({ choices: [{ index: 0, delta: { [field]: text.slice(start, start + CHARACTERS_PER_CHUNK) } }] });
  }
  const reason = text.length < whole.length ? "length" : finish.replace("refusal", "stop");
  send({ choices: [{ index: 0, delta: {}, finish_reason: reason }] });
  if (call.body.stream_options?.include_usage) {
    send({ choices: [], usage: { prompt_tokens: call.inputTokens, completion_tokens: call.outputTokens } });
  }
  response.end("data: [DONE]\n\n");
}

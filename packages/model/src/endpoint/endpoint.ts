import { HaltError, type Lesson, type ModelReply, TransientError, type Usage } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";
import type { QueryKey } from "../asking.ts";
import { rootCause } from "../http.ts";
import type { ModelSettings } from "../model-settings.ts";
import type { Prompt } from "../prompt.ts";
import { chat } from "./apis/chat.ts";
import { messages } from "./apis/messages.ts";
import { responses } from "./apis/responses.ts";
import { type Choices, choose, lessonsOf, NO_FORMATS } from "./dialect.ts";
import { faultOf, overflowOf, quote, Rejection, unreachable } from "./faults.ts";
import { PartialReply } from "./partial-reply.ts";
import type { Sdk } from "./sdk.ts";

const APIS = { chat, responses, messages };

/** A shorter key is a placeholder such as "ollama", which a reply may hold by chance. */
const REAL_KEY_CHARACTERS = 16;
/** OpenAI's error in place of a reply, when reasoning has used the whole cap. */
const CAP_SPENT = /could not finish the message because max_tokens/i;

export interface ModelRequest {
  key: Pick<QueryKey, "run" | "task" | "component">;
  model: string;
  lessons: readonly Lesson[];
  prompt: Prompt;
  jsonSchema: Record<string, unknown> | undefined;
  outputTokens: number;
  signal: AbortSignal;
}

/** The request was too large. `overflow` is the provider's text. */
export interface Overflow {
  overflow: string;
  windowTokens: number | undefined;
  /** It was refused for its size alone, and not for what else the server was doing. */
  isLimit: boolean;
}

/** `learned`: with these lessons the same request will go in another form. `usage` is what was paid for no reply. */
export type SendResult = ({ reply: ModelReply } | Overflow | { learned: Lesson[] } | { fault: unknown }) & {
  usage?: Usage;
};

export interface Endpoint {
  /** Makes exactly one HTTP request. It never throws, so that the caller can always settle its permit. */
  send(request: ModelRequest): Promise<SendResult>;
  close(): Promise<void>;
}

export function openEndpoint(settings: ModelSettings, environment: Environment): Endpoint {
  let loading: Promise<Sdk> | undefined;
  return {
    send(request) {
      loading ??= import("./sdk.ts").then(({ openSdk }) => openSdk(settings, environment));
      return loading.then(
        (sdk) => exchange(sdk, settings, request),
        (fault: unknown) => ({ fault }),
      );
    },
    async close() {
      await (await loading?.catch(() => undefined))?.close();
    },
  };
}

async function exchange(sdk: Sdk, settings: ModelSettings, request: ModelRequest): Promise<SendResult> {
  const { model, prompt } = request;
  const choices = choose(settings, request);
  const api = APIS[choices.api];
  const partial = new PartialReply({ inputTokens: prompt.tokens, outputTokensAtMost: choices.outputTokens });
  const deadlines = startDeadlines(settings, request.signal);
  let accepted = false;
  try {
    const chunks = sdk.chunks({
      path: api.path,
      body: withFields({ model, stream: choices.stream, ...api.body(prompt, choices) }, settings.requestFields),
      headers: { ...headersOf(settings, request.key), ...api.headers?.(settings.apiKey), ...settings.headers },
      signal: deadlines.signal,
      onActivity() {
        accepted = true;
        if (partial.hasText) deadlines.renew();
      },
      onDone: () => partial.close(),
    });
    for await (const chunk of chunks) {
      const piece = api.read(chunk);
      if (piece) partial.add(piece);
      if (partial.hasText) deadlines.renew();
      if (partial.oversized) break;
    }
    // An aborted stream just ends.
    deadlines.signal.throwIfAborted();
    if (partial.isRecognised) return ended(partial, choices, settings, model);
    const fix = `Check ${settings.names.baseUrl}, which usually ends in /v1.`;
    return { fault: new HaltError(`${settings.baseUrl} answered 200 with no chat completion. ${fix}`) };
  } catch (error) {
    // Only the usage was still to come, so the reply is whole and paid for.
    if (partial.finishReason) return ended(partial, choices, settings, model);
    if (error instanceof Rejection) return rejected(error, partial, choices, settings, model);
    const message = accepted ? brokeOff(settings, rootCause(error)) : unreachable(settings, error);
    const fault: unknown = deadlines.signal.aborted ? deadlines.signal.reason : new TransientError(message);
    // An endpoint may be at work on a request that it has not begun to answer, and charge for it.
    return accepted || deadlines.signal.aborted ? { fault, usage: partial.usage() } : { fault };
  } finally {
    deadlines.end();
  }
}

function brokeOff(settings: ModelSettings, cause: string): string {
  return `The reply from ${settings.baseUrl} broke off: ${quote(settings, cause)}.`;
}

function ended(partial: PartialReply, sent: Choices, settings: ModelSettings, model: string): SendResult {
  const { interruption } = partial;
  if (interruption) return { fault: new TransientError(brokeOff(settings, interruption)), usage: partial.usage() };
  const reply = partial.finished(model);
  // The server has held the reasoning to the format, and stopped before the answer.
  const isTrapped = sent.format !== "none" && reply.finish === "stop" && partial.began && !reply.text.trim();
  return isTrapped ? { learned: NO_FORMATS, usage: reply.usage } : { reply: withoutKey(reply, settings) };
}

function rejected(
  error: Rejection,
  partial: PartialReply,
  sent: Choices,
  settings: ModelSettings,
  model: string,
): SendResult {
  if (partial.began) return { fault: faultOf(error, settings, model), usage: partial.usage() };
  if (CAP_SPENT.test(error.body)) {
    const usage = { ...partial.usage(), outputTokens: sent.outputTokens };
    return { reply: { text: "", finish: "length", model, usage } };
  }
  const overflow = overflowOf(error);
  if (overflow) return { overflow: quote(settings, error.message), isLimit: error.status === 413, ...overflow };
  const learned = lessonsOf(settings, sent, error);
  return learned.length > 0 ? { learned } : { fault: faultOf(error, settings, model) };
}

/** The limit on silence starts with the first `renew`, since a model may think for long before any text. */
function startDeadlines(
  { baseUrl, totalSeconds, idleSeconds }: ModelSettings,
  outer: AbortSignal,
): { signal: AbortSignal; renew(): void; end(): void } {
  const controller = new AbortController();
  const after = (seconds: number, what: string, setting: string): NodeJS.Timeout =>
    setTimeout(() => {
      controller.abort(new TransientError(`${baseUrl} ${what} ${seconds} s. For a slow model, raise ${setting}.`));
    }, seconds * 1000);
  const total = after(totalSeconds, "did not finish its reply in", "PLANMESH_TOTAL_SECONDS");
  let idle: NodeJS.Timeout | undefined;
  return {
    signal: AbortSignal.any([outer, controller.signal]),
    renew() {
      idle = idle?.refresh() ?? after(idleSeconds, "sent nothing for", "PLANMESH_IDLE_SECONDS");
    },
    end() {
      clearTimeout(total);
      clearTimeout(idle);
    },
  };
}

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Lays the user's fields over the request's own, as a JSON merge patch: objects are merged, and null removes. */
function withFields(body: Fields, fields: Fields): Fields {
  const patched = Object.entries(fields).map(([name, value]) => {
    const own = body[name];
    return [name, isFields(own) && isFields(value) ? withFields(own, value) : (value ?? undefined)];
  });
  return { ...body, ...Object.fromEntries(patched) };
}

function headersOf(
  { apiKey }: ModelSettings,
  { run, task, component }: ModelRequest["key"],
): Record<string, string | null> {
  return {
    Authorization: apiKey ? `Bearer ${apiKey}` : null,
    "X-Planmesh-Run": encodeURIComponent(run),
    "X-Planmesh-Task": encodeURIComponent(task),
    ...(component !== undefined && { "X-Planmesh-Component": encodeURIComponent(component) }),
  };
}

function withoutKey(reply: ModelReply, { apiKey }: ModelSettings): ModelReply {
  if (!apiKey || apiKey.length < REAL_KEY_CHARACTERS) return reply;
  return { ...reply, text: reply.text.replaceAll(apiKey, "[key]") };
}

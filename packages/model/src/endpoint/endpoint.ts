import { HaltError, type ModelReply, TransientError, type Usage } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";
import type { QueryKey } from "../asking.ts";
import { rootCause } from "../http.ts";
import { isOpenAi, type ModelSettings } from "../model-settings.ts";
import type { Prompt } from "../prompt.ts";
import { type Choices, Dialect, requestFields } from "./dialect.ts";
import { faultOf, overflowOf, quote, Rejection, unreachable } from "./faults.ts";
import { PartialReply } from "./partial-reply.ts";
import type { Sdk } from "./sdk.ts";

/** A shorter key is a placeholder such as "ollama", which a reply may hold by chance. */
const REAL_KEY_CHARACTERS = 16;

export interface ChatRequest {
  key: Pick<QueryKey, "run" | "task" | "component">;
  model: string;
  prompt: Prompt;
  jsonSchema: Record<string, unknown> | undefined;
  outputTokens: number;
  signal: AbortSignal;
}

/** The request was too large. `overflow` is the provider's text. */
export interface Overflow {
  overflow: string;
  windowTokens: number | undefined;
}

/** `adapted`: a parameter was refused, and the same request will now go without it. */
export type SendResult = { reply: ModelReply } | Overflow | { adapted: true } | { fault: unknown; usage?: Usage };

export interface Endpoint {
  /** Makes exactly one HTTP request. It never throws, so that the caller can always settle its permit. */
  send(request: ChatRequest): Promise<SendResult>;
  close(): Promise<void>;
}

export function openEndpoint(settings: ModelSettings, environment: Environment): Endpoint {
  const dialects = new Map<string, Dialect>();
  let loading: Promise<Sdk> | undefined;

  function dialectOf(model: string): Dialect {
    // Other servers may ignore the newer field in silence, whereas a model that refuses the older one says so.
    const dialect =
      dialects.get(model) ??
      new Dialect(
        isOpenAi(settings) ? ["max_completion_tokens", "max_tokens"] : ["max_tokens", "max_completion_tokens"],
      );
    dialects.set(model, dialect);
    return dialect;
  }

  function send(request: ChatRequest): Promise<SendResult> {
    loading ??= import("./sdk.ts").then(({ openSdk }) => openSdk(settings, environment));
    return loading.then(
      (sdk) => exchange(sdk, request),
      (fault: unknown) => ({ fault }),
    );
  }

  async function exchange(sdk: Sdk, request: ChatRequest): Promise<SendResult> {
    const { model, prompt } = request;
    const dialect = dialectOf(model);
    const choices = dialect.choose(request.outputTokens, request.jsonSchema);
    const partial = new PartialReply({ inputTokens: prompt.tokens, outputTokensAtMost: choices.outputTokens });
    const deadlines = startDeadlines(settings, request.signal);
    let accepted = false;
    try {
      const chunks = sdk.chunks({
        body: bodyOf(request, choices),
        headers: headersOf(request.key),
        signal: deadlines.signal,
        onActivity() {
          accepted = true;
          deadlines.renew();
        },
      });
      for await (const chunk of chunks) {
        partial.add(chunk);
        if (partial.oversized) break;
      }
      // An aborted stream just ends.
      deadlines.signal.throwIfAborted();
      if (partial.finishReason || partial.began) return { reply: withoutKey(partial.finished(model), settings) };
      if (partial.hasChoices) throw new Error("the stream ended before any text");
      const fix = `Check ${settings.names.baseUrl}, which usually ends in /v1.`;
      return { fault: new HaltError(`${settings.baseUrl} answered 200 with no chat completion. ${fix}`) };
    } catch (error) {
      // Only the usage was still to come, so the reply is whole and paid for.
      if (partial.finishReason) return { reply: withoutKey(partial.finished(model), settings) };
      if (error instanceof Rejection) {
        if (partial.began) return { fault: faultOf(error, settings, model), usage: partial.usage() };
        const overflow = overflowOf(error);
        if (overflow) return { overflow: quote(settings, error.message), ...overflow };
        return dialect.learn(choices, error) ? { adapted: true } : { fault: faultOf(error, settings, model) };
      }
      const message = accepted
        ? `The reply from ${settings.baseUrl} broke off: ${quote(settings, rootCause(error))}.`
        : unreachable(settings, error);
      const fault: unknown = deadlines.signal.aborted ? deadlines.signal.reason : new TransientError(message);
      // An endpoint may be at work on a request that it has not begun to answer, and charge for it.
      return accepted || deadlines.signal.aborted ? { fault, usage: partial.usage() } : { fault };
    } finally {
      deadlines.end();
    }
  }

  return {
    send,
    async close() {
      await (await loading?.catch(() => undefined))?.close();
    },
  };
}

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
  const idle = after(idleSeconds, "sent nothing for", "PLANMESH_IDLE_SECONDS");
  return {
    signal: AbortSignal.any([outer, controller.signal]),
    renew: () => idle.refresh(),
    end() {
      clearTimeout(total);
      clearTimeout(idle);
    },
  };
}

function bodyOf({ model, prompt: { system, user, later } }: ChatRequest, choices: Choices): object {
  const messages =
    choices.systemRole && user
      ? [
          { role: "system", content: system },
          { role: "user", content: user },
        ]
      : [{ role: "user", content: `${system}\n\n${user}` }];
  return { model, messages: [...messages, ...later], stream: true, ...requestFields(choices) };
}

function headersOf({ run, task, component }: ChatRequest["key"]): Record<string, string> {
  return {
    "X-Planmesh-Run": encodeURIComponent(run),
    "X-Planmesh-Task": encodeURIComponent(task),
    ...(component !== undefined && { "X-Planmesh-Component": encodeURIComponent(component) }),
  };
}

function withoutKey(reply: ModelReply, { apiKey }: ModelSettings): ModelReply {
  if (!apiKey || apiKey.length < REAL_KEY_CHARACTERS) return reply;
  return { ...reply, text: reply.text.replaceAll(apiKey, "[key]") };
}

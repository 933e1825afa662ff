import { HaltError, PermanentError, TransientError } from "@planmesh/contracts";
import { rootCause } from "../http.ts";
import type { ModelSettings } from "../model-settings.ts";

/** An error as the endpoint gave it: by status, inside a 200, or in mid-stream. */
export class Rejection extends Error {
  override readonly name = "Rejection";
  readonly status: number;
  /** The whole body, since providers put the telling word in different fields. */
  readonly body: string;
  readonly retryAfterMs: number | undefined;

  constructor(status: number, body: unknown, retryAfterMs?: number) {
    const error = innermost(body);
    super(typeof error.message === "string" ? error.message : body ? JSON.stringify(body) : "no details");
    const code = Number(error.code ?? error.status);
    this.status = status === 200 && code >= 400 && code < 600 ? code : status;
    this.body = `${this.message} ${JSON.stringify(body)}`;
    // Google gives the wait only in the body, and a proxy may quote that inside its own.
    const seconds = /retryDelay\W{1,12}(\d+(\.\d+)?)s/.exec(this.body)?.[1];
    this.retryAfterMs = retryAfterMs ?? (seconds === undefined ? undefined : Math.ceil(Number(seconds) * 1000));
  }
}

function innermost(body: unknown): { message?: unknown; code?: unknown; status?: unknown } {
  if (Array.isArray(body)) return innermost(body[0]);
  if (typeof body !== "object" || body === null) return { message: body || undefined };
  if ("message" in body && typeof body.message === "string") return body;
  if ("error" in body) return innermost(body.error);
  return "detail" in body ? innermost(body.detail) : body;
}

export function retryAfterMs(headers: { get(name: string): string | null }): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const readings = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    after ? Number(after) * 1000 : Number.NaN,
    Date.parse(after) - Date.now(),
  ];
  const waitMs = readings.find(Number.isFinite);
  return waitMs === undefined ? undefined : Math.max(0, Math.ceil(waitMs));
}

/** A provider's text, fit to show: one short line, without the key or a half-masked echo of it. */
export function quote(settings: ModelSettings, text: string): string {
  const { apiKey, query, headers } = settings;
  const others = [...Object.values(query), ...Object.values(headers)];
  const secrets = [apiKey ?? "", ...others.filter((value) => value.length >= 16)];
  return secrets
    .filter((secret) => secret.length >= 4)
    .flatMap((secret) => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])
    .reduce((result, secret) => result.replaceAll(secret, "[key]"), text)
    .slice(0, 600)
    .replace(/[\w-]*\*{3,}[\w-]+|\bsk-[\w.*-]{6,}/g, "[key]")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
}

export function unreachable(settings: ModelSettings, error: unknown): string {
  return (
    `Can't reach the model endpoint ${settings.baseUrl}: ${quote(settings, rootCause(error))}. ` +
    `Start the server, or correct ${settings.names.baseUrl}.`
  );
}

const OVERFLOW =
  /context[ _](length|size|window)|(prompt|input) is too long|maximum (model|prompt) length|input token count|too many (input )?tokens|reduce the length|max_model_len|max_total_tokens/i;
const STATED_WINDOW =
  /(?:maximum context length is|max_(?:model_len|total_tokens)=|"n_ctx":|context (?:size|length) (?:of only |of |\()|> (?=\d+ maximum)|tokens allowed \()\s*(\d+)/i;
/** The request alone is more than the account may use in a minute, so waiting would not help. */
const OVER_RATE = /request too large.{0,300}?limit:? (\d+), requested/is;
const NO_CREDIT = /insufficient[_ ](quota|balance|credits|funds)|credit balance|billing_hard_limit/i;
const BAD_KEY = /api[ _]key[ _](not valid|invalid|expired)|(invalid|incorrect)[ _]api[ _]key/i;
const BAD_MODEL = /model_not_found|(invalid|unknown|no such|not a valid) model|model\b.{0,120}(not exist|not found)/i;
const BAD_ROUTE = /unexpected endpoint/i;

/** Whether the prompt and cap were too much for one request, and the limit if the endpoint states it. */
export function overflowOf({ status, body }: Rejection): { windowTokens: number | undefined } | undefined {
  const rate = Number(OVER_RATE.exec(body)?.[1]);
  if (rate > 0) return { windowTokens: rate };
  if (status !== 413 && (status === 429 || !OVERFLOW.test(body))) return undefined;
  return { windowTokens: Number(STATED_WINDOW.exec(body)?.[1]) || undefined };
}

/** The setting that put a field into the request, where the endpoint complains of that field. */
function settingAtFault({ status, body }: Rejection, settings: ModelSettings): string | undefined {
  if (status !== 400 && status !== 422) return undefined;
  const words = new Set(body.split(/\W+/));
  if (Object.keys(settings.requestFields).some((field) => words.has(field))) return settings.names.requestFields;
  return settings.reasoningEffort && /reasoning|effort/i.test(body) ? settings.names.reasoningEffort : undefined;
}

/** Sorts a rejection by who can cure it: time, a person, or nobody. */
export function faultOf(rejection: Rejection, settings: ModelSettings, model: string): Error {
  const { status, body } = rejection;
  const { names } = settings;
  const said = `${settings.baseUrl} answered ${status}: ${quote(settings, rejection.message)}`;
  const halt = (fix: string): HaltError => new HaltError(`${said}\n${fix}`);
  if (status === 402 || NO_CREDIT.test(body)) return halt("The account has no credit left. Add some, then continue.");
  if (status === 401 || status === 403 || BAD_KEY.test(body)) {
    return halt(`Set ${names.apiKey} to a key that may use ${model}, then continue.`);
  }
  if (status === 408 || status === 409 || status === 425 || status === 429) {
    return new TransientError(said, rejection.retryAfterMs);
  }
  const setting = settingAtFault(rejection, settings);
  if (setting) return halt(`Correct ${setting} for ${model}, or unset it, then continue.`);
  if (BAD_MODEL.test(body)) return halt(`The endpoint has no model "${model}". Correct --model or PLANMESH_MODEL.`);
  if (status === 404 || status === 405 || BAD_ROUTE.test(body)) {
    return halt(`Check the model's name, "${model}", and ${names.baseUrl}, which usually ends in /v1.`);
  }
  return status >= 500 || status === 200 ? new TransientError(said, rejection.retryAfterMs) : new PermanentError(said);
}

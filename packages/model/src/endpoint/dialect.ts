import type { Lesson } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { least, refuses } from "../lessons.ts";
import { type ApiName, isOpenAi, type Markers, type ModelSettings } from "../model-settings.ts";
import type { ModelRequest } from "./endpoint.ts";
import type { Rejection } from "./faults.ts";

const FORMATS = ["strict", "json_schema", "json_object", "none"] as const;
type Format = (typeof FORMATS)[number];

/** The optional parts of one request. */
export interface Choices {
  api: ApiName;
  capField: string;
  /** The field to try if that one is refused. */
  otherCapField: string | undefined;
  outputTokens: number;
  stream: boolean;
  asksUsage: boolean;
  systemRole: boolean;
  format: Format;
  jsonSchema: Record<string, unknown> | undefined;
  markers: Markers;
  /** The same for prompts that start alike, so that OpenAI sends them to the same cache. */
  cacheKey: string | undefined;
  reasoningEffort: string | undefined;
}

const CAP_LIMIT = /(?:at most|less than or equal to|<=|maximum(?: value)?(?: is| of)?|\[1,|>)\s*`?(\d+)/i;
const RESPONSES_ONLY =
  /v1\/responses|responses api|not a chat model|unsupported_api_for_model|chatCompletion operation does not work/i;
const NO_STREAM = /param\W{1,12}stream\b|verified to stream|\bstream(ing)?\W+(is |does )?(not support|unsupported)/i;
const NO_MARKERS = /cache_control|prompt_cache|content\b.{0,60}\b(must be a|valid|expected|of type) string/i;
/** GPT-5.6 and later. */
const TAKES_BREAKPOINTS = /^(openai\/)?gpt-(5\.([6-9]|\d\d)|[6-9])/;

function usualMarkers({ baseUrl, api }: ModelSettings, model: string): Markers {
  if (api === "messages") return "anthropic";
  const { hostname } = new URL(baseUrl);
  // Anthropic's imitation of Chat Completions has no cache.
  if (hostname === "api.anthropic.com") return "none";
  if (hostname === "openrouter.ai" || /claude|^anthropic\b/i.test(model)) return "anthropic";
  return TAKES_BREAKPOINTS.test(model) ? "openai" : "none";
}

function capFields(settings: ModelSettings, api: ApiName): string[] {
  if (api !== "chat") return [api === "responses" ? "max_output_tokens" : "max_tokens"];
  // Other servers may ignore the newer field in silence, whereas a model that refuses the older one says so.
  return isOpenAi(settings) ? ["max_completion_tokens", "max_tokens"] : ["max_tokens", "max_completion_tokens"];
}

const withSchema = (format: Format, schema: unknown): string => `${format} ${fingerprint(schema)}`;

/** The fullest request that the model is not known to refuse. */
export function choose(settings: ModelSettings, request: ModelRequest): Choices {
  const { model, prompt, jsonSchema, lessons } = request;
  const takes = (part: string): boolean => !refuses(lessons, part);
  const api = settings.api ?? (takes("chat") ? "chat" : "responses");
  const [first = "", second] = capFields(settings, api);
  const allowed = (format: Format): boolean =>
    takes(format) && takes(withSchema(format, jsonSchema)) && (format !== "strict" || isStrict(jsonSchema));
  const markers = takes("markers") ? (settings.cacheMarkers ?? usualMarkers(settings, model)) : "none";
  const takesKey = takes("markers") && (markers === "openai" || isOpenAi(settings));
  return {
    api,
    capField: takes(first) ? first : (second ?? first),
    otherCapField: takes(first) ? second : undefined,
    outputTokens: Math.min(request.outputTokens, least(lessons, "outputLimit")),
    stream: takes("stream"),
    asksUsage: takes("stream_options"),
    systemRole: takes("system") && prompt.user !== "",
    format: (api !== "messages" && jsonSchema && FORMATS.find(allowed)) || "none",
    jsonSchema,
    markers,
    cacheKey: takesKey ? fingerprint(prompt.user.slice(0, prompt.cachePoints[0] ?? 0)) : undefined,
    reasoningEffort: settings.reasoningEffort,
  };
}

export const NO_FORMATS: Lesson[] = [{ refuses: "strict" }, { refuses: "json_schema" }, { refuses: "json_object" }];

function formatLessons({ format, jsonSchema }: Choices, body: string): Lesson[] {
  if (format === "json_object") return [{ refuses: format }];
  if (/invalid schema|conversion|grammar/i.test(body)) return [{ refuses: withSchema(format, jsonSchema) }];
  return [{ refuses: "strict" }, { refuses: "json_schema" }];
}

/** What a refusal teaches. Each lesson takes something from what was `sent`, so retrying ends. */
export function lessonsOf(settings: ModelSettings, sent: Choices, { status, body, message }: Rejection): Lesson[] {
  if (![200, 400, 404, 422, 500, 501].includes(status)) return [];
  if (!settings.api && sent.api === "chat" && RESPONSES_ONLY.test(body)) return [{ refuses: "chat" }];
  if (status === 404) return [];
  if (sent.stream && sent.asksUsage && /stream_options|include_usage/.test(body)) {
    return [{ refuses: "stream_options" }];
  }
  if (sent.stream && NO_STREAM.test(body)) return [{ refuses: "stream" }];
  if ((sent.markers !== "none" || sent.cacheKey) && NO_MARKERS.test(body)) return [{ refuses: "markers" }];
  if (sent.format !== "none" && /(response|text)[_ .]?format|json[_ ](object|mode)|schema|grammar/i.test(body)) {
    return formatLessons(sent, body);
  }
  if (sent.systemRole && /(system|developer)\W+(role|message|instruction)|support 'system'/i.test(message)) {
    return [{ refuses: "system" }];
  }
  if (!/max_(completion_|output_|new_)?tokens/.test(body)) return [];
  const limit = Number(CAP_LIMIT.exec(message)?.[1]);
  if (limit > 0 && limit < sent.outputTokens) return [{ measure: "outputLimit", value: limit }];
  // The cap is swapped and never dropped, since budgets rest on it.
  return sent.otherCapField && body.includes(sent.capField) ? [{ refuses: sent.capField }] : [];
}

/** Strict mode takes only closed objects whose every field is required. */
function isStrict(node: unknown): boolean {
  if (typeof node !== "object" || node === null) return true;
  const { type, properties, required, additionalProperties, oneOf, allOf } = node as Record<string, unknown>;
  if (oneOf || allOf) return false;
  if (type === "object") {
    const requiredCount = Array.isArray(required) ? required.length : 0;
    if (additionalProperties !== false || requiredCount !== Object.keys(properties ?? {}).length) return false;
  }
  return Object.values(node).every(isStrict);
}

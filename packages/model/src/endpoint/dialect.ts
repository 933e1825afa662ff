import type { Rejection } from "./faults.ts";

const FORMATS = ["strict", "json_schema", "json_object", "none"] as const;
type Format = (typeof FORMATS)[number];
type CapField = "max_tokens" | "max_completion_tokens";

/** The optional parts of one request. */
export interface Choices {
  capField: CapField;
  outputTokens: number;
  asksUsage: boolean;
  systemRole: boolean;
  format: Format;
  jsonSchema: Record<string, unknown> | undefined;
}

const CAP_LIMIT = /(?:at most|less than or equal to|<=|maximum(?: value)?(?: is| of)?|\[1,|>)\s*`?(\d+)/i;

/** What one model accepts, as learned from its refusals. Each lesson only narrows it, so retrying ends. */
export class Dialect {
  private outputTokensAtMost = Number.POSITIVE_INFINITY;
  private asksUsage = true;
  private systemRole = true;
  private readonly refusedCapFields = new Set<CapField>();
  private readonly refusedFormats = new Set<string>();

  constructor(private readonly capFields: readonly [CapField, CapField]) {}

  choose(outputTokens: number, jsonSchema: Record<string, unknown> | undefined): Choices {
    const allowed = (format: Format): boolean =>
      !this.refusedFormats.has(format) &&
      !this.refusedFormats.has(format + JSON.stringify(jsonSchema)) &&
      (format !== "strict" || isStrict(jsonSchema));
    return {
      capField: this.capFields[this.refusedCapFields.has(this.capFields[0]) ? 1 : 0],
      outputTokens: Math.min(outputTokens, this.outputTokensAtMost),
      asksUsage: this.asksUsage,
      systemRole: this.systemRole,
      format: (jsonSchema && FORMATS.find(allowed)) ?? "none",
      jsonSchema,
    };
  }

  /** True if the next request will differ. It judges what was `sent`, so calls refused together teach one lesson. */
  learn(sent: Choices, { status, body, message }: Rejection): boolean {
    if (![200, 400, 422, 500, 501].includes(status)) return false;
    if (sent.asksUsage && /stream_options|include_usage/.test(body)) {
      this.asksUsage = false;
      return true;
    }
    if (sent.format !== "none" && /response[_ ]?format|json[_ ](schema|object|mode)|schema|grammar/i.test(body)) {
      if (sent.format === "json_object") this.refusedFormats.add("json_object");
      else if (/invalid schema|conversion|grammar/i.test(body)) {
        this.refusedFormats.add(sent.format + JSON.stringify(sent.jsonSchema));
      } else this.refusedFormats.add("strict").add("json_schema");
      return true;
    }
    if (sent.systemRole && /(system|developer)\W+(role|message|instruction)|support 'system'/i.test(message)) {
      this.systemRole = false;
      return true;
    }
    if (!body.includes(sent.capField)) return false;
    const limit = Number(CAP_LIMIT.exec(message)?.[1]);
    if (limit > 0 && limit < sent.outputTokens) {
      this.outputTokensAtMost = Math.min(this.outputTokensAtMost, limit);
      return true;
    }
    // The cap is swapped and never dropped, since budgets rest on it.
    this.refusedCapFields.add(sent.capField);
    return sent.capField === this.capFields[0];
  }
}

export function requestFields({ capField, outputTokens, asksUsage, format, jsonSchema }: Choices): object {
  const enforced = {
    type: "json_schema",
    json_schema: { name: "reply", strict: format === "strict", schema: jsonSchema },
  };
  return {
    [capField]: outputTokens,
    ...(asksUsage && { stream_options: { include_usage: true } }),
    ...(format !== "none" && { response_format: format === "json_object" ? { type: format } : enforced }),
  };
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

import { InputError, LIMITS, MODEL_ROLES, messageOf, Rates } from "@planmesh/contracts";
import { nearest, pastingHint } from "@planmesh/text";
import { type Document, isMap, isScalar, LineCounter, parseDocument } from "yaml";
import { z } from "zod";
import { CACHE_MARKERS, type Environment, MODEL_APIS, roleKey } from "./environment.ts";

/** Each field becomes the environment key of the same words. Keys have no field, since this file gets committed. */
const RoleFields = z.strictObject({
  model: z.string().min(1).optional(),
  strongerModel: z.string().min(1).optional(),
  baseUrl: z.url({ protocol: /^https?$/ }).optional(),
  api: z.enum(MODEL_APIS).optional(),
  reasoningEffort: z.string().min(1).optional(),
  requestFields: z
    .record(z.string(), z.json())
    .transform((fields) => JSON.stringify(fields))
    .optional(),
  cacheMarkers: z.enum(CACHE_MARKERS).optional(),
  contextTokens: z.int().positive().optional(),
  outputTokens: z.int().positive().optional(),
  totalSeconds: z.number().positive().optional(),
  idleSeconds: z.number().positive().optional(),
});

const RoleEntry = z.preprocess((entry) => (typeof entry === "string" ? { model: entry } : entry), RoleFields);
const ROLE_NAMES = ["default", ...MODEL_ROLES];

const Configuration = z.strictObject({
  version: z.literal([1, "1"], "this Planmesh reads `version: 1`; upgrade Planmesh to read a newer file").optional(),
  models: z.strictObject(Object.fromEntries(ROLE_NAMES.map((name) => [name, RoleEntry.optional()]))).nullish(),
  prices: z.record(z.string().regex(/^[^;]+$/), z.strictObject(Rates.shape)).nullish(),
  concurrency: z.int().min(1).max(LIMITS.concurrency).optional(),
  maxTokens: z.int().positive().optional(),
  maxCost: z.number().positive().optional(),
  sandbox: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["bubblewrap", "docker", "none"]))
    .optional(),
});

/** Flattens a configuration file to environment keys. `path` is for messages. */
export function parseConfiguration(text: string, path: string): Environment {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const at = (offset: number): string => `${path}, line ${lineCounter.linePos(offset).line}`;
  const [syntax] = document.errors;
  if (syntax) throw new InputError(`${at(syntax.pos[0])}: ${syntax.message}.${pastingHint(text)}`);

  let data: unknown;
  try {
    // A blank value counts as not set.
    data = document.toJS({ reviver: (_key, value) => value ?? undefined });
  } catch (error) {
    throw new InputError(`${path}: ${messageOf(error)}.`);
  }
  if (data === undefined || data === null) return {};
  const parsed = Configuration.safeParse(data);
  if (parsed.success) return flatten(parsed.data);
  const mistakes = parsed.error.issues.flatMap((issue) =>
    issue.code === "unrecognized_keys"
      ? issue.keys.map((key) => `${at(offsetOf(document, [...issue.path, key]))}: ${unknownKey(key, issue.path)}`)
      : `${at(offsetOf(document, issue.path))}: ${issue.path.join(".") || "the file"}: ${issue.message}.`,
  );
  throw new InputError(mistakes.slice(0, 10).join("\n"));
}

function unknownKey(key: string, parent: readonly PropertyKey[]): string {
  if (/^(api_?)?key$/i.test(key)) return "an API key does not belong here. Set it in the environment or in .env.";
  const known = keysUnder(parent);
  const likely = nearest(key, known);
  return `unknown key "${key}". ${likely ? `Did you mean "${likely}"?` : `The keys here are ${known.join(", ")}.`}`;
}

function keysUnder(parent: readonly PropertyKey[]): string[] {
  if (parent.length === 0) return Object.keys(Configuration.shape);
  if (parent[0] === "prices") return Object.keys(Rates.shape);
  return parent.length === 1 ? ROLE_NAMES : Object.keys(RoleFields.shape);
}

/** Where the deepest key of `path` that is in the file starts. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === step) : undefined;
    if (!isScalar(pair?.key)) break;
    offset = pair.key.range?.[0] ?? offset;
    node = pair.value;
  }
  return offset;
}

function flatten({ version: _version, models, prices, ...limits }: z.infer<typeof Configuration>): Environment {
  const words = (field: string): string => field.replace(/[A-Z]/g, "_$&").toUpperCase();
  const flat: Record<string, string> = {};
  for (const [field, value] of Object.entries(limits)) flat[roleKey(undefined, words(field))] = String(value);
  for (const role of [undefined, ...MODEL_ROLES]) {
    for (const [field, value] of Object.entries(models?.[role ?? "default"] ?? {})) {
      flat[!role && field === "baseUrl" ? "OPENAI_BASE_URL" : roleKey(role, words(field))] = String(value);
    }
  }
  const entries = Object.entries(prices ?? {}).map(
    ([model, { input, output, cacheWrite, cached = cacheWrite === undefined ? undefined : input }]) =>
      `${model}=${[input, output, cached, cacheWrite].filter((rate) => rate !== undefined).join()}`,
  );
  if (entries.length > 0) flat.PLANMESH_PRICE = entries.join(";");
  return flat;
}

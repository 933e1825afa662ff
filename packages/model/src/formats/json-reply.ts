import { isDeepStrictEqual } from "node:util";
import { messageOf } from "@planmesh/contracts";
import { jsonrepair } from "jsonrepair";
import { z } from "zod";
import { BadReply, type ReplyFormat } from "../asking.ts";
import { findObjects } from "./json-objects.ts";

const OBJECTS_AT_MOST = 50;
const PROBLEMS_AT_MOST = 12;

export interface JsonReplyOptions<Value> {
  /** The part of the schema that the model is told of, where more is accepted. */
  shown?: z.ZodType | undefined;
  /** The prompt's own example, which is refused as an answer. So it must not be one that could be right. */
  example?: unknown;
  /** Further reasons to refuse a value that fits the schema. */
  check?: ((value: Value) => readonly string[]) | undefined;
  /** An answer that was refused before this conversation began, which a reply may correct. */
  earlier?: string | undefined;
}

const CORRECTION =
  'Send only the fields to correct, as JSON: they are merged into your answer. Name an item of a list by its index, as in {"list": {"0": {…}}}.';

/** Finds the object that fits `schema` among prose and fences. Of several, the last is the model's final word. */
export function jsonReply<Schema extends z.ZodType>(
  schema: Schema,
  { example, check, earlier, shown = schema }: JsonReplyOptions<z.output<Schema>> = {},
): ReplyFormat<z.output<Schema>> {
  const jsonSchema = jsonSchemaOf(shown);
  const exampleValue = example === undefined ? undefined : (schema.safeParse(example).data ?? example);

  type Validated = { value: z.output<Schema> } | { problem: string };
  /** `data` is what the next reply may correct. */
  type Reading = Validated & { data?: unknown };

  function validate(data: unknown): Validated {
    if (isDeepStrictEqual(data, jsonSchema)) return { problem: "That is the schema. Send an object that fits it." };
    const exact = schema.safeParse(data);
    // Models often write null for a field that they mean to leave out.
    const result = exact.success
      ? exact
      : schema.safeParse(JSON.parse(JSON.stringify(data), (_key, value) => value ?? undefined));
    if (!result.success) {
      const issues = (exact.error ?? result.error).issues.slice(0, PROBLEMS_AT_MOST);
      const lines = issues.flatMap(describe);
      return { problem: `The JSON does not fit the schema:\n${lines.join("\n")}` };
    }
    if (example !== undefined && isDeepStrictEqual(result.data, exampleValue)) {
      return { problem: "That is the example from the instructions. Answer for the task that you were given." };
    }
    return { value: result.data };
  }

  /** An object that is whole stands by itself. Any other is taken as a correction of `before`. */
  function readObject(text: string, before: unknown): Reading {
    let data: unknown;
    try {
      data = JSON.parse(text);
    } catch (error) {
      const repaired = repair(text);
      if (repaired === undefined) return { problem: `The JSON is malformed: ${messageOf(error)}` };
      data = JSON.parse(repaired);
    }
    const whole = validate(data);
    if ("value" in whole || before === undefined) return { ...whole, data };
    const merged = merge(before, data);
    const corrected = validate(merged);
    const changesNothing = "value" in corrected && isDeepStrictEqual(corrected, validate(before));
    return changesNothing ? whole : { ...corrected, data: merged };
  }

  function read(text: string, before: unknown): Reading {
    const found = findObjects(text);
    // `{}` in prose would fit a schema whose fields are all optional.
    const filled = found.filter((object) => !/^\{\s*\}$/.test(object));
    let longest = { characters: 0, problem: "The reply holds no JSON object. Send one, and nothing else." };
    for (const object of (filled.length > 0 ? filled : found).slice(-OBJECTS_AT_MOST).reverse()) {
      const reading = readObject(object, before);
      if ("value" in reading) return reading;
      if (object.length > longest.characters) longest = { characters: object.length, ...reading };
    }
    return longest;
  }

  function dataAfter(before: unknown, text: string): unknown {
    try {
      return read(text, before).data ?? before;
    } catch (error) {
      if (error instanceof BadReply) return before;
      throw error;
    }
  }

  function parse(text: string, refused: readonly string[] = []): z.output<Schema> {
    const reading = read(text, [...(earlier ? [earlier] : []), ...refused].reduce(dataAfter, undefined));
    if ("problem" in reading) throw new BadReply(reading.problem, reading.data !== undefined);
    const problems = check?.(reading.value) ?? [];
    if (problems.length > 0) throw new BadReply(problems.slice(0, PROBLEMS_AT_MOST).join("\n"), true);
    return reading.value;
  }

  return { parse, jsonSchema, correction: CORRECTION };
}

/** Objects are merged, and so is an object of indexes into a list, where null takes an item out. All else is replaced. */
function merge(before: unknown, patch: unknown): unknown {
  const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;
  if (!isObject(before) || !isObject(patch) || Array.isArray(patch)) return patch;
  const entries = new Map(Object.entries(before));
  for (const [key, value] of Object.entries(patch)) entries.set(key, merge(entries.get(key), value));
  if (!Array.isArray(before)) return Object.fromEntries(entries);
  return Object.keys(patch).every((key) => /^\d+$/.test(key))
    ? [...entries.values()].filter((item) => item !== null)
    : patch;
}

/** Of a union, the choice that came nearest is explained; of a key, why it is not valid. */
function describe(issue: z.core.$ZodIssue): string[] {
  const below = (inner: z.core.$ZodIssue): string[] => describe({ ...inner, path: [...issue.path, ...inner.path] });
  const depth = (issues: z.core.$ZodIssue[]): number => Math.max(0, ...issues.map(({ path }) => path.length));
  if (issue.code === "invalid_key") return issue.issues.flatMap(below);
  const [nearest] = issue.code === "invalid_union" ? issue.errors.toSorted((a, b) => depth(b) - depth(a)) : [];
  return nearest?.flatMap(below) ?? [`- ${issue.path.join(".") || "the object"}: ${issue.message}`];
}

/** Mends trailing commas, comments, quotes and raw line breaks. It is given only objects that are already closed. */
function repair(text: string): string | undefined {
  try {
    const json = jsonrepair(text);
    JSON.parse(json);
    return json;
  } catch {
    return undefined;
  }
}

/** The shape alone. Patterns and long bounds cost tokens and break some endpoints' grammars; parsing enforces them. */
function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _dialect, ...shape } = z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override({ jsonSchema: node }) {
      if (node.properties) node.additionalProperties ??= false;
      for (const keyword of ["pattern", "format", "minLength", "maxLength"]) delete node[keyword];
      if (node.propertyNames && !(node.propertyNames as { enum?: unknown }).enum) delete node.propertyNames;
      if ((node.maxItems ?? 0) > 50) delete node.maxItems;
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
      if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
    },
  });
  return shape;
}

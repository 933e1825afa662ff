import { isDeepStrictEqual } from "node:util";
import { messageOf } from "@planmesh/contracts";
import { jsonrepair } from "jsonrepair";
import { z } from "zod";
import { BadReply, type ReplyFormat } from "../asking.ts";
import { findObjects } from "./json-objects.ts";

const OBJECTS_AT_MOST = 50;
const PROBLEMS_AT_MOST = 12;

export interface JsonReplyOptions<Value> {
  /** The prompt's own example, which is refused as an answer. So it must not be one that could be right. */
  example?: unknown;
  /** Further reasons to refuse a value that fits the schema. */
  check?: ((value: Value) => readonly string[]) | undefined;
}

/** Finds the object that fits `schema` among prose and fences. Of several, the last is the model's final word. */
export function jsonReply<Schema extends z.ZodType>(
  schema: Schema,
  { example, check }: JsonReplyOptions<z.output<Schema>> = {},
): ReplyFormat<z.output<Schema>> {
  const jsonSchema = jsonSchemaOf(schema);
  const exampleValue = example === undefined ? undefined : (schema.safeParse(example).data ?? example);

  function read(text: string): { value: z.output<Schema> } | { problem: string } {
    let json = text;
    try {
      JSON.parse(text);
    } catch (error) {
      const repaired = repair(text);
      if (repaired === undefined) return { problem: `The JSON is malformed: ${messageOf(error)}` };
      json = repaired;
    }
    const data: unknown = JSON.parse(json);
    if (isDeepStrictEqual(data, jsonSchema)) return { problem: "That is the schema. Send an object that fits it." };
    const exact = schema.safeParse(data);
    // Models often write null for a field that they mean to leave out.
    const result = exact.success ? exact : schema.safeParse(JSON.parse(json, (_key, value) => value ?? undefined));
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

  function parse(text: string): z.output<Schema> {
    const found = findObjects(text);
    // `{}` in prose would fit a schema whose fields are all optional.
    const filled = found.filter((object) => !/^\{\s*\}$/.test(object));
    let longest = { characters: 0, problem: "The reply holds no JSON object. Send one, and nothing else." };
    for (const object of (filled.length > 0 ? filled : found).slice(-OBJECTS_AT_MOST).reverse()) {
      const reading = read(object);
      if ("value" in reading) {
        const problems = check?.(reading.value) ?? [];
        if (problems.length > 0) throw new BadReply(problems.slice(0, PROBLEMS_AT_MOST).join("\n"));
        return reading.value;
      }
      if (object.length > longest.characters) longest = { characters: object.length, problem: reading.problem };
    }
    throw new BadReply(longest.problem);
  }

  return { parse, jsonSchema };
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

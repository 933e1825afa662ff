import { describeIssues, InputError, ProjectPath } from "@planmesh/contracts";
import { z } from "zod";

const MAX_CASES = 500;
const Texts = z.record(ProjectPath, z.string()).default({});

const Command = z.strictObject({
  files: Texts,
  args: z
    .union([z.string(), z.array(z.string())], "write a line of words, or a list of strings with numbers in quotes")
    .default([])
    .transform((args) => (typeof args === "string" ? args.split(" ").filter(Boolean) : args)),
  input: z.string().default(""),
  output: z.string().default(""),
  status: z.number().int().min(0).max(255).default(0),
  error: z.string().default(""),
  leaves: Texts,
});

const Call = z
  .strictObject({
    call: z.string().min(1),
    with: z.array(z.json()).default([]),
    returns: z.json().optional(),
    throws: z.string().min(1).optional(),
  })
  .refine((call) => (call.returns === undefined) !== (call.throws === undefined), 'give either "returns" or "throws"');

/** A hidden test: commands that start the program in one folder, or one call of a function. */
export type Case = { name: string } & ({ commands: z.infer<typeof Command>[] } | z.infer<typeof Call>);

function parseCase(name: string, value: unknown, path: string): Case {
  const parsed =
    value instanceof Object && "call" in value
      ? Call.safeParse(value)
      : z
          .array(Command)
          .min(1)
          .transform((commands) => ({ commands }))
          .safeParse(Array.isArray(value) ? value : [value]);
  if (!parsed.success) throw new InputError(`${path}, case "${name}": ${describeIssues(parsed.error)}.`);
  return { name, ...parsed.data };
}

/** The cases that hold after a step: the earlier ones, of which the step's file may replace or withdraw some by name. */
export function casesAfter(earlier: readonly Case[], document: unknown, path: string): Case[] {
  const entries = z.record(z.string(), z.unknown()).safeParse(document).data ?? {};
  if (Object.keys(entries).length === 0) {
    throw new InputError(`${path} holds no case. Write a mapping from each case's name to the case.`);
  }
  const cases = new Map(earlier.map((each) => [each.name, each]));
  for (const [name, value] of Object.entries(entries)) {
    if (value !== "withdrawn") cases.set(name, parseCase(name, value, path));
    else if (!cases.delete(name)) throw new InputError(`${path} withdraws "${name}", which no earlier step has.`);
  }
  if (cases.size === 0 || cases.size > MAX_CASES) {
    throw new InputError(`${path} leaves ${cases.size} cases. A step has 1 to ${MAX_CASES}.`);
  }
  return [...cases.values()];
}

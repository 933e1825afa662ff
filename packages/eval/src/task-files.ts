import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { describeIssues, InputError, messageOf } from "@planmesh/contracts";
import { decodeText } from "@planmesh/text";
import { parse } from "yaml";
import type { z } from "zod";

export const TASK_FILE = "task.yaml";

export async function readText(path: string): Promise<string> {
  try {
    return decodeText(await readFile(path));
  } catch (error) {
    const layout = `A task has ${TASK_FILE}, and folders 1, 2, … that each hold request.md and cases.yaml.`;
    throw new InputError(
      `${path} ${existsSync(path) ? `can't be read: ${messageOf(error)}` : "is missing"}. ${layout}`,
    );
  }
}

export async function readYaml(path: string): Promise<unknown> {
  const text = await readText(path);
  try {
    return parse(text);
  } catch (error) {
    throw new InputError(`${path} is not valid YAML: ${messageOf(error)}`);
  }
}

export function checked<Value>(schema: z.ZodType<Value>, value: unknown, path: string): Value {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new InputError(`${path}: ${describeIssues(parsed.error)}.`);
  return parsed.data;
}

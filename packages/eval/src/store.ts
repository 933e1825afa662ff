import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "@planmesh/contracts";
import { z } from "zod";
import { Claim, RESULTS_VERSION, Score } from "./results.ts";

const STEP_FILE = "step.json";

/** What is kept of a step. It is written once the side's work is paid for, and again with its score. */
const StoredStep = z.object({
  version: z.literal(RESULTS_VERSION),
  id: z.string(),
  /** The id of the step whose project it started from. */
  after: z.string().optional(),
  /** All that must be the same for the step to count in a later evaluation. */
  conditions: z.record(z.string(), z.string()),
  claim: Claim,
  seconds: z.number(),
  scored: z.object({ cases: z.string(), score: Score }).optional(),
  erosion: z.number().optional(),
});
export type StoredStep = z.infer<typeof StoredStep>;

export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);
}

/** A reader sees the old file or the new one, never a part. */
export async function writeJson(path: string, value: unknown): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, `${JSON.stringify(value, null, 2)}\n`);
  await rename(draft, path);
}

export function saveStep(folder: string, step: StoredStep): Promise<void> {
  return writeJson(join(folder, STEP_FILE), step);
}

/** The finished step in `folder`, if any. One made under other conditions is refused, so that figures never mix. */
export async function loadStep(folder: string, conditions: Record<string, string>): Promise<StoredStep | undefined> {
  const path = join(folder, STEP_FILE);
  if (!existsSync(path)) return undefined;
  const fix = `Use another --out, or delete ${folder} to run the step again.`;
  let step: StoredStep;
  try {
    step = StoredStep.parse(JSON.parse(await readFile(path, "utf8")));
  } catch {
    throw new InputError(`${path} is damaged, or is not in version ${RESULTS_VERSION} of the format. ${fix}`);
  }
  const differing = Object.keys(conditions).find((name) => step.conditions[name] !== conditions[name]);
  if (differing) throw new InputError(`${path} was made with another ${differing}. ${fix}`);
  return step;
}

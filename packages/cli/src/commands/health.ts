import { readHealth } from "@planmesh/app/health";
import type { Context } from "../context.ts";
import { healthLines } from "../display/health.ts";

export async function health(context: Context): Promise<void> {
  const found = await readHealth(context);
  context.output.answer(found, () => healthLines(found));
}

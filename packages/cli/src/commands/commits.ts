import * as app from "@planmesh/app/commits";
import type { Context } from "../context.ts";

export async function diff(context: Context, [named]: string[]): Promise<void> {
  const found = await app.diff(context, named);
  if (context.output.isJson) context.output.json(found);
  else context.output.verbatim(found.patch);
}

export async function undo(context: Context, [named]: string[]): Promise<void> {
  const undone = await app.undo(context, named);
  const where = undone.branch ? ` on the branch ${undone.branch}` : "";
  context.output.answer(undone, () => [`Run ${undone.run} is undone, by commit ${undone.commit.slice(0, 7)}${where}.`]);
}

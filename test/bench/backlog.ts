import { join } from "node:path";
import { backlogReplies, listOf, newModule, shop, subjects } from "../support/backlogs.ts";
import { planmesh, temporaryFolder } from "../support/cli.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { milliseconds, type Row, timed } from "./measure.ts";

const CALL_MS = 15_000;

/** Independent changes as one backlog, against a plain `change`. Each is timed from the command to its last commit. */
async function against(size: number, goal: string): Promise<Row[]> {
  const wishes = Array.from({ length: size }, (_, place) => newModule(place + 1));
  const model = await startScriptedModel(backlogReplies(wishes), { delayMs: CALL_MS });
  async function change(count: number, ...words: string[]) {
    // Another tree each time, so that no results are in the cache.
    const cwd = shop({ "NOTES.md": `${count} ${Date.now()}` });
    const took = await timed(async () => {
      const { status, text } = await planmesh(["change", ...words, "--yes"], { cwd, environment: model.environment });
      if (status !== 0) throw new Error(text);
    });
    if (subjects(cwd).length !== count) throw new Error(`${count} changes made ${subjects(cwd).length} commits.`);
    return took;
  }
  const one = await change(1, wishes[0].text);
  const took = await change(size, "--each", join(temporaryFolder({ "list.md": listOf(wishes) }), "list.md"));
  await model.close();
  const measure = `${size} independent changes at 15 s a call`;
  return [{ measure, ours: milliseconds(took), against: `${milliseconds(one)} for one`, ratio: took / one, goal }];
}

export const backlog = () => against(12, "≤ 2");
export const largeBacklog = () => against(50, "≤ 5");

import { join } from "node:path";
import { backlogReplies, listOf, newModule, shop, subjects } from "../support/backlogs.ts";
import { planmesh, temporaryFolder } from "../support/cli.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { milliseconds, type Row, timed } from "./measure.ts";

const CALL_MS = 15_000;
const GOALS = { 12: "≤ 2", 50: "≤ 5" };

/** Independent changes as one backlog, against a plain `change`. Each is timed from the command to its last commit. */
export async function backlog(): Promise<Row[]> {
  const wishes = Array.from({ length: 50 }, (_, place) => newModule(place + 1));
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
  const rows: Row[] = [];
  for (const [size, goal] of Object.entries(GOALS)) {
    const list = join(temporaryFolder({ "list.md": listOf(wishes.slice(0, Number(size))) }), "list.md");
    const took = await change(Number(size), "--each", list);
    const measure = `${size} independent changes at 15 s a call`;
    rows.push({ measure, ours: milliseconds(took), against: `${milliseconds(one)} for one`, ratio: took / one, goal });
  }
  await model.close();
  return rows;
}

import { structuredPatch } from "diff";
import { startOf } from "./text.ts";

const DIFF_CHARACTERS = 40_000;

function patchOf(path: string, before: string | undefined, after: string | undefined, context: number): string {
  const head = `--- ${before === undefined ? "/dev/null" : path}\n+++ ${after === undefined ? "/dev/null" : path}\n`;
  if (after === undefined) return head;
  const patch = structuredPatch(path, path, before ?? "", after, "", "", { context, timeout: 1_000 });
  if (!patch) return `${path} changed too much to compare.\n`;
  const hunks = patch.hunks.map(
    (it) => `@@ -${it.oldStart},${it.oldLines} +${it.newStart},${it.newLines} @@\n${it.lines.join("\n")}\n`,
  );
  return head + hunks.join("");
}

/** A unified diff. Of a file that is deleted or only moved it gives the name, and so of those that there is no room for. */
export function diffOf(
  before: ReadonlyMap<string, string>,
  after: ReadonlyMap<string, string>,
  { context = 3, characters = DIFF_CHARACTERS } = {},
): string {
  const changed = [...new Set([...after.keys(), ...before.keys()])].filter((it) => before.get(it) !== after.get(it));
  const gone = changed.filter((path) => !after.has(path));
  const patches = changed.map((path) => {
    const origin = before.has(path) ? undefined : gone.find((old) => before.get(old) === after.get(path));
    return origin ? `--- ${origin}\n+++ ${path}\n` : patchOf(path, before.get(path), after.get(path), context);
  });
  const whole = patches.join("");
  if (whole.length <= characters) return whole;
  let end = 0;
  const cut = changed.filter((_, index) => {
    end += patches[index]?.length ?? 0;
    return end > characters;
  });
  return `${startOf(whole, characters)}\n…cut here. Not shown in full: ${cut.join(", ")}\n`;
}

import { createTwoFilesPatch } from "diff";

const DIFF_CHARACTERS = 40_000;

/** A unified diff, for a component's history. */
export function diffOf(before: ReadonlyMap<string, string>, after: ReadonlyMap<string, string>): string {
  const patches = [...after]
    .filter(([path, text]) => text !== before.get(path))
    .map(([path, text]) => {
      const patch = createTwoFilesPatch(path, path, before.get(path) ?? "", text, "", "", {
        context: 3,
        timeout: 1_000,
      });
      return patch?.slice(patch.indexOf("--- ")) ?? `${path} changed too much to compare.\n`;
    });
  const whole = patches.join("");
  return whole.length > DIFF_CHARACTERS ? `${whole.slice(0, DIFF_CHARACTERS)}\n…cut here.\n` : whole;
}

import { expect, test } from "vitest";
import { tallyProject } from "../../../test/support/projects.ts";
import { mergeReadmes, parseGraph, renderReadme } from "../src/index.ts";

const { yaml } = tallyProject({ size: 2 });
const graph = parseGraph(yaml);
const base = renderReadme(graph);
const withRequirements = (more) => renderReadme({ ...graph, requirements: { ...graph.requirements, ...more } });

test("a README describes the program, and not the request", () => {
  expect(base).toMatch(/^# tally\n\nHolds the number of part c0\.[\s\S]*python -m tally.c0[\s\S]*- Part c1 counts/);
  expect(base).not.toContain(graph.request);
  expect(withRequirements({ R2: "Shows <b>\nand `<i>` (¶3)." })).toContain("- Shows \\<b> and `<i>`.\n");
});

test("a person's words outlive a change, and two changes merge", () => {
  const [left, right] = [withRequirements({ R2: "Left." }), withRequirements({ R1: "Other.", R3: "Right." })];
  const edited = (text) => `${text.replace("## Install", "Mine.\n\n## Install")}\n## Licence\n`;
  expect(mergeReadmes(base, edited(base), left)).toBe(edited(left));
  expect(mergeReadmes(base, left, right)).toMatch(/c0 counts toward the sum\.\n- Left\.\n- Other\.\n- Right\.\n$/);
  expect(mergeReadmes(base, base.replace("Part c1", "My part"), right)).toBeUndefined();
  expect(mergeReadmes(base, "# Mine\n", left)).toBeUndefined();
});

test("the printed commands set what the project needs, as text", () => {
  const text = renderReadme(parseGraph(`${yaml}services: [redis]\nenv: {A: "it's $(x)", N: 1}\npage: /app\n`));
  expect(text).toMatch(/export A='it'\\''s \$\(x\)'\nexport N=1\nexport REDIS_URL=.*\nexport PORT=8000 .*8000\/app\n/);
});

test.each([
  ["services: [mysql]", "write postgres or redis"],
  ["env: {PATH: /bin}", "the sandbox sets this one"],
  ["env: {a-b: c}", "letters, digits and _"],
  ["page: index.html", "starts with /"],
  ["page: /", 'needs an "entry"'],
])("%s is refused with its line and the fix", (line, fix) => {
  expect(() => parseGraph(`version: 1\nname: shop\n${line}\n`)).toThrow(new RegExp(`^planmesh.yaml:3: .*${fix}`));
});

import { posix } from "node:path";
import { type MovedTests, moveTests, readScript, type Split, Unmovable } from "@planmesh/code-map/moving";
import type { SplitResult, SplitTask } from "@planmesh/contracts";
import type { FileTree } from "@planmesh/prompts";
import { profileOf } from "@planmesh/targets";

export interface DividedTests {
  texts: Map<string, string>;
  parts: SplitResult["parts"];
}

/** A case of a table-driven test, or a test in a group, has more in its name than its title. */
const isTitled = (name: string, title: string): boolean =>
  name.startsWith(title.replace(/[%$].*/s, "")) && (/[%$]/.test(title) || !/\w/.test(name.charAt(title.length)));

/** In a built project, a part takes its tests with it, as long as the component keeps some that show what it does. */
export async function divideTests({ module, built }: SplitTask, split: Split, tree: FileTree): Promise<DividedTests> {
  const undivided = {
    texts: new Map<string, string>(),
    parts: split.parts.map((part) => ({ ...part, testNames: [] })),
  };
  const text = built?.tests && /\.(py|ts)$/.test(module) ? await tree.text(built.tests) : undefined;
  if (!built?.tests || !text) return undivided;
  const pathOf = profileOf(built.target).testsFor;
  const namesOf = (titles: readonly string[]): string[] =>
    built.evidence.filter((name) => titles.some((title) => isTitled(name, title)));
  let moved: MovedTests;
  try {
    const script = await readScript({ path: built.tests, text, paths: new Set(tree.paths), users: new Map() });
    const free = split.parts.filter(
      ({ file }) => !tree.hashOf(pathOf(file)) && isBeside(pathOf(file), script.source.path),
    );
    moved = moveTests(script, module, free);
  } catch (error) {
    if (error instanceof Unmovable) return undivided;
    throw error;
  }
  const leaving = namesOf([...moved.parts.values()].flatMap(({ titles }) => titles));
  if (moved.parts.size === 0 || leaving.length === built.evidence.length) return undivided;
  const texts = new Map([[built.tests, moved.rest]]);
  const parts = split.parts.map((part) => {
    const own = moved.parts.get(part.id);
    if (own) texts.set(pathOf(part.file), own.text);
    return { ...part, tests: own && pathOf(part.file), testNames: namesOf(own?.titles ?? []) };
  });
  return { texts, parts };
}

const isBeside = (a: string, b: string): boolean => posix.dirname(a) === posix.dirname(b);

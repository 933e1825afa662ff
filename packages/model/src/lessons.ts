import type { Lesson } from "@planmesh/contracts";

type Measure = Extract<Lesson, { measure: unknown }>["measure"];

/** Adds lessons under a model's key, and gives all that are kept there. */
export type Memory = (key: string, learned: Lesson[]) => Promise<Lesson[]>;

export function merged(...lists: readonly (readonly Lesson[])[]): Lesson[] {
  return [...new Map(lists.flat().map((lesson) => [JSON.stringify(lesson), lesson])).values()];
}

/** For a model that is asked outside a run. */
export function ownMemory(): Memory {
  const kept = new Map<string, Lesson[]>();
  return async (key, learned) => {
    const all = merged(kept.get(key) ?? [], learned);
    kept.set(key, all);
    return all;
  };
}

export function refuses(lessons: readonly Lesson[], part: string): boolean {
  return lessons.some((lesson) => "refuses" in lesson && lesson.refuses === part);
}

export function valuesOf(lessons: readonly Lesson[], measure: Measure): number[] {
  return lessons.flatMap((lesson) => ("measure" in lesson && lesson.measure === measure ? [lesson.value] : []));
}

/** Infinity where there is none. */
export function least(lessons: readonly Lesson[], measure: Measure): number {
  return Math.min(...valuesOf(lessons, measure));
}

import type { ShapeLimits } from "@planmesh/contracts";
import type { CodeMap } from "../code-map.ts";
import { holdsTests, importCycles } from "../graph.ts";
import type { Duplicate } from "./duplicates.ts";
import { type Figures, figuresOf, functionsAbove, type LocatedFunction, type Measures } from "./measure.ts";

/** Every list has the worst first. */
export interface Health {
  limits: ShapeLimits;
  figures: Figures & { cycles: number; untestedModules: number };
  /** All modules. `complexity` is that of the module's most complex function. */
  modules: { path: string; lines: number; complexity: number; tested: boolean }[];
  /** Those over the limit. */
  functions: LocatedFunction[];
  duplicates: Duplicate[];
  cycles: string[][];
  /** Modules with functions, which no test imports, directly or not. */
  untested: string[];
}

/** A Rust module must declare its children, so that alone makes no cycle. */
function withoutChildModules({ files }: CodeMap): CodeMap {
  const isChild = (parent: string, path = ""): boolean =>
    parent.endsWith(".rs") && path.startsWith(parent.replace(/(?<=^|\/)(mod|lib|main)\.rs$/, "").replace(/\.rs$/, "/"));
  return {
    files: files.map((file) => ({
      ...file,
      imports: file.imports?.filter((at) => !isChild(file.path, files[at]?.path)),
    })),
  };
}

function reachedByTests({ files }: CodeMap, tested: readonly string[]): Set<string> {
  const reached = new Set(files.filter((file) => holdsTests(file) || tested.includes(file.path)));
  for (const { imports = [] } of reached)
    for (const file of imports.flatMap((at) => files[at] ?? [])) reached.add(file);
  return new Set([...reached].map(({ path }) => path));
}

/** `tested` are modules that are known to have tests, though none may import them. */
export function healthOf(
  map: CodeMap,
  measures: Measures,
  limits: ShapeLimits,
  tested: readonly string[] = [],
): Health {
  const reached = reachedByTests(map, tested);
  const longestFirst = measures.modules.toSorted((a, b) => b.lines - a.lines);
  const untested = longestFirst.flatMap(({ path, functions }) =>
    functions.length > 0 && !reached.has(path) ? path : [],
  );
  const cycles = importCycles(withoutChildModules(map));
  return {
    limits,
    figures: { ...figuresOf(measures, limits), cycles: cycles.length, untestedModules: untested.length },
    modules: longestFirst.map(({ path, lines, functions }) => ({
      path,
      lines,
      complexity: functions.reduce((most, { complexity }) => Math.max(most, complexity), 0),
      tested: reached.has(path),
    })),
    functions: functionsAbove(measures, limits.complexity),
    duplicates: measures.duplicates,
    cycles,
    untested,
  };
}

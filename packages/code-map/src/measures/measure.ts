import { setImmediate } from "node:timers/promises";
import type { ShapeLimits } from "@planmesh/contracts";
import { kindOfPath } from "@planmesh/targets";
import { syntaxOf } from "../syntax.ts";
import { type FunctionMeasure, functionsOf } from "./complexity.ts";
import { type Duplicate, duplicatesIn, type Tokens, tokensOf } from "./duplicates.ts";

const MAX_CHARACTERS = 1_000_000;
const MAX_MEAN_LINE = 300;
const FOREIGN = /(^|\/)(node_modules|vendor|third_party)\//;
const GENERATED = /^\W*(Code generated .* DO NOT EDIT|@generated\b)/m;

export interface ModuleMeasure {
  path: string;
  lines: number;
  functions: FunctionMeasure[];
}

export interface Measures {
  modules: ModuleMeasure[];
  duplicates: Duplicate[];
}

export type LocatedFunction = FunctionMeasure & { path: string };

/** What a set of modules comes to. */
export interface Figures {
  modules: number;
  lines: number;
  longestModule: number;
  longModules: number;
  highestComplexity: number;
  complexFunctions: number;
  duplicates: number;
}

export const isMeasured = (path: string): boolean => kindOfPath(path) === "source" && !FOREIGN.test(path);

export const lineCount = (text: string): number => (text.trim() === "" ? 0 : text.trimEnd().split("\n").length);

function isHandWritten(text: string): boolean {
  const isDense = text.length > lineCount(text) * MAX_MEAN_LINE + 2_000;
  return text.length <= MAX_CHARACTERS && !isDense && !GENERATED.test(text.slice(0, 1_000));
}

/** Measures the source among `texts`. Of a language that is not parsed, only the length is known. */
export async function measure(texts: Iterable<readonly [path: string, text: string]>): Promise<Measures> {
  const modules: ModuleMeasure[] = [];
  const tokens = new Map<string, Tokens>();
  for (const [path, text] of texts) {
    if (!isMeasured(path) || !isHandWritten(text)) continue;
    const root = (await syntaxOf(path, text))?.root;
    modules.push({ path, lines: lineCount(text), functions: root ? functionsOf(root) : [] });
    if (root) tokens.set(path, tokensOf(root));
    // Parsing holds the thread, which a service also needs for its heartbeats.
    await setImmediate();
  }
  return { modules, duplicates: duplicatesIn(tokens) };
}

/** The functions whose complexity is above `limit`, worst first. */
export function functionsAbove({ modules }: Pick<Measures, "modules">, limit: number): LocatedFunction[] {
  return modules
    .flatMap(({ path, functions }) => functions.filter((it) => it.complexity > limit).map((it) => ({ path, ...it })))
    .sort((a, b) => b.complexity - a.complexity);
}

export function figuresOf(measures: Measures, limits: ShapeLimits): Figures {
  const lengths = measures.modules.map(({ lines }) => lines);
  return {
    modules: lengths.length,
    lines: lengths.reduce((sum, lines) => sum + lines, 0),
    longestModule: Math.max(0, ...lengths),
    longModules: lengths.filter((lines) => lines > limits.lines).length,
    highestComplexity: functionsAbove(measures, 0)[0]?.complexity ?? 0,
    complexFunctions: functionsAbove(measures, limits.complexity).length,
    duplicates: measures.duplicates.length,
  };
}

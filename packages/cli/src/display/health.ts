import type { Health, ShapeChange } from "@planmesh/app/health";
import type { Line } from "./output.ts";
import { listing } from "./summary.ts";
import { counted } from "./words.ts";

const LONGEST_SHOWN = 5;

const row = (figure: number, text: string): string => `${figure.toLocaleString("en-US").padStart(6)}  ${text}`;

export function healthLines({ limits, figures, modules, functions, duplicates, cycles, untested }: Health): Line[] {
  const long = modules.slice(0, figures.longModules || LONGEST_SHOWN);
  const isWithin = figures.longModules + functions.length + duplicates.length === 0;
  const places = duplicates.map(({ tokens, places: both }) =>
    row(tokens, both.map(({ path, line, lastLine }) => `${path}:${line}-${lastLine}`).join(" and ")),
  );
  return [
    `${counted(figures.modules, "module")}, ${counted(figures.lines, "line")}. ` +
      (isWithin ? "All are within the limits." : "Some are over the limits."),
    ...listing(
      figures.longModules > 0 ? `Modules over ${counted(limits.lines, "line")}` : "The longest modules, in lines",
      long.map(({ path, lines }) => row(lines, path)),
    ),
    ...listing(
      `Functions over complexity ${limits.complexity}`,
      functions.map(({ path, line, name, complexity }) => row(complexity, `${path}:${line} ${name}`)),
    ),
    ...listing("Duplicates, in tokens", places),
    ...listing(
      "Import cycles",
      cycles.map((paths) => paths.join(", ")),
    ),
    ...listing("Modules that no test imports", untested),
  ];
}

/** How a run moved the figures. A first build has only the new ones. */
export function shapeLines(shape: ShapeChange | undefined): Line[] {
  if (!shape) return [];
  const { limits, before, after } = shape;
  const moved = (name: keyof typeof after): string =>
    (before.modules > 0 && before[name] !== after[name] ? [before, after] : [after])
      .map((figures) => figures[name].toLocaleString("en-US"))
      .join(" → ");
  return listing("Shape of the modules that changed", [
    `Modules: ${moved("modules")}; over ${counted(limits.lines, "line")}: ${moved("longModules")}; the longest: ${moved("longestModule")}`,
    `Functions over complexity ${limits.complexity}: ${moved("complexFunctions")}; the highest: ${moved("highestComplexity")}`,
    `Duplicates: ${moved("duplicates")}`,
  ]);
}

import type { Health, ShapeChange } from "@planmesh/app/health";
import type { Tidied } from "@planmesh/app/outcome";
import type { Tidying } from "@planmesh/app/tidy";
import type { Line } from "./output.ts";
import { listing } from "./summary.ts";
import { counted, describeSpending, indented } from "./words.ts";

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
export function shapeLines(
  shape: Omit<ShapeChange, "long"> | undefined,
  title = "Shape of the modules that changed",
): Line[] {
  if (!shape) return [];
  const { limits, before, after } = shape;
  const moved = (name: keyof typeof after): string =>
    (before.modules > 0 && before[name] !== after[name] ? [before, after] : [after])
      .map((figures) => figures[name].toLocaleString("en-US"))
      .join(" → ");
  return listing(title, [
    `Modules: ${moved("modules")}; over ${counted(limits.lines, "line")}: ${moved("longModules")}; the longest: ${moved("longestModule")}`,
    `Functions over complexity ${limits.complexity}: ${moved("complexFunctions")}; the highest: ${moved("highestComplexity")}`,
    `Duplicates: ${moved("duplicates")}`,
  ]);
}

export function tidiedLines({ action, path, subject, commit, failure, spending, evidence }: Tidied): Line[] {
  if (failure)
    return ["", [["yellow", `! ${path} was not ${action === "split" ? "split" : "simplified"}.`]], indented(failure)];
  const { oldTests = 0, checks = [], unchecked = [] } = evidence ?? {};
  const shown = [
    `Old tests that still pass as they were written: ${oldTests.toLocaleString("en-US")}`,
    ...checks.map((command) => `Finds nothing new: ${command}`),
    ...unchecked.map((why) => `Not checked: ${why}`),
  ];
  const facts = ` ${commit ? `Commit ${commit.slice(0, 7)}, ` : ""}${describeSpending(spending)}.`;
  return ["", [["green", `✓ ${subject}.`], facts], ...shown.map((line) => indented(line))];
}

export function tidyingLines({ planned, jobs, before, after, limits, stopped }: Tidying, isDryRun: boolean): Line[] {
  if (planned.length === 0) return ["Nothing that tidy can mend is over the limits."];
  if (isDryRun) return [...planned.map(({ text }) => text), "", "Nothing was changed."];
  return [
    ...jobs.flatMap(tidiedLines),
    ...(stopped ? ["", `It stopped early: ${stopped}. Run it again for the rest.`] : []),
    ...shapeLines({ limits, before, after }, "Shape of the repository"),
  ];
}

/** The splits that followed a run. */
export function splitLines(splits: readonly Tidied[] = []): Line[] {
  return splits.flatMap((split) => [...tidiedLines(split), ...shapeLines(split.shape, "Shape after the split")]);
}

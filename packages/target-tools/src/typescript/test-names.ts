import type { CallExpression, Node } from "@babel/types";
import {
  applyEdits,
  dottedName,
  type Edit,
  isPlainData,
  nodesOf,
  type Source,
  spanOf,
  textAt,
  variablesOf,
  withoutCasts,
} from "./syntax.ts";

/*
 * vitest reports a table's cases by their finished titles alone. To keep a table recognisable, the part of a title
 * that varies is put between « and » before the run. Where the rows are computed, their text may differ from run to
 * run, so it is opened with «~ and gives way to the case's number.
 */
const VARYING = /«.*»/s;
const COMPUTED = /«~.*?»/gs;
const PLACEHOLDER = /%[sdifjoOp#$]|\$[\w$]|\$\{/;
const NAME_CHARACTERS = 300;

function marksFor(source: Source, call: CallExpression, variables: Map<string, Node>): Edit[] {
  const [title] = call.arguments;
  const callee = dottedName(call.callee);
  if (
    !/^(test|it|describe|suite)\b/.test(callee) ||
    (title?.type !== "StringLiteral" && title?.type !== "TemplateLiteral")
  )
    return [];
  const isTable = /\.(each|for)$/.test(callee);
  const text = textAt(source, title);
  const offset = isTable ? text.search(PLACEHOLDER) : title.type === "TemplateLiteral" ? text.indexOf("${") : -1;
  if (offset < 0 || text[offset - 1] === "\\") return [];
  const table = isTable && call.callee.type === "CallExpression" ? call.callee.arguments[0] : undefined;
  const rows = table && withoutCasts(table);
  const isComputed =
    rows !== undefined && !isPlainData((rows.type === "Identifier" && variables.get(rows.name)) || rows);
  const { start, end } = spanOf(title);
  // A title that starts with a placeholder takes its requirement from the row, which must then stay.
  return [
    { start: start + offset, end: start + offset, text: isComputed && offset > 1 ? "«~" : "«" },
    { start: end - 1, end: end - 1, text: "»" },
  ];
}

/** The test file with its tables' titles marked. Every line keeps its number. */
export function markTableTitles(source: Source): string {
  const nodes = [...nodesOf(source.tree.program).keys()];
  const variables = variablesOf(nodes);
  return applyEdits(
    source.text,
    nodes.flatMap((node) => (node.type === "CallExpression" ? marksFor(source, node, variables) : [])),
  );
}

/** Names for one file's titles, in the file's order: each on one line, unique, and the same on every run. */
export function uniqueNames(titles: readonly string[]): string[] {
  const taken = new Set<string>();
  const counts = new Map<string, number>();
  return titles.map((title) => {
    const stable = title
      .replaceAll(COMPUTED, "«…»")
      .replaceAll(/\p{Cc}/gu, (control) => JSON.stringify(control).slice(1, -1));
    const cut =
      stable.length > NAME_CHARACTERS
        ? `${stable.slice(0, NAME_CHARACTERS)}…${VARYING.test(stable) ? "»" : ""}`
        : stable;
    let name = cut;
    while (taken.has(name)) {
      const count = (counts.get(cut) ?? 1) + 1;
      counts.set(cut, count);
      name = `${cut} «${count}»`;
    }
    taken.add(name);
    return name;
  });
}

/** The rows that a name leaves out, for the message of a failure. */
export function hiddenCase(title: string): string | undefined {
  return title
    .match(COMPUTED)
    ?.map((part) => part.slice(2, -1))
    .join(", ");
}

export function familyOf(testName: string): string {
  return testName
    .replace(/ «\d+»$/, "")
    .replace(VARYING, "")
    .trimEnd();
}

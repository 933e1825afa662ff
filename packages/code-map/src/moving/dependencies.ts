import type { SplitPart } from "@planmesh/contracts";
import type { Chunk } from "./chunks.ts";
import { closureOf, refuseIfAny, type Unit } from "./module.ts";
import { declaredBy, type Homes, unitsIn } from "./placement.ts";

// In Python and JavaScript a module runs from top to bottom when it is loaded, and its parts are loaded before it.

export interface Statement extends Unit {
  chunk: Chunk;
  kind: "function" | "class" | "type" | "variable" | "other";
  /** Those of `uses` that it needs as the module loads. */
  loads: ReadonlySet<string>;
  /** It calls something as the module loads. */
  runs: boolean;
  /** The module's variables that it gives another value. */
  rebinds: ReadonlySet<string>;
  /** Its value is empty, or made by a call, and so is likely to change. */
  holdsState: boolean;
}

export interface Layout {
  path: string;
  statements: readonly Statement[];
  homes: Homes<Statement>;
}

const MUTATORS =
  "append|extend|insert|add|update|setdefault|pop|remove|discard|clear|sort|reverse|push|unshift|shift|splice|set|delete";

export const labelOf = ({ names, chunk }: Statement): string =>
  names[0] ?? `the statement on line ${chunk.nodes[0].line}`;

export function homeOf({ statements, homes }: Layout, name: string): SplitPart | undefined {
  const declaration = statements.find(({ names }) => names.includes(name));
  return declaration && homes.get(declaration);
}

/** What a part, or the rest of the module, takes from each other part. */
export function takenBy(
  layout: Layout,
  taker: SplitPart | undefined,
  more: readonly string[] = [],
): Map<SplitPart, string[]> {
  const { statements, homes } = layout;
  const used = new Set([...more, ...unitsIn(statements, homes, taker).flatMap(({ uses }) => [...uses])]);
  const others = [...new Set(homes.values())].filter((part) => part !== taker);
  return new Map(
    others
      .sort((a, b) => (a.file < b.file ? -1 : 1))
      .map((part) => [part, declaredBy(unitsIn(statements, homes, part)).filter((name) => used.has(name))] as const)
      .filter(([, names]) => names.length > 0),
  );
}

function usesOfTheRest({ path, statements, homes }: Layout): string[] {
  const staying = new Set(declaredBy(unitsIn(statements, homes, undefined)));
  return [...homes].flatMap(([statement, part]) => {
    const left = [...statement.uses].filter((name) => staying.has(name)).join(", ");
    return left
      ? `${labelOf(statement)} in ${part.id} uses ${left}, left in ${path}, which imports ${part.id}: a cycle. Move what it uses to a part too, or leave it.`
      : [];
  });
}

/** The parts in the order in which they load. */
function loadOrder(layout: Layout, imported: readonly SplitPart[]): SplitPart[] {
  const order: SplitPart[] = [];
  const visit = (part: SplitPart, trail: SplitPart[]): void => {
    if (trail.includes(part)) {
      const ring = [...trail.slice(trail.indexOf(part)), part];
      const links = ring
        .slice(1)
        .map((next, at) => `${ring[at]?.id} uses ${takenBy(layout, ring[at]).get(next)?.join(", ")} of ${next.id}`);
      refuseIfAny([
        `The parts would import one another in a cycle: ${links.join("; ")}. Put what needs each other in one part.`,
      ]);
    }
    if (order.includes(part)) return;
    for (const next of takenBy(layout, part).keys()) visit(next, [...trail, part]);
    order.push(part);
  };
  for (const part of [...imported, ...layout.homes.values()]) visit(part, []);
  return order;
}

/** An import can't be assigned to. Where it is a copy, it does not follow an assignment either. */
function strandedVariables(layout: Layout, importsAreLive: boolean): string[] {
  const { statements, homes } = layout;
  return [...new Set(statements.flatMap(({ rebinds }) => [...rebinds]))].flatMap((name) => {
    const home = homeOf(layout, name);
    const tied = statements.filter(({ rebinds, uses }) => rebinds.has(name) || (!importsAreLive && uses.has(name)));
    if (tied.some((statement) => homes.get(statement) !== home))
      return `${name} is assigned to as the program runs, so it must be in one file with ${tied.map(labelOf).join(", ")}.`;
    const isPublic = statements.some((it) => it.isPublic && it.names.includes(name));
    return home && isPublic && !importsAreLive
      ? `${name} is public and is assigned to as the program runs, so an import of it would go stale. Leave it.`
      : [];
  });
}

function stateOf(statements: readonly Statement[]): Set<string> {
  const code = statements.map(({ chunk }) => chunk.text).join("");
  const changes = new RegExp(
    String.raw`(?<![\w$.])([\w$]+)(?:(?:\.(?!prototype)\w+|\[[^\]\n]*\])+ *(?:[-+*|]?=(?![=>])|\+\+|--)|(?:\.\w+|\[[^\]\n]*\])*\.(?:${MUTATORS})\()`,
    "g",
  );
  const changed = new Set([...code.matchAll(changes)].map(([, name]) => name));
  const assigned = statements.flatMap(({ kind, names }) => (kind === "variable" ? names : []));
  const rebound = new Set(statements.flatMap(({ rebinds }) => [...rebinds]));
  return new Set(
    statements.flatMap(({ names, holdsState }) =>
      names.filter(
        (it) => holdsState || changed.has(it) || rebound.has(it) || assigned.indexOf(it) < assigned.lastIndexOf(it),
      ),
    ),
  );
}

/** Statements that touch the same state as the module loads, such as two that register something, must keep their order. */
function reorderings({ statements, homes }: Layout, order: readonly (SplitPart | undefined)[]): string[] {
  const state = stateOf(statements);
  const declared = new Set(declaredBy(statements));
  const effects = statements.map((statement) => {
    const needed = statements.filter(({ names }) => statement.runs && names.some((name) => statement.loads.has(name)));
    const reached = [...statement.loads, ...[...closureOf(statements, needed)].flatMap(({ uses }) => [...uses])];
    return {
      statement,
      rank: order.indexOf(homes.get(statement)),
      touched: [...statement.names, ...reached].filter((name) => state.has(name)),
      reachesOut: reached.some((name) => !declared.has(name)),
    };
  });
  return effects.flatMap((later, index) =>
    effects.slice(0, index).flatMap((earlier) => {
      if (earlier.rank <= later.rank) return [];
      const shared = earlier.touched.find((name) => later.touched.includes(name));
      const setsUp = earlier.statement.names.length === 0 && earlier.reachesOut && !earlier.statement.pinned;
      const isSetUpFor = setsUp && later.reachesOut && later.statement.runs && later.statement.kind === "variable";
      if (!shared && !isSetUpFor) return [];
      const why = shared ? `both touch ${shared} as the module loads` : "may depend on what that does";
      return `${labelOf(later.statement)} would run before ${labelOf(earlier.statement)}, and ${why}. Keep them in one file.`;
    }),
  );
}

/** Refuses a layout that would not load, or not behave as the module did. `imported` are the parts that the rest imports. */
export function checkLayout(layout: Layout, imported: readonly SplitPart[], importsAreLive: boolean): void {
  refuseIfAny([...usesOfTheRest(layout), ...strandedVariables(layout, importsAreLive)]);
  refuseIfAny(reorderings(layout, [...loadOrder(layout, imported), undefined]));
}

/** A statement that only adds to a function or a class, as `Shape.prototype.area = …` does, goes where that goes. */
export function attach(statements: readonly Statement[]): void {
  const owners = new Set(declaredBy(statements.filter(({ kind }) => kind === "function" || kind === "class")));
  for (const statement of statements.filter(({ names }) => names.length === 0)) {
    const root = /^([\w$]+)(\.[\w$]+)+ *=(?!=)/.exec(statement.chunk.nodes[0].text)?.[1];
    if (root && owners.has(root)) statement.names.push(root);
  }
}

import type { SplitPart } from "@planmesh/contracts";
import { type Chunk, type Chunks, joined, licenceIn, paragraphs, trimmed } from "./chunks.ts";
import { checkLayout, type Layout, type Statement, takenBy } from "./dependencies.ts";
import { copied, type Import, namesOf, pruned } from "./imports.ts";
import { type OpenModule, type Source, type Split, unionOf, wordsOf } from "./module.ts";
import { checkFiles, declaredBy, homesOf, takeHelpers, unitsIn } from "./placement.ts";

/** What one file takes from a part. */
export interface Link {
  part: SplitPart;
  /** The names that its own code uses, and those that it passes on. */
  used: string[];
  passedOn: string[];
}

/** A module of Python or JavaScript, and how its language writes what a split needs. */
export interface Script extends Chunks {
  source: Source;
  imports: Import[];
  statements: Statement[];
  pattern: string;
  fileName: RegExp;
  /** Whether an imported variable follows assignments to it. */
  importsAreLive: boolean;
  /** The blank lines between the imports and a first function or class. */
  wideGap: string;
  /** Whether other files may take this declared or imported name from the module. */
  isOffered(name: string): boolean;
  /** Whether a file that uses these names needs this imported one. */
  needs(name: string, used: ReadonlySet<string>): boolean;
  specifierOf(file: string): string;
  isOwnImport(specifier: string): boolean;
  link(link: Link): string;
  /** A moved statement. It is `shared` if another file takes it. */
  moved(statement: Statement, shared: boolean): string;
  /** A part's whole file. `shared` is what other files take from it. */
  file(part: SplitPart, code: string, shared: readonly string[]): string;
}

interface Entry {
  chunk: Chunk;
  text: string;
  /** What a plain import is from. */
  from?: string | undefined;
}

const fromOf = ({ chunk, statements: [first] }: Import): string | undefined =>
  first?.node === chunk.nodes[0] ? first.from : undefined;

/** Puts the links among the first `before` entries: in order among the project's own imports, or after all others. */
function withLinks(script: Script, entries: readonly Entry[], before: number, links: readonly Link[]): Entry[] {
  const top = entries.slice(0, before);
  const isOwn = ({ from }: Entry): boolean => from !== undefined && script.isOwnImport(from);
  for (const link of links) {
    const from = script.specifierOf(link.part.file);
    const last = top.findLastIndex((entry) => entry.from !== undefined);
    const start = top.findLastIndex((entry, at) => at <= last && !isOwn(entry)) + 1;
    const later = top.findIndex((entry, at) => at >= start && isOwn(entry) && (entry.from ?? "") > from);
    const at = later >= 0 ? later : last >= 0 ? last + 1 : top.length;
    const next = top[at];
    const opensGroup = at === start || last < 0;
    const gap = !opensGroup ? "" : later >= 0 && next ? next.chunk.gap : "\n";
    if (later >= 0 && next && opensGroup) top[at] = { ...next, chunk: { ...next.chunk, gap: "" } };
    top.splice(at, 0, { chunk: { ...(script.chunks[0] as Chunk), gap }, text: script.link(link), from });
  }
  return [...top, ...entries.slice(before)];
}

/** The imports that a new file needs for `used`, and `links` among them. */
export function importsFor(script: Script, used: ReadonlySet<string>, links: readonly Link[] = []): string {
  const guards = script.imports.filter(
    (it) => fromOf(it) === undefined && namesOf([it]).some((name) => used.has(name)),
  );
  const needed = unionOf([used, ...guards.map(({ chunk }) => wordsOf(chunk.nodes[0].text.replace(/\n.*/s, "")))]);
  const entries = script.imports.map((each) => {
    const text = copied(each, (name) => script.needs(name, needed));
    return { chunk: { ...each.chunk, gap: each.chunk.gap.slice(0, 1) }, text, from: fromOf(each) };
  });
  return trimmed(joined(withLinks(script, entries, entries.length, links), ({ text }) => text));
}

export function withImports(script: Script, imports: string, statements: readonly Statement[], code: string): string {
  const isWide = ["function", "class"].includes(statements[0]?.kind ?? "");
  return (imports && imports + (isWide ? script.wideGap : "\n")) + trimmed(code);
}

/** The file with only `staying` of its statements. An import goes if only the others used it. */
export function restOf(script: Script, staying: readonly Statement[], links: readonly Link[] = []): string {
  const usedBy = (statements: readonly Statement[]): Set<string> => unionOf(statements.map(({ uses }) => uses));
  const guards = script.imports
    .filter((it) => fromOf(it) === undefined)
    .map(({ chunk }) => wordsOf(chunk.text.replace(/:\n.*/s, "")));
  const [was, is] = [usedBy(script.statements), usedBy(staying)];
  const keeps = (name: string): boolean =>
    script.needs(name, is) || !script.needs(name, was) || script.isOffered(name) || guards.some((it) => it.has(name));
  const taken = new Set(links.flatMap(({ used }) => used));
  let before: number | undefined;
  const entries = script.chunks.map((chunk, index): Entry => {
    const imported = script.imports.find((it) => it.chunk === chunk);
    if (imported) return { chunk, text: pruned(imported, keeps), from: fromOf(imported) };
    const statement = script.statements.find((it) => it.chunk === chunk);
    const stays = !statement || staying.includes(statement);
    const isCode = statement && (statement.kind === "function" || statement.kind === "class");
    if (!stays || isCode || [...(statement?.uses ?? [])].some((name) => taken.has(name))) before ??= index;
    return { chunk, text: stays ? chunk.text : "" };
  });
  const preamble = entries.findIndex(({ chunk }) => script.statements.some((it) => it.chunk === chunk));
  const hasImports = entries.slice(0, before).some(({ from }) => from !== undefined);
  const at = hasImports ? (before ?? entries.length) : Math.max(0, preamble);
  const next = entries[at];
  if (next && links.length > 0 && !next.chunk.gap)
    entries[at] = { ...next, chunk: { ...next.chunk, gap: hasImports ? "\n" : script.wideGap } };
  const body = joined(withLinks(script, entries, at, links), ({ text }) => text);
  return (script.head ? script.head + body : trimmed(body)) + script.tail;
}

const linksOf = (taken: Map<SplitPart, string[]>): Link[] =>
  [...taken].map(([part, used]) => ({ part, used, passedOn: [] }));

function linksOfRest(script: Script, layout: Layout, parts: readonly SplitPart[]): Link[] {
  const used = takenBy(layout, undefined);
  return parts
    .toSorted((a, b) => (a.file < b.file ? -1 : 1))
    .flatMap((part) => {
      const own = unitsIn(layout.statements, layout.homes, part);
      const link = { part, used: used.get(part) ?? [], passedOn: declaredBy(own).filter(script.isOffered) };
      // A part that registers something as it loads must be loaded, though nothing is taken from it.
      const mustLoad = own.some(({ runs }) => runs) && !parts.some((other) => takenBy(layout, other).has(part));
      return link.used.length + link.passedOn.length > 0 || mustLoad ? link : [];
    });
}

function split(script: Script, parts: readonly SplitPart[]): Split {
  const { source, statements } = script;
  checkFiles(source, parts, [script.pattern], script.fileName);
  const homes = homesOf(source.path, statements, parts);
  takeHelpers(statements, homes);
  const layout = { path: source.path, statements, homes };
  const restLinks = linksOfRest(script, layout, parts);
  checkLayout(
    layout,
    restLinks.map(({ part }) => part),
    script.importsAreLive,
  );

  const links = new Map(parts.map((part) => [part, linksOf(takenBy(layout, part))]));
  const files = new Map([[source.path, restOf(script, unitsIn(statements, homes, undefined), restLinks)]]);
  const moved = parts.map((part) => {
    const own = unitsIn(statements, homes, part);
    const taken = [...restLinks, ...[...links.values()].flat()].filter((link) => link.part === part);
    const shared = declaredBy(own).filter((name) => taken.some((it) => [...it.used, ...it.passedOn].includes(name)));
    const imports = importsFor(script, unionOf(own.map(({ uses }) => uses)), links.get(part));
    const isShared = ({ names }: Statement): boolean => names.some((name) => shared.includes(name));
    const code = joined(statements, (it) => homes.get(it) === part && script.moved(it, isShared(it)));
    files.set(
      part.file,
      paragraphs(licenceIn(script.head), script.file(part, withImports(script, imports, own, code), shared)),
    );
    return { ...part, moves: declaredBy(own) };
  });
  return { files, parts: moved };
}

export function openScript(script: Script): OpenModule {
  return {
    units: script.statements,
    pattern: script.pattern,
    mayUseRest: false,
    split: (parts) => split(script, parts),
  };
}

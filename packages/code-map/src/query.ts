import { type CodeMap, type Declaration, type MappedFile, walk } from "./code-map.ts";
import { SHORT_FORMS, termsOf, termsOfWord, unpackTerms, wholeTerm, wordsOf } from "./terms.ts";

/** A request, as it bears on one repository. */
export interface Query {
  text: string;
  /** How much each term tells: more where it is rare in the code, or stressed by the request. */
  weights: Map<string, number>;
  /** The whole terms of words that are written as code, such as `read_file`, `parse()` or a word in backticks. */
  names: Set<string>;
  /** Terms that follow each other, as "first second". */
  pairs: Set<string>;
  /** How often each file has each of its terms. */
  counts: Map<MappedFile, Map<string, number>>;
}

const CODE_WORDS =
  /`[^`\n]+`|\b(?:\w+(?=\()|\w+(?:(?:\.|::)[A-Za-z_]\w+)+|\w*(?:_|[a-z][A-Z])\w*|(?<=[a-z,] )[A-Z]\w+)/g;
const K1 = 1.2;

export function queryOf(map: CodeMap, request: string, among: "code" | "tests" = "code"): Query {
  const text = request.replace(/https?:\/\/\S+/g, " ");
  const names = new Set((text.match(CODE_WORDS) ?? []).flatMap(wordsOf).map(wholeTerm));
  const stress = stressOf(text, names);
  const counts = new Map(map.files.flatMap((file) => (file.terms ? [[file, unpackTerms(file.terms, stress)]] : [])));
  const holders = new Map<string, number>();
  let total = 0;
  for (const [file, found] of counts) {
    if ((file.kind === "test") !== (among === "tests")) continue;
    // A long file counts as several, so that a repository of a few files still tells rare terms from common ones.
    const parts = Math.ceil((file.lines ?? 1) / 50);
    total += parts;
    for (const [term, count] of found) holders.set(term, (holders.get(term) ?? 0) + Math.min(parts, count ** 0.8));
  }
  const rarity = (term: string) => Math.log(1 + (total + 1) / ((holders.get(term) ?? 0) + 1));
  const weights = new Map([...stress].map(([term, weight]) => [term, weight * rarity(term)]));
  return { text, weights, names, pairs: pairsOf(text), counts };
}

function stressOf(text: string, names: ReadonlySet<string>): Map<string, number> {
  const stress = new Map<string, number>();
  const opening = new Set(termsOf(text.trim().split(/\n|(?<=[.?!]) /, 1)[0] ?? ""));
  const counts = new Map<string, number>();
  for (const term of termsOf(text)) counts.set(term, (counts.get(term) ?? 0) + 1);
  for (const [term, count] of counts) {
    stress.set(term, (1 + Math.log(count) / 2) * (opening.has(term) ? 1.5 : 1) * (names.has(term) ? 1.5 : 1));
  }
  for (const term of counts.keys()) {
    const short = SHORT_FORMS.get(term);
    if (short && !stress.has(short)) stress.set(short, 0.8);
  }
  // People write "query set" for QuerySet.
  const words = wordsOf(text);
  for (const [index, word] of words.entries()) {
    const joined = termsOfWord(`${word}_${words[index + 1] ?? ""}`).at(-1);
    if (joined && !stress.has(joined)) stress.set(joined, 0.7);
  }
  return stress;
}

export function pairsOf(text: string): Set<string> {
  const terms = termsOf(text.replace(/_|(?<=[a-z])(?=[A-Z])/g, " "));
  return new Set(terms.slice(1).map((term, index) => `${terms[index]} ${term}`));
}

/** Okapi BM25. `length` is 1 for a text of the usual length. */
export function textScore({ weights }: Query, counts: ReadonlyMap<string, number>, length: number): number {
  let score = 0;
  for (const [term, count] of counts) {
    score += ((weights.get(term) ?? 0) * count * (K1 + 1)) / (count + K1 * (0.5 + 0.5 * length));
  }
  return score;
}

/** How well a name matches: by the request's terms in it, and more if it has no others, or is written out as code. */
export function nameScore({ weights, names }: Query, name: string): number {
  const terms = [...new Set(termsOf(name))];
  const matched = terms.flatMap((term) => weights.get(term) ?? []);
  if (matched.length === 0) return 0;
  const whole = wholeTerm(wordsOf(name).at(-1) ?? "");
  const exact = names.has(whole) ? (weights.get(whole) ?? 0) : 0;
  return (sum(matched) * matched.length) / terms.length + exact;
}

/** Whether the request writes this function's name as code. */
export function isSpelledOut({ names }: Query, declaration: Declaration | undefined): boolean {
  return declaration?.kind === "function" && names.has(wholeTerm(wordsOf(declaration.name).at(-1) ?? ""));
}

export function pathScore(query: Query, path: string): number {
  const parts = path.replace(/\.\w+$/, "").split("/");
  return nameScore(query, parts.pop() ?? "") + sum(parts.map((part) => nameScore(query, part))) / 2;
}

/** Whether the request spells out the file's path, or its name. */
export function isNamed({ text }: Query, path: string): boolean {
  const name = path.includes("/") ? path.slice(path.lastIndexOf("/") + 1) : path.replace(/^(README)\..*/, "$1");
  if (!/[.A-Z]/.test(name) || !text.includes(name)) return false;
  const written = text.match(/[\w@./-]*\w/g) ?? [];
  return written.some((word) => word === name || `/${path}`.endsWith(`/${word.replace(/^\.\//, "")}`));
}

/** How likely a file is to bear on the request, by the map alone. */
export function fileScore(query: Query, file: MappedFile): number {
  const counts = query.counts.get(file);
  const byPath = pathScore(query, file.path);
  if (!counts?.size) return byPath;
  let byName = 0;
  for (const [{ name }] of walk(file.declarations)) byName = Math.max(byName, nameScore(query, name));
  return textScore(query, counts, Math.sqrt((file.lines ?? 0) / 300)) + byName + byPath;
}

export const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

/** Best first, and in their given order where they tie. Those that score nothing are dropped. */
export function ranked<T>(items: readonly T[], scoreOf: (item: T) => number): { item: T; score: number }[] {
  return items
    .map((item) => ({ item, score: scoreOf(item) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
}

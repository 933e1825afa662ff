import type { CodeMap, MappedFile } from "./code-map.ts";
import { holdsTests } from "./graph.ts";
import { type Passage, passageScore, passagesOf, type Source, textOf, withoutDocumentation } from "./passages.ts";
import { fileScore, isNamed, type Query, ranked } from "./query.ts";

export interface Match {
  item: Passage;
  score: number;
}

/** How many of the best matches pass on a share of their score to what they use. */
const LEADERS = 3;
const SHARE = 0.4;

/** How likely a change is to be in such a file, beside one of the product's own source. */
function likelihood(query: Query, file: MappedFile): number {
  const isRecord = /^(change(s|log)|history|news|licen[cs]e|authors)(\.(md|rst|txt))?$/i.test(file.path);
  if (isNamed(query, file.path)) return isRecord || file.kind === "test" ? 0.5 : 2;
  if (!file.terms || isRecord) return 0;
  if (file.kind === "test") return holdsTests(file) || /^tests?\//.test(file.path) ? 0 : 0.7;
  if (/(^|\/)(examples?|bench(es|marks?)?|fuzz|scripts)\//.test(file.path)) return 0.5;
  return file.kind === "source" ? 1 : 0.5;
}

/** The passages of the `count` likeliest files, best first. */
export async function matchingCode(
  map: CodeMap,
  query: Query,
  load: (files: readonly MappedFile[]) => Promise<Source[]>,
  count: number,
): Promise<Match[]> {
  const files = ranked(map.files, (file) => {
    const weight = likelihood(query, file);
    return weight && weight * fileScore(query, file);
  }).slice(0, count);
  const byPath = new Map(files.map(({ item, score }) => [item.path, { score, weight: likelihood(query, item) }]));
  const passages = (await load(files.map(({ item }) => item))).flatMap(passagesOf);
  const matches = withHelpers(passages, (passage) => {
    const { score = 0, weight = 0 } = byPath.get(passage.source.path) ?? {};
    if (passage.source.path.endsWith(".rs") && passage.within.some(({ kind }) => kind === "test")) return 0;
    const own = passageScore(query, passage) * weight + (weight > 1 ? 1 : 0);
    return own && (own + score * 0.3) * (passage.within.at(-1)?.kind === "function" ? 1 : 0.8);
  });
  // Documents use the request's own words, and would crowd out the code. One passage of them follows the best code.
  const isAside = ({ item }: Match) => (byPath.get(item.source.path)?.weight ?? 0) <= 0.5;
  const [best, ...rest] = matches.filter((match) => !isAside(match));
  const aside = matches.find(isAside);
  if (!best || !aside) return matches;
  return [
    best,
    ...[...rest, { ...aside, score: Math.min(aside.score, best.score) * 0.8 }].sort((a, b) => b.score - a.score),
  ];
}

/** What is called, or else is named as no plain word or local variable would be. Members come with their owners too. */
function namesUsedBy(passage: Passage): string[] {
  const code = withoutDocumentation(passage, 0)
    .map((range) => textOf(passage.source, range))
    .join("\n");
  const owner = passage.within.at(-2)?.name;
  const members = [...code.matchAll(/\b(\w+)(?:\.|::)(\w+)/g)].map(
    ([, left = "", right]) => `${/^([sS]elf|this)$/.test(left) ? owner : left}.${right}`,
  );
  const names = (code.match(/\w+\(?/g) ?? []).filter((word) => /[_A-Z(]/.test(word));
  return [...new Set([...names.map((word) => word.replace("(", "")), ...members])];
}

/** Ranks passages. A request names what a user calls, and the fault is often in a function or a table which that uses. */
export function withHelpers(passages: readonly Passage[], scoreOf: (passage: Passage) => number): Match[] {
  const matches = ranked(passages, scoreOf);
  const own = new Map(matches.map(({ item, score }) => [item, score]));
  const byName = new Map<string, Passage[]>();
  for (const passage of passages.filter(({ declares }) => declares)) {
    const parts = passage.within.flatMap(({ name }) => name.split("."));
    for (const name of new Set([parts.slice(-1).join(), parts.slice(-2).join(".")])) {
      if (!byName.get(name)?.push(passage)) byName.set(name, [passage]);
    }
  }
  const passed = new Map<Passage, number>();
  for (const { item: user, score } of matches.slice(0, LEADERS)) {
    const found = namesUsedBy(user).flatMap((name) => {
      const all = byName.get(name) ?? [];
      const near = all.filter(({ source }) => source === user.source);
      const helpers = near.length > 0 ? near : all;
      return helpers.length > 2 || helpers.includes(user) ? [] : helpers;
    });
    const used = [...new Set(found)];
    const share = (score * SHARE) / Math.max(1, used.length / 3) ** 0.5;
    for (const helper of used) passed.set(helper, Math.max(passed.get(helper) ?? 0, share));
  }
  const best = matches[0]?.score ?? 0;
  return ranked(passages, (passage) => {
    const score = own.get(passage) ?? 0;
    return score + (passed.get(passage) ?? 0) * (1 - score / best);
  });
}

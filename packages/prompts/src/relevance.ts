import MiniSearch from "minisearch";

const STOP_WORDS = new Set(
  "a an and are as at be by for from if in is it its not of on or that the then this to when with".split(" "),
);

function terms(text: string): string[] {
  return text.replaceAll(/(\p{Ll})(\p{Lu})/gu, "$1 $2").split(/[^\p{L}\p{N}]+/u);
}

function stem(term: string): string | undefined {
  const word = term.toLowerCase();
  if (!word || STOP_WORDS.has(word)) return undefined;
  return word.length > 4 ? word.replace(/(ing|ed|es|e|s)$/, "") : word;
}

/** A text that scores below this share of the best one only has common words in common with the query. */
const LEAST_SHARE = 0.15;

/** The places in `texts` of those that bear on `query`, the closest first. */
export function rank(texts: readonly string[], query: string, leastShare = 0): number[] {
  const index = new MiniSearch({ fields: ["text"], tokenize: terms, processTerm: stem });
  index.addAll(texts.map((text, id) => ({ id, text })));
  const found = index.search([...new Set(terms(query))].slice(0, 400).join(" "));
  return found.filter(({ score }) => score >= leastShare * (found[0]?.score ?? 0)).map(({ id }) => id as number);
}

/** All the passages while they are short; otherwise the `pinned` ones, and those that bear most on `query`. In their order. */
export function mostRelevant(
  passages: readonly string[],
  query: string,
  characters: number,
  pinned: number[] = [],
): string[] {
  if (passages.join("").length <= characters) return [...passages];
  let room = characters;
  const chosen = [...new Set([...pinned, ...rank(passages, query, LEAST_SHARE)])].filter((place) => {
    const { length } = passages[place] as string;
    if (length > room) return false;
    room -= length;
    return true;
  });
  return chosen.sort((a, b) => a - b).map((place) => passages[place] as string);
}

/** Sections under their headings; and where one is long, its paragraphs, lines or sentences. */
export function passagesOf(text: string): string[] {
  const divisions = [/\n(?=#{1,6} )/, /\n\s*\n/, /\n/, /(?<=[.!?])\s+/];
  const divide = (passages: string[], at: RegExp): string[] =>
    passages.flatMap((passage) => (passage.length > 1_500 ? passage.split(at) : [passage]));
  return divisions.reduce(divide, [text]).filter((passage) => passage.trim());
}

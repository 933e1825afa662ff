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

/** The places in `texts` of those that bear on `query`, the closest first, down to a share of the best score. */
export function rank(texts: readonly string[], query: string, leastShare = 0): number[] {
  if (texts.length === 0) return [];
  const index = new MiniSearch({ fields: ["text"], tokenize: terms, processTerm: stem });
  index.addAll(texts.map((text, id) => ({ id, text })));
  const found = index.search([...new Set(terms(query))].slice(0, 400).join(" "));
  return found.filter(({ score }) => score >= leastShare * (found[0]?.score ?? 0)).map(({ id }) => id as number);
}

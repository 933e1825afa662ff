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

/** The places in `texts` of those that share words with `query`, the closest first. */
export function rank(texts: readonly string[], query: string): number[] {
  const index = new MiniSearch({ fields: ["text"], tokenize: terms, processTerm: stem });
  index.addAll(texts.map((text, id) => ({ id, text })));
  return index.search([...new Set(terms(query))].slice(0, 400).join(" ")).map(({ id }) => id as number);
}

/** All the passages while they are short; otherwise those that bear most on `query`. They keep their order. */
export function bearingOn(passages: readonly string[], query: string, characters: number): string[] {
  if (passages.join("").length <= characters) return [...passages];
  let room = characters;
  const chosen = rank(passages, query).filter((place) => {
    const { length } = passages[place] as string;
    if (length > room) return false;
    room -= length;
    return true;
  });
  return chosen.sort((a, b) => a - b).map((place) => passages[place] as string);
}

/** Paragraphs; and where one is long, its lines or sentences. */
export function passagesOf(text: string): string[] {
  const divide = (passage: string, at: RegExp): string[] => (passage.length > 800 ? passage.split(at) : [passage]);
  const lines = text.split(/\n\s*\n/).flatMap((paragraph) => divide(paragraph, /\n/));
  return lines.flatMap((line) => divide(line, /(?<=[.!?])\s+/)).filter((passage) => passage.trim());
}

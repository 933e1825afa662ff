/** One piece of an installed package's documentation. */
export interface Passage {
  /** The package and its installed version, such as `semver 3.0.4`. */
  source: string;
  /** The dotted name that it declares, such as `semver.Version.parse`. A README's passage has none. */
  symbol?: string | undefined;
  /** The signature or declaration, then its description. */
  text: string;
}

const CHARACTERS_PER_TOKEN = 4;
const PASSAGE_CHARACTERS = 900;
const KEYWORD_MATCHES = 6;
const QUERY_WORDS = 200;
const COMMON_WORDS = new Set(
  `the and for with that this from not are has its was when then each one all any into none true false self def class
  return returns import export function const string number str int assert error test tests src line file`.split(/\s+/),
);

function wordsOf(text: string): string[] {
  const words = text
    .replaceAll(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z0-9]+/);
  return words
    .filter((word) => word.length > 2 && !COMMON_WORDS.has(word))
    .map((word) => word.replace(/(?<=...)(?:ing|ely|ly|es|ed|e|(?<!s)s)$/, ""));
}

/** The identifiers in a text, and those among them that are written as code: called, quoted, dotted or in mixed case. */
function identifiersOf(text: string): { all: Set<string>; asCode: Set<string> } {
  const all = new Set<string>();
  const asCode = new Set<string>();
  for (const { 0: name, index } of text.matchAll(/[A-Za-z_$][\w$]*/g)) {
    all.add(name);
    const after = text.slice(index + name.length, index + name.length + 2);
    if (/[.`'"]/.test(text[index - 1] ?? "") || /^(\(|\.\w)/.test(after) || /_|[A-Z]/.test(name)) asCode.add(name);
  }
  return { all, asCode };
}

function bySymbol(passages: readonly Passage[], about: string): Passage[] {
  const { all, asCode } = identifiersOf(about);
  // A symbol that was renamed often differs only in its case or underscores.
  const loose = (name: string): string => name.replaceAll("_", "").toLowerCase();
  const nearlyNamed = new Set([...asCode].map(loose).filter((name) => name.length > 6));
  const scored = passages.flatMap((passage) => {
    const parts = passage.symbol?.split(".") ?? [];
    const name = parts.at(-1) ?? "";
    const owner = parts.at(-2);
    const qualified = owner !== undefined && about.includes(`${owner}.${name}`);
    const isNamed = asCode.has(name) || nearlyNamed.has(loose(name));
    const isInContext = parts.length <= 2 || qualified || parts.slice(0, -1).some((part) => all.has(part));
    if (!isNamed || !isInContext) return [];
    const unnamedParts = parts.filter((part) => !all.has(part)).length;
    return [{ passage, score: (qualified ? 10 : 0) - unnamedParts - parts.length / 10 }];
  });
  return scored.sort((a, b) => b.score - a.score).map(({ passage }) => passage);
}

async function byKeyword(passages: readonly Passage[], about: string): Promise<Passage[]> {
  const { default: MiniSearch } = await import("minisearch");
  const index = new MiniSearch({ fields: ["symbol", "text"], tokenize: wordsOf });
  const depthOf = (id: number): number => passages[id]?.symbol?.split(".").length ?? 2;
  index.addAll(passages.map(({ symbol, text }, id) => ({ id, symbol: symbol?.split(".").at(-1), text })));
  return index
    .search([...new Set(wordsOf(about))].slice(0, QUERY_WORDS).join(" "), {
      boost: { symbol: 2 },
      boostDocument: (id) => 1 / depthOf(id),
    })
    .filter((match) => match.terms.length >= 2)
    .slice(0, KEYWORD_MATCHES)
    .flatMap((match) => passages[match.id] ?? []);
}

/** The passages that are relevant to `about`, those that it names first, as text for a prompt. Empty when none does. */
export async function rankPassages(passages: readonly Passage[], about: string, budgetTokens: number): Promise<string> {
  if (passages.length === 0) return "";
  let roomCharacters = budgetTokens * CHARACTERS_PER_TOKEN;
  const blocks: string[] = [];
  const seen = new Set<string>();
  for (const { source, symbol, text } of [...bySymbol(passages, about), ...(await byKeyword(passages, about))]) {
    const body = text.length > PASSAGE_CHARACTERS ? `${text.slice(0, PASSAGE_CHARACTERS)}…` : text;
    const block = `[${source}] ${symbol ?? "README"}\n${body.trim()}`;
    if (seen.has(text) || block.length + 2 > roomCharacters) continue;
    seen.add(text);
    blocks.push(block);
    roomCharacters -= block.length + 2;
  }
  return blocks.join("\n\n");
}

/** Cuts a README, in Markdown or reStructuredText, into passages of whole paragraphs. */
export function readmePassages(source: string, readme: string): Passage[] {
  const texts: string[] = [];
  for (const paragraph of readme.replaceAll("\r\n", "\n").split(/\n{2,}/)) {
    if (/^\s*(\[?!\[|<|\.\. (image|\|))/.test(paragraph)) continue;
    const last = texts.at(-1);
    const isHeading = /^#{1,6} |^.+\n[=~-]{3,}$/.test(paragraph);
    if (last === undefined || isHeading || last.length + paragraph.length > PASSAGE_CHARACTERS) texts.push(paragraph);
    else texts[texts.length - 1] = `${last}\n\n${paragraph}`;
  }
  return texts.filter((text) => text.trim().includes("\n")).map((text) => ({ source, text }));
}

/** Words that say nothing of where a change belongs: English glue, and the words of any request. */
const STOP_WORDS = new Set(
  `a about after all also an and any are as at be been before being both but by can cannot could did do does doesn don
  each even for from had has have how i if in instead into is isn it its just like may me must my no not now of on once
  one only or other our out please s same shall should so some still such t than that the their them then there these
  they this those to too up us very want was we were what when where whether which while who why will with without won
  would you your self def const var func fn pub fix fixe fixed fixes bug feat chore refactor currently
  regression crash crashes cause caused causes using incorrectly wrongly properly correctly longer due`.split(/\s+/),
);
/** How code shortens the words that people write out. */
const ABBREVIATIONS = `argument:arg attribute:attr boolean:bool character:char command:cmd configuration:config context:ctx
  database:db dictionary:dict directory:dir display:fmt environment:env error:err expression:expr folder:dir format:fmt
  integer:int length:len maximum:max message:msg minimum:min number:num object:obj parameter:param request:req
  response:res string:str temporary:temp unsigned:uint`;
const MAX_WORD = 48;
const LEVELS = 5;

/** Crude, and the same for requests and code, which is all that matching needs. */
function stem(word: string): string {
  if (word.length <= 3) return word;
  const singular = word.replace(/ie[sd]$/, "y").replace(/([^su])s$/, "$1");
  const root = singular.replace(/(?<=...)(ation|ating|ated|ate|ator|ing|ed|er|ion|ly|e)$/, "");
  return root.replace(/(?<=..)([^aeiou])\1$/, "$1").replace(/(?<=....)i[sz]$/, "");
}

/** By term. */
export const SHORT_FORMS: ReadonlyMap<string, string> = new Map(
  [...ABBREVIATIONS.matchAll(/(\w+):(\w+)/g)].map(([, long = "", short = ""]) => [stem(long), stem(short)]),
);

const partsOf = (word: string): string[] =>
  (word.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}+|\d+/gu) ?? []).map((part) => part.toLowerCase());

/** One term for a whole name, however it is cased: `read_file` and `readFile` give the same. */
export const wholeTerm = (word: string): string => stem(partsOf(word).join(""));

export const wordsOf = (text: string): string[] => text.match(/[\p{L}\d_]+/gu) ?? [];

const known = new Map<string, string[]>();

/** A word's parts, and the whole of it if it has several. */
export function termsOfWord(word: string): string[] {
  let terms = known.get(word);
  if (terms) return terms;
  const parts = word.length > MAX_WORD ? [] : partsOf(word);
  terms = parts.filter((part) => part.length > 1 && !STOP_WORDS.has(part)).map(stem);
  if (parts.length > 1) terms.push(stem(parts.join("")));
  if (known.size > 50_000) known.clear();
  known.set(word, terms);
  return terms;
}

export const termsOf = (text: string): string[] => wordsOf(text).flatMap(termsOfWord);

export function countTerms(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of wordsOf(text)) {
    for (const term of termsOfWord(word)) counts.set(term, (counts.get(term) ?? 0) + 1);
  }
  return counts;
}

/** The form of `MappedFile.terms`. */
export function packTerms(text: string): string[] {
  const levels: string[][] = Array.from({ length: LEVELS }, () => []);
  for (const [term, count] of countTerms(text)) levels[Math.min(LEVELS - 1, Math.floor(Math.log2(count)))]?.push(term);
  return levels.map((terms) => terms.join(" "));
}

/** About how often each of the wanted terms occurs. */
export function unpackTerms(packed: readonly string[], wanted: { has(term: string): boolean }): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [level, terms] of packed.entries()) {
    for (const term of terms.split(" ")) if (wanted.has(term)) counts.set(term, 2 ** level);
  }
  return counts;
}

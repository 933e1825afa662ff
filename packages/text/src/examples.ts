const MOST_EXAMPLES = 40;
const LINE_CHARACTERS = 2_000;

const QUOTED = `"[^"]*"|(?<![\\p{L}\\d])'[^']*'`;
const NUMBER = String.raw`(?<![\w.])\d[\d_]*(?:\.\d+)?(?!\w)`;
const ARROW = "->|=>|→|⇒";
const VERB = `${ARROW}|===?|(?:(?:should|must) )?(?:gives?|returns?|prints?|yields?|becomes?|equals?)`;
const RESULT = String.raw`\x60[^\x60]+\x60|${QUOTED}|-?\d+(?:\.\d+)?(?![\w%]| [a-z]+ [a-z])`;

/** Each has the input as its first group, and the result as its second. */
const IN_PROSE = new RegExp(String.raw`(\x60[^\x60]+\x60|\b[\w.]+\([^()]*\)|"[^"]*") (?:${VERB}) (${RESULT})`, "gu");
const WHOLE_LINE = new RegExp(`^(?:[-*] |\\d+\\. )?(\\S.{0,79}?) +(?:${ARROW}) +(\\S.{0,79})$`, "u");
const AT_PROMPT = /^(?:>>>|\$) (.+)\n(?!>>>|\$|\.\.\.|```)(.+)$/;

/** Its numbers, and the words of its quoted texts: what any test of it must hold, in whatever language. */
function literalsOf(text: string): string[] {
  const words = (text.match(new RegExp(QUOTED, "gu")) ?? []).flatMap(wordsOf);
  return [...words, ...numbersOf(text)];
}

const wordsOf = (text: string): string[] => text.replaceAll(/\\[nrt]/g, " ").match(/\p{L}+/gu) ?? [];

const numbersOf = (text: string): string[] =>
  (text.replaceAll(/\\[nrt]/g, " ").match(new RegExp(NUMBER, "g")) ?? []).map(
    (it) => `${Number(it.replaceAll("_", ""))}`,
  );

const isConcrete = ([, input = "", result = ""]: readonly string[]): boolean =>
  literalsOf(input).length > 0 && literalsOf(result).length > 0;

/** The examples in a request that can be told by their form: a literal input with its literal result. */
export function examplesIn(request: string): string[] {
  const lines = request.split(/\r?\n/).map((line) => line.trim().slice(0, LINE_CHARACTERS));
  const found = lines.flatMap((line, place) => {
    const inProse = [...line.matchAll(IN_PROSE)];
    const alone = AT_PROMPT.exec(`${line}\n${lines[place + 1] ?? ""}`) ?? WHOLE_LINE.exec(line);
    return (inProse.length > 0 ? inProse : alone ? [alone] : []).filter(isConcrete);
  });
  return [...new Set(found.map(([, input, result]) => `${input} → ${result}`))].slice(0, MOST_EXAMPLES);
}

/** Those of the examples whose literals are not all in one of the test files. */
export function untestedExamples(examples: readonly string[], testFiles: readonly string[]): string[] {
  if (examples.length === 0) return [];
  const held = testFiles.map((text) => new Set([...wordsOf(text), ...numbersOf(text)]));
  return examples.filter((example) => !held.some((tokens) => literalsOf(example).every((it) => tokens.has(it))));
}

/** An item of a Rust file that exists only for tests, with its attributes. */
interface TestItem {
  start: number;
  end: number;
  /** The headings of the `mod` and `impl` blocks around it. */
  scope: string;
}

const LITERAL_OR_COMMENT =
  /\/\/[^\n]*|\/\*|\b[bc]?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\(?:u\{\w+\}|x\w\w|.)|[^'\\])'/gu;
const FOR_TESTS =
  /#\s*\[\s*(cfg\s*\(\s*(all\s*\(\s*([^()]*,\s*)?)?test\s*[,)]|(\w+::)*(test|rstest|test_case)\s*[\](])/;

/** The text with its comments and literals blanked, so that brackets can be counted. */
function codeOf(text: string): string {
  const pattern = new RegExp(LITERAL_OR_COMMENT);
  let code = "";
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const delimiters = /\/\*|\*\//g;
    for (let depth = match[0] === "/*" ? 1 : 0; depth > 0; ) {
      delimiters.lastIndex = pattern.lastIndex;
      const delimiter = delimiters.exec(text);
      depth = delimiter ? depth + (delimiter[0] === "/*" ? 1 : -1) : 0;
      pattern.lastIndex = delimiter ? delimiters.lastIndex : text.length;
    }
    code += text.slice(code.length, match.index) + " ".repeat(pattern.lastIndex - match.index);
  }
  return code + text.slice(code.length);
}

/** The test items of a file, and where each scope ends. */
function outline(text: string): { items: TestItem[]; ends: Map<string, number> } {
  const code = codeOf(text);
  const items: TestItem[] = [];
  const ends = new Map<string, number>();
  function read(from: number, to: number, scope: string): void {
    ends.set(scope, to);
    let [start, body, depth] = [from, -1, 0];
    for (let index = from; index < to; index++) {
      const letter = code.charAt(index);
      if (letter === "{" && depth === 0 && body < 0) body = index;
      if ("{[(".includes(letter)) depth++;
      if ("}])".includes(letter)) depth--;
      if (depth > 0) continue;
      if (letter === "]" && /^\s*#!/.test(code.slice(start, index))) start = index + 1;
      if (letter !== ";" && (letter !== "}" || /^\s*;/.test(code.slice(index + 1, index + 20)))) continue;
      const head = code.slice(start, body < 0 ? index : body);
      const heading = /\b(mod\s+\w+\s*$|impl\b[\s\S]*)/.exec(/\bfn\b/.test(head) ? "" : head)?.[0];
      // Comments at the start of a file may be its own documentation, and stay.
      const first = start === from ? start + head.search(/\S/) : start;
      if (FOR_TESTS.test(head)) items.push({ start: first, end: index + 1, scope });
      else if (heading && body >= 0) read(body + 1, index, `${scope}/${heading.replace(/\s+/g, "")}`);
      [start, body] = [index + 1, -1];
    }
  }
  read(0, code.length, "");
  return { items, ends };
}

/** The file's code, with the test modules and functions of `old` in place of its own. */
export function withOldInlineTests(text: string, old: string): string {
  const [now, before] = [outline(text), outline(old)];
  const written = (source: string, items: TestItem[]): string =>
    items.map(({ start, end }) => source.slice(start, end).trim()).join();
  if (written(text, now.items) === written(old, before.items)) return text;
  const edits = [
    ...now.items.map(({ start, end }) => ({ start, end, text: "" })),
    ...before.items.flatMap((item) => {
      // Each stands where one of its own stood, since a macro or an import may have to come before its uses.
      const inScope = (items: TestItem[]): TestItem[] => items.filter(({ scope }) => scope === item.scope);
      const own = inScope(now.items);
      const replaced = own[Math.min(inScope(before.items).indexOf(item), own.length - 1)];
      const place = replaced?.start ?? now.ends.get(item.scope);
      const kept = old.slice(item.start, item.end);
      return place === undefined
        ? []
        : { start: place, end: place, text: replaced ? kept : `${kept.replace(/^\r?\n/, "")}\n` };
    }),
  ].sort((a, b) => a.start - b.start || a.end - b.end);
  let [result, position] = ["", 0];
  for (const edit of edits) {
    result += text.slice(position, edit.start) + edit.text;
    position = edit.end;
  }
  return result + text.slice(position);
}

/** The names of the file's test modules that are files of their own. */
export function testModulesOf(text: string): string[] {
  if (!/cfg\s*\(.*test/.test(text)) return [];
  return outline(text).items.flatMap(
    ({ start, end, scope }) => (!scope && /\bmod\s+(\w+)\s*;$/.exec(text.slice(start, end))?.[1]) || [],
  );
}

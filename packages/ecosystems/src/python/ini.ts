/** An INI file's sections, each with its heading. What comes before the first has an empty name. */
export function sectionsOf(text: string): { name: string; text: string }[] {
  return text.split(/^(?=\[)/m).map((part) => ({ name: /^\[([^\]]*)\]/.exec(part)?.[1] ?? "", text: part }));
}

/** The lines of a key's value. */
export function valueIn(text: string, section: string, key: string): string[] {
  const body = sectionsOf(text).find(({ name }) => name === section)?.text ?? "";
  const value = new RegExp(`^${key}[ \\t]*=(.*(?:\\r?\\n[ \\t].*)*)`, "m").exec(body)?.[1] ?? "";
  return value
    .split("\n")
    .map((line) => line.replace(/(^|\s)#.*/, "").trim())
    .filter(Boolean);
}

/** The file with the sections that `names` matches as they are in `old`. */
export function withOldSections(text: string, old: string, names: RegExp): string {
  const joined = (file: string, matching: boolean): string =>
    sectionsOf(file)
      .flatMap((section) => (names.test(section.name) === matching ? section.text : []))
      .join("");
  return joined(text, true) === joined(old, true) ? text : `${joined(text, false)}\n${joined(old, true)}`;
}

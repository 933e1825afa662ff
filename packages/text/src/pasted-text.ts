/** What pasting tends to leave in a YAML file, as a sentence to follow the parser's own message. */
export function pastingHint(text: string): string {
  if (/^```/m.test(text)) return " Take out the ``` lines around it.";
  return /[:-]\u00a0|^ *\u00a0/m.test(text) ? " It has no-break spaces; replace them with ordinary ones." : "";
}

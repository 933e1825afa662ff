const HIDDEN = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out what would be invisible or would reorder the text: a terminal's escape character becomes `\x1b`. */
export function visible(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(HIDDEN, (character) => {
    const code = character.charCodeAt(0);
    return code < 256 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16)}`;
  });
}

/** Every reply and event is read by this, so no view has to remember to make its text visible. */
export function parseVisible<Value>(json: string): Value {
  const needed = /\\[ubfr]|[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/.test(json);
  return JSON.parse(json, needed ? (_, value) => (typeof value === "string" ? visible(value) : value) : undefined);
}

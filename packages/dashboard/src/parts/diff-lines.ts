export interface DiffLine {
  kind: "file" | "hunk" | "added" | "removed" | "same";
  text: string;
}

/** Reads a unified diff. Hunks are counted out, so a changed line that looks like a header is still a change. */
export function diffLines(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let remaining = 0;
  for (const text of diff.replace(/\n$/, "").split("\n")) {
    const hunk = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(text);
    if (hunk) {
      remaining = Number(hunk[1] ?? 1) + Number(hunk[2] ?? 1);
      lines.push({ kind: "hunk", text });
    } else if (remaining > 0 && /^[-+ ]/.test(text)) {
      const kind = text.startsWith("+") ? "added" : text.startsWith("-") ? "removed" : "same";
      remaining -= kind === "same" ? 2 : 1;
      lines.push({ kind, text });
    } else if (text.startsWith("+++ ")) {
      lines.push({ kind: "file", text: text.slice(4).trim() });
    } else if (!/^(--- |Index: |diff |=+$|$)/.test(text)) {
      lines.push({ kind: "hunk", text });
    }
  }
  return lines;
}

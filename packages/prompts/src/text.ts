import type { Refusal } from "@planmesh/contracts";
import type { Section } from "@planmesh/model";

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

/** Never ends in half a character. */
export function startOf(text: string, characters: number): string {
  return text.slice(0, characters).replace(/[\ud800-\udbff]$/, "");
}

/** A line, or none where there is no text. */
export function labelled(label: string, text: string | undefined): string[] {
  return text?.trim() ? [`${label}:${text.includes("\n") || text.startsWith("- ") ? "\n" : " "}${text.trimEnd()}`] : [];
}

export function fileBlocks(files: ReadonlyMap<string, string>): string {
  return [...files]
    .map(([path, text]) => `<file path="${path}">\n${text}${text.endsWith("\n") ? "" : "\n"}</file>`)
    .join("\n");
}

/** A fence that nothing in the text can close. */
export function fenced(title: string, text: string): string {
  const fence = "`".repeat((text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `${title}\n${fence}\n${text.replace(/\n$/, "")}\n${fence}`;
}

/** Those of `items` that fit in `room`, taken in their order. */
export function fitting<Item>(items: readonly Item[], room: number, sizeOf: (item: Item) => number): Item[] {
  let left = room;
  return items.filter((item) => {
    const size = sizeOf(item);
    if (size > left) return false;
    left -= size;
    return true;
  });
}

/** An answer that the orchestrator refused. The reply's format must be given it as `earlier`. */
export function refusalSections(refusal: Refusal | undefined): Section[] {
  if (!refusal) return [];
  const how =
    'Send only the fields to correct: they are merged into it. Name an item of a list by its index, as in {"list": {"0": {…}}}.';
  return [
    { title: "Your earlier answer", text: refusal.reply, expendable: 5 },
    { title: "Why it was refused", text: `${bullets(refusal.reasons)}\n${how}` },
  ];
}

import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { describeIssues, InputError, LIMITS, RequestText } from "@planmesh/contracts";
import { decodeText } from "@planmesh/text";
import { fromMarkdown } from "mdast-util-from-markdown";

const FILE_BYTES = 4 * LIMITS.requirementCharacters;

/** The top-level items of a text's lists, each with all that is nested in it. Ticked ones are left out. */
export function listItems(markdown: string): string[] {
  const text = markdown.replaceAll(/\r\n?/g, "\n");
  const items = fromMarkdown(text).children.flatMap((node) => (node.type === "list" ? node.children : []));
  return items.flatMap(({ children, position }) => {
    const start = children[0]?.position?.start;
    if (!start) return [];
    const indent = new RegExp(`^(?: {1,${start.column - 1}}|\\t)`, "gm");
    const item = text.slice(start.offset, position?.end.offset).replaceAll(indent, "");
    return /^\[[xX]]\s/.test(item) ? [] : [item.replace(/^\[ ](\s+|$)/, "")].filter(Boolean);
  });
}

/** The requests in what a person typed: its items if it has only lists and headings, and otherwise all of it as one. */
export function requestsIn(text: string): string[] {
  const types = fromMarkdown(text).children.map(({ type }) => type);
  if (!types.includes("list") || types.some((type) => type !== "list" && type !== "heading")) return [text.trim()];
  const items = listItems(text).map((item, place) => [`Item ${place + 1}`, item] as const);
  if (items.length === 0)
    throw new InputError("Every item of the list is ticked or empty. Add one that is left to do.");
  return checkedItems(items, "The list");
}

async function readText(path: string): Promise<string> {
  if ((await stat(path)).size > FILE_BYTES)
    throw new InputError(`${path} is over the limit of ${FILE_BYTES} bytes. Divide it.`);
  return decodeText(await readFile(path), path);
}

function checkCount(count: number, source: string): void {
  if (count > LIMITS.queuedChanges)
    throw new InputError(`${source} has ${count} items, and the limit is ${LIMITS.queuedChanges}. Divide it.`);
}

/** Each item comes with what to call it in an error. Repeats count once. */
export function checkedItems(items: readonly (readonly [name: string, text: string])[], source: string): string[] {
  checkCount(items.length, source);
  const texts = items.map(([name, text]) => {
    const { data, error } = RequestText.safeParse(text.replaceAll("\r\n", "\n").trim());
    if (error) throw new InputError(`${name} can't be used: ${describeIssues(error)}.`);
    return data;
  });
  if (texts.length === 0)
    throw new InputError(
      `${source} has no items to do. Give a Markdown list, or a folder with a file for each change.`,
    );
  return [...new Set(texts)];
}

/** The requests of a Markdown list, or of a folder's files in the order of their names. */
export async function readBacklog(path: string): Promise<string[]> {
  const found = await stat(path).catch(() => undefined);
  if (!found) throw new InputError(`--each names ${path}, which is not there.`);
  if (!found.isDirectory()) {
    const items = listItems(await readText(path));
    return checkedItems(
      items.map((text, place) => [`Item ${place + 1} of ${path}`, text]),
      path,
    );
  }
  const files = (await readdir(path, { withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && !entry.name.startsWith("."))
    .map(({ name }) => join(path, name))
    .sort(new Intl.Collator("en", { numeric: true }).compare);
  checkCount(files.length, path);
  return checkedItems(await Promise.all(files.map(async (file) => [file, await readText(file)] as const)), path);
}

import { BadReply, type ReplyFormat } from "../asking.ts";
import { applyEdits } from "./edits.ts";
import { findElision } from "./elisions.ts";
import { type Block, findBlocks, loneFence, unwrap } from "./file-blocks.ts";
import { dropOpenedReasoning } from "./reasoning.ts";

export interface FilesReplyOptions {
  /** The files that may be written. */
  paths: readonly string[];
  /** Their current text, where they have one. */
  existing: ReadonlyMap<string, string>;
  /** Accept `<unchanged/>` as the whole answer. */
  allowUnchanged?: boolean | undefined;
  /** Further reasons to refuse the resulting files. */
  check?: ((files: Map<string, string>) => readonly string[]) | undefined;
}

/** Reads `<file>` and `<edit>` blocks into the final text of every path. One fault refuses the whole reply. */
export function filesReply(options: FilesReplyOptions): ReplyFormat<Map<string, string>> {
  const { paths, existing, check } = options;
  return {
    parse(text) {
      const written = new Map<string, string>();
      for (const block of blocksOf(text, options)) {
        const path = block.path.replace(/^\.\//, "");
        if (!paths.includes(path)) throw new BadReply(`You may not write "${path}". Write only ${paths.join(", ")}.`);
        written.set(path, textAfter({ ...block, path }, written.get(path), existing.get(path)));
      }
      const files = new Map<string, string>();
      for (const path of paths) {
        const final = written.get(path) ?? existing.get(path);
        if (final === undefined) throw new BadReply(`${path} is missing. ${howToWrite(path)}`);
        files.set(path, final);
      }
      const problems = check?.(files) ?? [];
      if (problems.length > 0) throw new BadReply(problems.join("\n"));
      return files;
    },
  };
}

function howToWrite(path: string | undefined): string {
  return `Send the whole file between a line <file path="${path}"> and a line </file>.`;
}

function blocksOf(text: string, { paths, allowUnchanged }: FilesReplyOptions): Block[] {
  const { blocks, outside } = findBlocks(dropOpenedReasoning(text));
  const [firstPath] = paths;
  const saysUnchanged = /^[ \t]*<unchanged ?\/>[ \t\r]*$/m.test(outside);
  // A tag that is not on a line of its own would otherwise be lost without a word.
  if (/^[ \t]*<(file|edit)\s+(path|name)\b|<(file|edit) path="[^"]*">[ \t\r]*$/m.test(outside)) {
    throw new BadReply(`Each tag must be on a line of its own, with only its path. ${howToWrite(firstPath)}`);
  }
  if (blocks.length > 0) {
    if (saysUnchanged) throw new BadReply("Send either files or <unchanged/>, and leave out a file that you keep.");
    return blocks;
  }
  if (saysUnchanged) {
    if (allowUnchanged) return [];
    throw new BadReply(`<unchanged/> is no answer here. ${howToWrite(firstPath)}`);
  }
  const body = loneFence(outside);
  if (body !== undefined && firstPath !== undefined && paths.length === 1) {
    return [{ tag: /^<{7} SEARCH/m.test(body) ? "edit" : "file", path: firstPath, body }];
  }
  throw new BadReply(`The reply holds no file. ${howToWrite(firstPath)}`);
}

function textAfter({ tag, path, body }: Block, written: string | undefined, existing: string | undefined): string {
  let text: string;
  if (tag === "edit") {
    const current = written ?? existing;
    if (current === undefined) throw new BadReply(`${path} does not exist, so it can't be edited. ${howToWrite(path)}`);
    text = applyEdits(path, current, body);
  } else {
    text = unwrap(path, body);
    if (written !== undefined && written !== text) throw new BadReply(`${path} is given twice. Send it once.`);
    if (/^\s*(<{7} SEARCH|<unchanged ?\/>\s*$|(…|\.\.\.)\s*$)/.test(text)) {
      throw new BadReply(`The <file> for ${path} does not hold its text. ${howToWrite(path)}`);
    }
  }
  const elision = findElision(text, existing);
  if (elision) throw new BadReply(`${path} has the placeholder "${elision}". Write out every line that it stands for.`);
  return text;
}

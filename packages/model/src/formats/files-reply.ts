import { BadReply, type ReplyFormat } from "../asking.ts";
import { append, applyEdit, insertBefore, parseEdits } from "./edits.ts";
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

/** A file as a reply leaves it. `origin` is the path that it had before, if it was there. */
export interface Draft {
  text: string;
  origin?: string | undefined;
}

type Drafts = Map<string, Draft>;

const CORRECTION = "Start with a line <keep/> to keep all the rest of that reply, and send only what corrects it.";

/** Reads blocks into the final text of every path, each of which must exist afterwards. */
export function filesReply(options: FilesReplyOptions): ReplyFormat<Map<string, string>> {
  const missing = (files: Map<string, string>): string[] =>
    options.paths.filter((path) => !files.has(path)).map((path) => `${path} is missing. ${howToWrite(path)}`);
  const check = (files: Map<string, string>): readonly string[] =>
    missing(files).length > 0 ? missing(files) : (options.check?.(files) ?? []);
  const format = draftsReply({ ...options, check }, { mayRemove: false });
  return { ...format, parse: (text, refused) => textsOf(format.parse(text, refused)) };
}

/** Reads blocks into those of the paths that exist afterwards. None has to be written, and any may be deleted or moved. */
export function draftsReply(options: FilesReplyOptions, { mayRemove } = { mayRemove: true }): ReplyFormat<Drafts> {
  const { paths, existing, check } = options;
  const untouched: Drafts = new Map(
    [...existing].filter(([path]) => paths.includes(path)).map(([path, text]) => [path, { text, origin: path }]),
  );

  /** Does all that can be done of a reply, so that its correction need not repeat that. */
  function apply(kept: Drafts, text: string): { drafts: Drafts; faults: string[]; usable: boolean } {
    const faults: string[] = [];
    const attempt = (action: () => void): void => {
      try {
        action();
      } catch (error) {
        if (!(error instanceof BadReply)) throw error;
        faults.push(error.message);
      }
    };
    let [blocks, keeps]: [Block[], boolean] = [[], false];
    attempt(() => ({ blocks, keeps } = blocksOf(text, options, mayRemove)));
    const drafts = new Map(keeps ? kept : untouched);
    const start = new Map(drafts);
    for (const block of blocks) {
      const [path = "", place] = [block.path, block.place].map((name) => name?.replace(/^\.\//, ""));
      const put = (change: (draft: Draft | undefined) => string): void =>
        attempt(() => {
          const draft = drafts.get(path);
          const after = change(draft);
          refuseElision(path, after, existing.get(draft?.origin ?? path));
          drafts.set(path, { text: after, origin: draft?.origin });
        });
      attempt(() => {
        const outside = [path, ...(block.tag === "move" ? [place ?? ""] : [])].find((name) => !paths.includes(name));
        if (outside !== undefined)
          throw new BadReply(`You may not write "${outside}". Write only ${paths.join(", ")}.`);
        if (block.tag === "delete" || block.tag === "move") remove(drafts, path, place);
        else if (block.tag === "file") put((draft) => wholeText(path, block.body, draft === start.get(path), draft));
        else if (block.tag === "append") put((draft) => append(draft?.text ?? "", block.body));
        else if (block.tag === "insert")
          put((draft) => insertBefore(path, present(path, draft).text, block.place ?? "", block.body));
        else
          for (const edit of parseEdits(path, block.body)) put((it) => applyEdit(path, present(path, it).text, edit));
        if (block.tag === "move" && place) start.set(place, drafts.get(place) as Draft);
      });
    }
    return { drafts, faults: [...new Set(faults)], usable: [...drafts].some(([at, it]) => it !== untouched.get(at)) };
  }

  return {
    correction: CORRECTION,
    parse(text, refused = []) {
      const kept = refused.reduce((drafts, earlier) => apply(drafts, earlier).drafts, untouched);
      const { drafts, faults, usable } = apply(kept, text);
      const problems = faults.length > 0 ? faults : (check?.(textsOf(drafts)) ?? []);
      if (problems.length > 0) throw new BadReply(problems.join("\n"), usable);
      return drafts;
    },
  };
}

function textsOf(drafts: Drafts): Map<string, string> {
  return new Map([...drafts].map(([path, { text }]) => [path, text]));
}

function howToWrite(path: string | undefined): string {
  return `Send the whole file between a line <file path="${path}"> and a line </file>.`;
}

function blocksOf(text: string, options: FilesReplyOptions, mayRemove: boolean): { blocks: Block[]; keeps: boolean } {
  const { blocks: all, outside } = findBlocks(dropOpenedReasoning(text));
  const blocks = all.filter(({ tag }) => mayRemove || (tag !== "delete" && tag !== "move"));
  const [firstPath, secondPath] = options.paths;
  const saysUnchanged = /^[ \t]*<unchanged ?\/>[ \t\r]*$/m.test(outside);
  const keeps = /^[ \t]*<keep ?\/>[ \t\r]*$/m.test(outside);
  // A tag that is not on a line of its own would otherwise be lost without a word.
  const stray =
    /^[ \t]*<(file|edit|append|insert|delete|move)\s+(path|name|from)\b|<(file|edit) path="[^"]*">[ \t\r]*$/m;
  if (stray.test(outside)) {
    throw new BadReply(`Each tag must be on a line of its own, with only its path. ${howToWrite(firstPath)}`);
  }
  if (blocks.length > 0 || keeps) {
    if (saysUnchanged) throw new BadReply("Send either files or <unchanged/>, and leave out a file that you keep.");
    return { blocks, keeps };
  }
  if (saysUnchanged) {
    if (options.allowUnchanged) return { blocks, keeps };
    throw new BadReply(`<unchanged/> is no answer here. ${howToWrite(firstPath)}`);
  }
  const body = loneFence(outside);
  if (body !== undefined && firstPath !== undefined && secondPath === undefined) {
    const isEdit = /^<{7} SEARCH/m.test(body);
    // In a repository, a fence beside an existing file is more likely a part of it than the whole.
    if (isEdit || !mayRemove || !options.existing.has(firstPath)) {
      return { blocks: [{ tag: isEdit ? "edit" : "file", path: firstPath, body }], keeps };
    }
  }
  throw new BadReply(`The reply holds no file. ${howToWrite(firstPath)}`);
}

function present(path: string, draft: Draft | undefined): Draft {
  if (!draft) throw new BadReply(`${path} does not exist, so it can't be changed. ${howToWrite(path)}`);
  return draft;
}

/** Deletes a file, or moves it to `destination`. */
function remove(drafts: Drafts, path: string, destination: string | undefined): void {
  const draft = drafts.get(path);
  if (!draft) throw new BadReply(`${path} does not exist, so it can't be deleted or moved.`);
  if (destination !== undefined && drafts.has(destination)) {
    throw new BadReply(`${destination} exists. Delete it before you move ${path} there.`);
  }
  drafts.delete(path);
  if (destination !== undefined) drafts.set(destination, draft);
}

function wholeText(path: string, body: string, isFirst: boolean, draft: Draft | undefined): string {
  const text = unwrap(path, body);
  if (!isFirst && draft && draft.text !== text) throw new BadReply(`${path} is given twice. Send it once.`);
  if (/^\s*(<{7} SEARCH|<unchanged ?\/>\s*$|(…|\.\.\.)\s*$)/.test(text) && text !== draft?.text) {
    throw new BadReply(`The <file> for ${path} does not hold its text. ${howToWrite(path)}`);
  }
  return text;
}

function refuseElision(path: string, text: string, before: string | undefined): void {
  const elision = findElision(text, before);
  if (elision) throw new BadReply(`${path} has the placeholder "${elision}". Write out every line that it stands for.`);
}

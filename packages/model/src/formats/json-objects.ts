import { BadReply } from "../asking.ts";
import { dropOpenedReasoning, REASONING_END } from "./reasoning.ts";

const DEPTH_AT_MOST = 64;

/** The text of each outermost object after the reasoning. An object that is never closed refuses the reply. */
export function findObjects(reply: string): string[] {
  const text = dropOpenedReasoning(reply);
  const marks = new RegExp(`\\{\\s*(?:["'}]|//|\\w+\\s*:)|${REASONING_END.source}`, "g");
  let objects: string[] = [];
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    if (!mark[0].startsWith("{")) {
      objects = [];
      continue;
    }
    const end = endOfObject(text, mark.index);
    if (end !== undefined) {
      objects.push(text.slice(mark.index, end));
      marks.lastIndex = end;
      continue;
    }
    // Reasoning may hold half an object. An answer may not, and the objects inside that half are no answer either.
    const reasoningEnd = text.slice(mark.index).search(REASONING_END);
    if (reasoningEnd < 0) {
      throw new BadReply(
        "The JSON object is incomplete: a bracket or a string is never closed. Send the whole object.",
      );
    }
    marks.lastIndex = mark.index + reasoningEnd;
  }
  return objects;
}

function endOfObject(text: string, start: number): number | undefined {
  const closers: string[] = [];
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (inString) {
      if (character === "\\") index++;
      else if (character === '"') inString = false;
    } else if (character === '"') inString = true;
    else if (character === "{" || character === "[") {
      closers.push(character === "{" ? "}" : "]");
      if (closers.length > DEPTH_AT_MOST) throw new BadReply(`The JSON is nested more than ${DEPTH_AT_MOST} deep.`);
    } else if (character === "}" || character === "]") {
      if (closers.pop() !== character) return undefined;
      if (closers.length === 0) return index + 1;
    }
  }
  return undefined;
}

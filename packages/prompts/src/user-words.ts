import { BYTES_PER_TOKEN, type Section } from "@planmesh/model";
import { type Passage, passagesOf } from "./passages.ts";
import { rank } from "./relevance.ts";
import { bullets, fitting } from "./text.ts";

/** The latest request is whole up to this many characters, and up to a third of the window. */
const WHOLE_CHARACTERS = 40_000;
/** For earlier requests in all; for the opening of one that is too long; and for a task that cites nothing. */
const BRIEF_CHARACTERS = 5_000;
const OUTLINED_REQUESTS = 20;
const LIST_CHARACTERS = 10_000;
/** A passage that scores below this share of the best one only has common words in common with the task. */
const LEAST_SHARE = 0.15;

/**
 * Which left-out passages a task gets besides those that it cites: none, the latest request's, or all. An omission
 * by whoever plans is an omission everywhere, so `planning` is `latest` with no bound but the window.
 */
export type Breadth = "cited" | "latest" | "all" | "planning";

interface Request {
  number: number;
  text: string;
  passages: Passage[];
  leftOut: Passage[];
}

const bytesOf = ({ text }: { text: string }): number => Buffer.byteLength(text);
const lengthOf = ({ text }: { text: string }): number => text.length;
const textOf = (passages: readonly Passage[]): string =>
  passages.map(({ id, text }) => `¶${id}:\n${text.trim()}`).join("\n\n");
const outlineOf = (passages: readonly Passage[]): string =>
  passages.map(({ id, title }) => `¶${id} ${title}`).join("\n");

/** All that the user has asked for. What a prompt leaves out, it names, and the model can read. */
export class UserWords {
  private readonly requests: Request[];
  private readonly lists = new Map<string, readonly string[]>();
  private readonly roomBytes: number;
  private recalled: Passage[] = [];

  /** `texts` are the requests, oldest first. The last is the one in hand. */
  constructor(texts: readonly string[], windowTokens: number) {
    this.roomBytes = Math.floor((windowTokens / 3) * BYTES_PER_TOKEN);
    this.requests = texts.map((text, index) => ({
      number: index + 1,
      text,
      passages: passagesOf(text, index + 1),
      leftOut: [],
    }));
    const brief = Math.min(BRIEF_CHARACTERS, this.roomBytes / 4);
    const [latest, ...earlier] = this.requests.toReversed();
    if (latest && (latest.text.length > WHOLE_CHARACTERS || bytesOf(latest) > this.roomBytes)) {
      // An opening tends to hold the rules for all the rest.
      let shown = 0;
      latest.leftOut = latest.passages.filter((passage) => {
        shown += bytesOf(passage);
        return shown > brief;
      });
    }
    const whole = new Set(fitting([...earlier.slice(-1), ...earlier.slice(0, -1)], brief, bytesOf));
    for (const request of earlier) if (!whole.has(request)) request.leftOut = request.passages;
  }

  /** The same for every task of a run. */
  sections(): Section[] {
    const [latest, earlier] = [this.requests.at(-1), this.requests.slice(0, -1).filter(({ text }) => text.trim())];
    if (!latest) return [];
    const oldest = earlier.slice(1, -OUTLINED_REQUESTS).filter(({ leftOut }) => leftOut.length > 0);
    const told = earlier.filter((it) => !oldest.includes(it)).map((it) => `### Request ${it.number}\n${show(it)}`);
    const [from, to] = [oldest[0]?.number, oldest.at(-1)?.number];
    if (from) told.push(`Others, from ${from} to ${to}, are left out. Read one with <words>${from}</words>.`);
    return [
      {
        title: "What the user asked for before (the later wins)",
        text: told.join("\n\n"),
        expendable: 2,
        ifCut: `Read a request with <words>1</words> to <words>${latest.number - 1}</words>.`,
      },
      {
        title: "What the user asks for",
        text: show(latest),
        expendable: 0,
        ifCut: `Read its parts with <words>${latest.number}.1</words> to <words>${latest.passages.at(-1)?.id}</words>.`,
      },
    ];
  }

  /** Tells a planner how to cite the latest request, where that is long enough to be left out of later prompts. */
  citing(): Section {
    const { passages = [] } = this.requests.at(-1) ?? {};
    const how =
      'After later requests, a prompt holds only those parts of this one that it cites, as in "R1: Dates follow ¶1.2".';
    return { title: "Citing", text: passages.length > 2 ? how : "" };
  }

  /** The left-out parts of earlier requests that bear most on the latest. They are the same for every task of a run. */
  recall(): Section {
    const earlier = this.requests.slice(0, -1).flatMap((request) => request.leftOut);
    const texts = earlier.map(({ text }) => text);
    const closest = rank(texts, this.requests.at(-1)?.text ?? "", LEAST_SHARE).map((at) => earlier[at] as Passage);
    const chosen = fitting(closest, Math.min(BRIEF_CHARACTERS, this.roomBytes / 4), bytesOf);
    this.recalled = earlier.filter((passage) => chosen.includes(passage));
    return {
      title: "The parts of earlier requests that bear on this one",
      text: textOf(this.recalled),
      expendable: 2,
      ifCut: "Read the rest with <words>.",
    };
  }

  /** The left-out passages that `task` cites. If it cites none and none are recalled, those that bear most on it. */
  cited(task: string, breadth: Breadth = "cited"): Section {
    const leftOut = this.requests.flatMap((request) => request.leftOut).filter((it) => !this.recalled.includes(it));
    const ids = citationsIn(task);
    const cited = leftOut.filter(({ id }) => ids.has(id) || ids.has(id.split(".")[0] as string));
    const texts = ids.size + this.recalled.length === 0 ? leftOut.map(({ text }) => text) : [];
    const closest = rank(texts, task, LEAST_SHARE).map((place) => leftOut[place] as Passage);
    const latest = this.requests.at(-1)?.leftOut ?? [];
    const broad = { cited: [], latest, planning: latest, all: [...latest, ...leftOut] }[breadth];
    const wanted = [...new Set([...cited, ...broad, ...fitting(closest, BRIEF_CHARACTERS, lengthOf)])];
    const bounded = breadth === "planning" ? wanted : fitting(wanted, WHOLE_CHARACTERS, lengthOf);
    const shownBytes = this.sections().reduce((sum, section) => sum + bytesOf(section), 0);
    const given = new Set(fitting(bounded, this.roomBytes - shownBytes, bytesOf));
    return {
      title: "The parts of the user's words that bear on this task",
      text: textOf(leftOut.filter((passage) => given.has(passage))),
      expendable: 1,
      ifCut: "Read the rest with <words>.",
    };
  }

  /** Assumptions or conventions: whole, or else the newest and how to read the others. */
  list(name: string, items: readonly string[]): string {
    this.lists.set(name, items);
    const shown = fitting(items.toReversed(), LIST_CHARACTERS, ({ length }) => length).reverse();
    const more = items.length - shown.length;
    return bullets(more > 0 ? [...shown, `${more} more are left out. Read them with <words>${name}</words>.`] : shown);
  }

  /** Serves `<words>`: a passage, a request or a list. */
  read(argument: string): string {
    const id = argument.replace(/^¶\s*/, "");
    const list = this.lists.get(id.toLowerCase());
    if (list) return bullets(list);
    const request = this.requests[Number(id.split(".")[0]) - 1];
    if (!request) return `There is no such part. The requests are numbered 1 to ${this.requests.length}.`;
    const passage = request.passages.find((it) => it.id === id);
    if (passage) return passage.text;
    const isShort = id === String(request.number) && request.text.length <= 3 * BRIEF_CHARACTERS;
    return isShort ? request.text : `Ask for its parts by their ids:\n${outlineOf(request.passages)}`;
  }
}

/** A request of several parts has each one's id on a line before it. */
function show({ passages, leftOut }: Request): string {
  const shown = passages.slice(0, passages.length - leftOut.length);
  const opening = shown.map(({ id, text }) => (passages.length > 2 ? `¶${id}:\n${text}` : text)).join("");
  if (leftOut.length === 0) return opening;
  const how = `These parts are left out, unless they follow below. Read any with <words>${leftOut[0]?.id}</words>:`;
  return `${opening.trimEnd()}\n\n${how}\n${outlineOf(leftOut)}`.trimStart();
}

/** `¶2` and `¶2.3`, and each id of a range such as `¶2.3–2.5`. */
function citationsIn(text: string): Set<string> {
  const found = [...text.matchAll(/¶ ?(\d+)(?:\.(\d+)(?: ?(?:[-–]|to) ?¶?(?:\1\.)?(\d{1,3})(?![.\d]\d))?)?/g)];
  return new Set(
    found.flatMap(([, request = "", first, last = first]) => {
      if (!first) return [request];
      const length = Math.max(1, Number(last) - Number(first) + 1);
      return Array.from({ length }, (_, offset) => `${request}.${Number(first) + offset}`);
    }),
  );
}

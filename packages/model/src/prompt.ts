import type { Section } from "./asking.ts";
import { BYTES_PER_TOKEN, estimateTokens } from "./tokens.ts";

/** Allowed for the chat template that an endpoint puts around the first two messages, and around each later one. */
const TEMPLATE_TOKENS = 32;
export const MESSAGE_TOKENS = 16;
const CUT_MARK = "\n[… cut here to fit the context window …]\n";
const LEFT_OUT = "[left out to fit the context window]";
/** A section that would be shorter than this is left out. */
const USEFUL_BYTES = 300;

/** A message after the opening one. */
export interface Turn extends Omit<Section, "title"> {
  role: "assistant" | "user";
}

export interface Prompt {
  system: string;
  user: string;
  later: { role: Turn["role"]; content: string }[];
  /** The places in `user` up to which other calls' prompts may be the same. */
  cachePoints: number[];
  /** Estimated. */
  tokens: number;
}

/** Renders a prompt, cutting what is expendable to reach `tokensAtMost`. It is longer where the rest alone is. */
export function fitPrompt(
  system: string,
  sections: readonly Section[],
  tokensAtMost: number,
  turns: readonly Turn[] = [],
): Prompt {
  const kept = sections
    .filter((section) => section.cachePoint || section.text.trim())
    .map((section) => ({ ...section }));
  const later = turns.map((turn) => ({ ...turn }));
  // Of equals, the last section goes first, and then the oldest turn.
  const expendable = [...kept.toReversed(), ...later]
    .filter((part) => part.expendable !== undefined)
    .sort((a, b) => (b.expendable ?? 0) - (a.expendable ?? 0));
  let prompt = render(system, kept, later);
  for (const part of expendable) {
    if (prompt.tokens <= tokensAtMost) break;
    const note = part.ifCut ? `\n${part.ifCut}` : "";
    const excessBytes = Math.ceil((prompt.tokens - tokensAtMost) * BYTES_PER_TOKEN) + Buffer.byteLength(note);
    const rest = shorten(part.text, Buffer.byteLength(part.text) - excessBytes);
    part.text = (rest || (note && LEFT_OUT)) + note;
    prompt = render(system, kept, later);
  }
  return prompt;
}

export function textOf({ system, user, later }: Prompt): string {
  return [system, user, ...later.map(({ content }) => content)].join("");
}

/** Keeps the start and the end, which is where logs and files say most. */
export function shorten(text: string, bytesAtMost: number, mark = CUT_MARK): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= bytesAtMost) return text;
  if (bytesAtMost < USEFUL_BYTES) return "";
  const room = bytesAtMost - Buffer.byteLength(mark);
  const head = bytes.toString("utf8", 0, Math.floor(room * 0.7)).replace(/\uFFFD$/, "");
  const tail = bytes.toString("utf8", bytes.length - Math.floor(room * 0.3)).replace(/^\uFFFD+/, "");
  return head + mark + tail;
}

function render(system: string, sections: readonly Section[], turns: readonly Turn[]): Prompt {
  let user = "";
  const points = new Set<number>();
  for (const { title, text, cachePoint } of sections) {
    if (text) user += `${user && "\n\n"}## ${title}\n\n${text}`;
    if (cachePoint && user) points.add(user.length);
  }
  // Endpoints refuse an empty message.
  const later = turns.map(({ role, text }) => ({ role, content: text.trim() ? text : LEFT_OUT }));
  const laterTokens = later.reduce((sum, { content }) => sum + estimateTokens(content) + MESSAGE_TOKENS, 0);
  const tokens = estimateTokens(system) + estimateTokens(user) + TEMPLATE_TOKENS + laterTokens;
  return { system, user, later, cachePoints: [...points], tokens };
}

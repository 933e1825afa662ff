import type { Section } from "./asking.ts";
import { BYTES_PER_TOKEN, estimateTokens } from "./tokens.ts";

/** Allowed for the chat template that an endpoint puts around the messages. */
const TEMPLATE_TOKENS = 32;
const CUT_MARK = "\n[… cut here to fit the context window …]\n";
/** A section that would be shorter than this is left out. */
const USEFUL_BYTES = 300;

export interface Prompt {
  system: string;
  user: string;
  /** Estimated. */
  tokens: number;
}

/** Renders a prompt, cutting expendable sections to reach `tokensAtMost`. It is longer where the rest alone is. */
export function fitPrompt(system: string, sections: readonly Section[], tokensAtMost: number): Prompt {
  const kept = sections.filter((section) => section.text.trim()).map((section) => ({ ...section }));
  const expendable = kept
    .filter((section) => section.expendable !== undefined)
    .reverse()
    .sort((a, b) => (b.expendable ?? 0) - (a.expendable ?? 0));
  let prompt = render(system, kept);
  for (const section of expendable) {
    if (prompt.tokens <= tokensAtMost) break;
    const excessBytes = Math.ceil((prompt.tokens - tokensAtMost) * BYTES_PER_TOKEN);
    section.text = shorten(section.text, Buffer.byteLength(section.text) - excessBytes);
    prompt = render(system, kept);
  }
  return prompt;
}

/** Keeps the start and the end, which is where logs and files say most. */
export function shorten(text: string, bytesAtMost: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= bytesAtMost) return text;
  if (bytesAtMost < USEFUL_BYTES) return "";
  const room = bytesAtMost - Buffer.byteLength(CUT_MARK);
  const head = bytes.toString("utf8", 0, Math.floor(room * 0.7)).replace(/\uFFFD$/, "");
  const tail = bytes.toString("utf8", bytes.length - Math.floor(room * 0.3)).replace(/^\uFFFD+/, "");
  return head + CUT_MARK + tail;
}

function render(system: string, sections: readonly Section[]): Prompt {
  const user = sections
    .filter((section) => section.text)
    .map((section) => `## ${section.title}\n\n${section.text}`)
    .join("\n\n");
  return { system, user, tokens: estimateTokens(system) + estimateTokens(user) + TEMPLATE_TOKENS };
}

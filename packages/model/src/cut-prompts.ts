import { HaltError, type Lesson, type Usage } from "@planmesh/contracts";
import { least } from "./lessons.ts";
import type { ModelSettings } from "./model-settings.ts";
import { type Prompt, textOf } from "./prompt.ts";
import { BYTES_PER_TOKEN, estimateTokens } from "./tokens.ts";

/** No server's window is smaller. */
const SMALLEST_WINDOW_TOKENS = 2_048;
const PADDING_TOKENS = 256;
export const PROBE_OUTPUT_TOKENS = 16;

/** By characters, so that no script seems longer than it is. */
function countedShare(prompt: Prompt, { inputTokens }: Usage): number {
  return inputTokens / (textOf(prompt).length / BYTES_PER_TOKEN);
}

/**
 * Some servers cut a long prompt in silence, to their window or to half of it. A count far below the estimate suggests
 * that, unless this model's counts are known to be low; and so does a smaller gap that ends at a usual window size.
 */
export function looksCut(prompt: Prompt, usage: Usage, lessons: readonly Lesson[]): boolean {
  const { inputTokens, estimated } = usage;
  if (estimated || prompt.tokens < SMALLEST_WINDOW_TOKENS) return false;
  const atWindowSize = Math.abs(2 ** Math.round(Math.log2(inputTokens)) - inputTokens) <= 2;
  if (atWindowSize && inputTokens < prompt.tokens * 0.85) return true;
  return countedShare(prompt, usage) < Math.min(0.65, least(lessons, "countedShare") * 0.8);
}

/** With words of a token each. They go first, since some servers count only what their cache did not hold. */
export function padded(prompt: Prompt, tokens = PADDING_TOKENS): Prompt {
  const padding = `${" the".repeat(tokens)}\n\n`;
  return { ...prompt, user: padding + prompt.user, cachePoints: [], tokens: prompt.tokens + estimateTokens(padding) };
}

/** Whether the count rose with the padding. At the end of a window it can't. */
export function wasReadWhole(plain: Usage, withPadding: Usage, tokens = PADDING_TOKENS): boolean {
  return !withPadding.estimated && withPadding.inputTokens - plain.inputTokens >= tokens * 0.85;
}

export function wholeLesson(prompt: Prompt, usage: Usage): Lesson {
  return { measure: "countedShare", value: countedShare(prompt, usage) };
}

export function cutPromptError({ baseUrl }: ModelSettings, model: string, read: number, sent: number): HaltError {
  return new HaltError(
    `${baseUrl} cuts long prompts: ${model} read ${read} tokens of about ${sent}, so its reply was not used. ` +
      "Raise the server's context window (for Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768), " +
      "and set PLANMESH_CONTEXT_TOKENS to match.",
  );
}

import { z } from "zod";
import { Rejection } from "../faults.ts";
import { type Api, Count, messagesOf, type Piece, Text } from "./api.ts";

const Counts = z
  .object({
    input_tokens: Count,
    output_tokens: Count,
    cache_read_input_tokens: Count,
    cache_creation_input_tokens: Count,
  })
  .nullish();
const Block = z.object({ text: Text, thinking: Text, stop_reason: Text });

/** An event of a stream, or a whole message. */
const Event = z.object({
  type: Text,
  error: z.unknown().optional(),
  message: z.object({ usage: Counts }).nullish(),
  delta: Block.nullish(),
  content: z.array(Block).nullish(),
  stop_reason: Text,
  usage: Counts,
});

/** Here `input_tokens` leaves out what the cache read and wrote. */
function usageOf(counts: z.infer<typeof Counts>): Piece["usage"] {
  if (!counts) return undefined;
  const { input_tokens: fresh, cache_read_input_tokens: read = 0, cache_creation_input_tokens: written = 0 } = counts;
  const input = { inputTokens: (fresh ?? 0) + read + written, cachedTokens: read, cacheWriteTokens: written };
  return { ...(fresh !== undefined && input.inputTokens > 0 && input), outputTokens: counts.output_tokens };
}

/** Anthropic's Messages API, since its imitation of Chat Completions has no cache. No schema is enforced. */
export const messages: Api = {
  path: "/messages",

  headers: (apiKey) => ({ "anthropic-version": "2023-06-01", "x-api-key": apiKey ?? null, Authorization: null }),

  body(prompt, choices) {
    const { systemRole, outputTokens, reasoningEffort } = choices;
    return {
      ...(systemRole && { system: prompt.system }),
      messages: messagesOf(prompt, choices, "text"),
      max_tokens: outputTokens,
      ...(reasoningEffort && { output_config: { effort: reasoningEffort } }),
    };
  },

  read(data) {
    const event = Event.safeParse(data).data;
    if (!event || event.error) throw new Rejection(200, data);
    if (!event.type) return undefined;
    const blocks = event.content ?? (event.delta ? [event.delta] : []);
    return {
      text: blocks.map(({ text }) => text ?? "").join(""),
      reasoning: blocks.map(({ thinking }) => thinking ?? "").join(""),
      finish: event.stop_reason ?? event.delta?.stop_reason,
      // The first event's count of the output is a placeholder.
      usage: event.message ? { ...usageOf(event.message.usage), outputTokens: undefined } : usageOf(event.usage),
    };
  },
};

import { z } from "zod";
import { Rejection } from "../faults.ts";
import {
  type Api,
  Bill,
  billedUsd,
  Count,
  cacheFields,
  InputDetails,
  messagesOf,
  type Piece,
  schemaFields,
  systemMessage,
  Text,
} from "./api.ts";

const Parts = z.array(z.object({ text: Text })).transform((parts) => parts.map((part) => part.text ?? "").join(""));
const Message = z
  .object({ content: z.union([Parts, Text]).optional(), refusal: Text, reasoning: Text, reasoning_content: Text })
  .nullish();

const Counts = Bill.extend({
  prompt_tokens: Count,
  completion_tokens: Count,
  total_tokens: Count,
  prompt_tokens_details: InputDetails,
  // DeepSeek's name, and the one that LiteLLM passes on from Anthropic.
  prompt_cache_hit_tokens: Count,
  cache_creation_input_tokens: Count,
});

/** A streamed chunk, or a whole completion. */
const Chunk = z.object({
  error: z.unknown().optional(),
  choices: z
    .array(z.object({ delta: Message, message: Message, finish_reason: Text, error: z.unknown().optional() }))
    .nullish(),
  usage: Counts.nullish(),
});

function usageOf(counts: z.infer<typeof Counts>): Piece["usage"] {
  const { prompt_tokens: input, completion_tokens: output = 0, total_tokens: total } = counts;
  return {
    inputTokens: input,
    // Some providers count reasoning, which they charge as output, only in the total.
    outputTokens: Math.max(output, input && total ? total - input : 0),
    cachedTokens: counts.prompt_tokens_details?.cached_tokens ?? counts.prompt_cache_hit_tokens,
    cacheWriteTokens: counts.prompt_tokens_details?.cache_write_tokens ?? counts.cache_creation_input_tokens,
    billedUsd: billedUsd(counts),
  };
}

/** OpenAI's Chat Completions. */
export const chat: Api = {
  path: "/chat/completions",

  body(prompt, choices) {
    const { capField, outputTokens, stream, asksUsage, format, reasoningEffort } = choices;
    const enforced = { type: "json_schema", json_schema: schemaFields(choices) };
    return {
      messages: [...systemMessage(prompt, choices), ...messagesOf(prompt, choices, "text")],
      [capField]: outputTokens,
      ...(stream && asksUsage && { stream_options: { include_usage: true } }),
      ...(format !== "none" && { response_format: format === "json_object" ? { type: format } : enforced }),
      ...(reasoningEffort && { reasoning_effort: reasoningEffort }),
      ...cacheFields(choices),
    };
  },

  read(data) {
    const chunk = Chunk.safeParse(data).data;
    if (!chunk || chunk.error) throw new Rejection(200, data);
    const usage = chunk.usage ? usageOf(chunk.usage) : undefined;
    const choice = chunk.choices?.[0];
    if (!choice) return usage && { usage };
    if (choice.error || choice.finish_reason === "error") throw new Rejection(200, choice.error ?? data);
    const message = choice.delta ?? choice.message;
    return {
      text: message?.content,
      reasoning: message?.reasoning_content ?? message?.reasoning,
      refusal: message?.refusal,
      finish: choice.finish_reason,
      usage,
      isLast: !choice.delta && Boolean(choice.message),
    };
  },
};

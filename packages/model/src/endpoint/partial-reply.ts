import { LIMITS, type ModelReply, type Usage } from "@planmesh/contracts";
import { z } from "zod";
import { BYTES_PER_TOKEN } from "../tokens.ts";
import { Rejection } from "./faults.ts";

const Text = z.string().nullish().catch(undefined);
const Count = z.int().nonnegative().nullish().catch(undefined);
const Parts = z.array(z.object({ text: Text })).transform((parts) => parts.map((part) => part.text ?? "").join(""));
const Message = z
  .object({ content: z.union([Parts, Text]).optional(), refusal: Text, reasoning: Text, reasoning_content: Text })
  .nullish();

/** A streamed chunk, or the whole completion of an endpoint that does not stream. */
const Chunk = z.object({
  error: z.unknown().optional(),
  choices: z
    .array(z.object({ delta: Message, message: Message, finish_reason: Text, error: z.unknown().optional() }))
    .nullish(),
  usage: z
    .object({
      prompt_tokens: Count,
      completion_tokens: Count,
      total_tokens: Count,
      prompt_tokens_details: z.object({ cached_tokens: Count }).nullish(),
    })
    .nullish(),
});

const CUT = /length|max_tokens/i;
const FILTERED = /content_filter|refusal|safety|recitation/i;

/** A reply as it arrives. */
export class PartialReply {
  hasChoices = false;
  /** It passed `LIMITS.replyBytes`, and nothing more should be read. */
  oversized = false;
  finishReason: string | undefined;
  private text = "";
  private refusal = "";
  private keptBytes = 0;
  private generatedBytes = 0;
  private reported: z.infer<typeof Chunk>["usage"];

  constructor(private readonly expected: { inputTokens: number; outputTokensAtMost: number }) {}

  get began(): boolean {
    return this.generatedBytes > 0;
  }

  /** Throws a `Rejection` for an error in place of a chunk. */
  add(data: unknown): void {
    const chunk = Chunk.safeParse(data).data;
    if (!chunk || chunk.error) throw new Rejection(200, data);
    this.reported = chunk.usage ?? this.reported;
    const choice = chunk.choices?.[0];
    if (!choice) return;
    if (choice.error || choice.finish_reason === "error") throw new Rejection(200, choice.error ?? data);
    this.hasChoices = true;
    this.finishReason = choice.finish_reason || this.finishReason;
    const message = choice.delta ?? choice.message;
    this.generatedBytes += Buffer.byteLength(message?.reasoning_content ?? message?.reasoning ?? "");
    this.text += this.keep(message?.content ?? "");
    this.refusal += this.keep(message?.refusal ?? "");
  }

  usage(): Usage {
    const { prompt_tokens, completion_tokens, total_tokens, prompt_tokens_details } = this.reported ?? {};
    const inputTokens = prompt_tokens || this.expected.inputTokens;
    const guess = Math.min(Math.ceil(this.generatedBytes / BYTES_PER_TOKEN), this.expected.outputTokensAtMost);
    // Some providers count reasoning, which they charge as output, only in the total.
    const counted = Math.max(completion_tokens ?? 0, prompt_tokens && total_tokens ? total_tokens - prompt_tokens : 0);
    return {
      inputTokens,
      outputTokens: counted || guess,
      cachedTokens: Math.min(prompt_tokens_details?.cached_tokens ?? 0, inputTokens),
      estimated: !prompt_tokens || (!counted && guess > 0),
    };
  }

  /** A reply with no finish reason may be half of one, so it counts as cut. */
  finished(model: string): ModelReply {
    const usage = this.usage();
    const reason = this.oversized ? "length" : (this.finishReason ?? "length");
    if (this.refusal) return { text: this.refusal, finish: "refusal", model, usage };
    if (FILTERED.test(reason)) return { text: `the provider stopped it (${reason})`, finish: "refusal", model, usage };
    return { text: this.text, finish: CUT.test(reason) ? "length" : "stop", model, usage };
  }

  private keep(piece: string): string {
    if (!piece) return "";
    const bytes = Buffer.byteLength(piece);
    this.generatedBytes += bytes;
    // The reply travels on as JSON, where a control character takes six bytes.
    this.keptBytes += Math.max(bytes, (Buffer.byteLength(JSON.stringify(piece)) - 2) / 2);
    this.oversized ||= this.keptBytes > LIMITS.replyBytes;
    return this.oversized ? "" : piece;
  }
}

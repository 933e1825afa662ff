import { LIMITS, type ModelReply, type Usage } from "@planmesh/contracts";
import { BYTES_PER_TOKEN } from "../tokens.ts";
import type { Piece } from "./apis/api.ts";

const CUT = /length|max_(output_)?tokens|context_window/i;
const FILTERED = /content_filter|refusal|safety|recitation|prohibited|blocklist|guardrail/i;
const INTERRUPTED = /resource|abort|error|cancel|time_?out|overload|interrupt|fail|unavailable/i;
/** The model chose to end, whether or not it had said anything. */
const ENDED = /stop|end|eos|complete|tool|function/i;

/** A reply as it arrives. */
export class PartialReply {
  /** The endpoint has sent something in the form of its API. */
  isRecognised = false;
  /** It passed `LIMITS.replyBytes`, and nothing more should be read. */
  oversized = false;
  finishReason: string | undefined;
  private isClosed = false;
  private text = "";
  private refusal = "";
  private keptBytes = 0;
  private generatedBytes = 0;
  private reported: NonNullable<Piece["usage"]> = {};

  constructor(private readonly expected: { inputTokens: number; outputTokensAtMost: number }) {}

  get began(): boolean {
    return this.generatedBytes > 0;
  }

  get hasText(): boolean {
    return this.keptBytes > 0;
  }

  add({ text, reasoning, refusal, finish, usage, isLast }: Piece): void {
    this.isRecognised = true;
    this.isClosed ||= isLast === true;
    this.finishReason = finish || this.finishReason;
    const given = Object.entries(usage ?? {}).filter(([, value]) => value !== undefined);
    Object.assign(this.reported, Object.fromEntries(given));
    this.generatedBytes += Buffer.byteLength(reasoning ?? "");
    this.text += this.keep(text ?? "");
    this.refusal += this.keep(refusal ?? "");
  }

  /** The stream has ended as a whole one does. */
  close(): void {
    this.isClosed = true;
  }

  usage(): Usage {
    const { inputTokens: input, outputTokens: output, cachedTokens: read = 0, billedUsd } = this.reported;
    const inputTokens = input || this.expected.inputTokens;
    const guess = Math.min(Math.ceil(this.generatedBytes / BYTES_PER_TOKEN), this.expected.outputTokensAtMost);
    const cachedTokens = Math.min(read, inputTokens);
    const cacheWriteTokens = Math.min(this.reported.cacheWriteTokens ?? 0, inputTokens - cachedTokens);
    return {
      inputTokens,
      outputTokens: output || guess,
      cachedTokens,
      estimated: !input || (!output && guess > 0),
      ...(cacheWriteTokens > 0 && { cacheWriteTokens }),
      ...(billedUsd !== undefined && { billedUsd }),
    };
  }

  /** How the endpoint, and not the model, ended the reply, if it did. */
  get interruption(): string | undefined {
    const reason = this.finishReason;
    if (this.oversized || this.refusal) return undefined;
    if (!reason) {
      if (!this.began) return "the stream ended before any text";
      return this.isClosed ? undefined : "the stream ended with no finish reason";
    }
    if (CUT.test(reason) || FILTERED.test(reason)) return undefined;
    const isFault = INTERRUPTED.test(reason) || (!this.hasText && !ENDED.test(reason));
    return isFault ? `the endpoint stopped it with the finish reason "${reason}"` : undefined;
  }

  finished(model: string): ModelReply {
    const usage = this.usage();
    // Where an endpoint never gives a reason, only the count shows a cut.
    const implied = usage.outputTokens >= this.expected.outputTokensAtMost ? "length" : "stop";
    const reason = this.oversized ? "length" : (this.finishReason ?? implied);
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

import type { ModelReply } from "@planmesh/contracts";
import type { ModelQuery } from "./asking.ts";
import { shapeOf } from "./formats/shape.ts";
import type { ModelSettings } from "./model-settings.ts";
import { fitPrompt, type Turn } from "./prompt.ts";
import type { ReplySource } from "./reply-sources.ts";
import { BYTES_PER_TOKEN } from "./tokens.ts";

const USUAL_OUTPUT_TOKENS = 16_384;
const OVERFLOWS_PER_REQUEST = 12;

/** Makes the requests of one query, each fitted to the model's window as far as that is known. */
export class Requests {
  private windowTokens: number;
  private outputTokens: number;

  constructor(
    private readonly settings: ModelSettings,
    private readonly source: ReplySource,
    private readonly query: Omit<ModelQuery<unknown>, "refine">,
  ) {
    this.windowTokens = settings.contextTokens;
    const expected = Math.ceil((query.replyBytes ?? 0) / BYTES_PER_TOKEN);
    this.outputTokens = settings.outputTokens ?? Math.max(USUAL_OUTPUT_TOKENS, expected);
  }

  /** One reply, or why the window has no room for it. Each request after an overflow is smaller than the one before. */
  async send(call: number, turns: readonly Turn[], enforceSchema: boolean): Promise<ModelReply | string> {
    const { instructions, format } = this.query;
    const shape = format.jsonSchema ? shapeOf(format.jsonSchema) : "";
    const sections = [
      ...this.query.sections,
      { title: "Answer with one JSON object of this type", text: shape },
      ...(this.query.closing ?? []),
    ];
    const jsonSchema = enforceSchema ? format.jsonSchema : undefined;
    let endpointSaid = "";
    for (let overflows = 0; ; overflows++) {
      const { windowTokens } = this;
      const reserved = Math.min(this.outputTokens, Math.floor(windowTokens / 4));
      const prompt = fitPrompt(instructions, sections, windowTokens - reserved, turns);
      const outputTokens = Math.min(this.outputTokens, windowTokens - prompt.tokens);
      if (outputTokens < Math.min(reserved, 512) || overflows === OVERFLOWS_PER_REQUEST) {
        return (
          `The prompt can't fit the model's context window: it needs about ${prompt.tokens} tokens and room for a reply, ` +
          `and the window holds ${windowTokens}. Use a model with a larger window and set PLANMESH_CONTEXT_TOKENS, ` +
          `or split the work.${endpointSaid}`
        );
      }
      const outcome = await this.source({ call, prompt, outputTokens, jsonSchema });
      if ("reply" in outcome) {
        if (outcome.reply.finish === "length") this.outputTokens = this.settings.outputTokens ?? this.outputTokens * 2;
        return outcome.reply;
      }
      endpointSaid = ` The endpoint said: ${outcome.overflow}`;
      const sentTokens = prompt.tokens + outputTokens;
      const stated = outcome.windowTokens;
      this.windowTokens = stated && stated < sentTokens ? stated : Math.floor(sentTokens * 0.75);
    }
  }
}

import type { ModelReply } from "@planmesh/contracts";
import type { ModelQuery } from "./asking.ts";
import { shapeOf } from "./formats/shape.ts";
import { fitPrompt, type Turn } from "./prompt.ts";
import type { ReplySource } from "./reply-sources.ts";
import { BYTES_PER_TOKEN, estimateTokens } from "./tokens.ts";

const OVERFLOWS_PER_REQUEST = 12;
/** The most that every later reply is given because one needed it. */
const MOST_NEEDED_TOKENS = 131_072;

/** Makes the requests of one query, each fitted to the model's window as far as that is known. */
export class Requests {
  /** Why the last reply was cut, where its length was not the cause. */
  cutByEndpoint: string | undefined;
  /** A guess, after an overflow that stated no limit or in spite of one. */
  private windowTokens = Number.POSITIVE_INFINITY;
  private wantedTokens: number;

  constructor(
    private readonly source: ReplySource,
    private readonly query: Omit<ModelQuery<unknown>, "refine">,
  ) {
    this.wantedTokens = Math.ceil((query.replyBytes ?? 0) / BYTES_PER_TOKEN);
  }

  /** One reply, or why the window has no room for it. Each request after an overflow is smaller than the one before. */
  async send(call: number, turns: readonly Turn[], enforceSchema: boolean): Promise<ModelReply | string> {
    const { source, query } = this;
    const { instructions, format } = query;
    const shape = format.jsonSchema ? shapeOf(format.jsonSchema) : "";
    const sections = [
      ...query.sections,
      { title: "Answer with one JSON object of this type", text: shape },
      ...(query.closing ?? []),
    ];
    const jsonSchema = enforceSchema ? format.jsonSchema : undefined;
    let endpointSaid = "";
    let isGuessedLimit = false;
    for (let overflows = 0; ; overflows++) {
      const limits = await source.limits(this.wantedTokens);
      const windowTokens = Math.min(limits.windowTokens, this.windowTokens);
      const reserved = Math.min(limits.outputTokens, Math.floor(windowTokens / 4));
      const prompt = fitPrompt(instructions, sections, windowTokens - reserved, turns);
      const outputTokens = Math.min(limits.outputTokens, windowTokens - prompt.tokens);
      if (outputTokens < Math.min(reserved, 512) || overflows === OVERFLOWS_PER_REQUEST) {
        return (
          `The prompt can't fit the model's context window: it needs about ${prompt.tokens} tokens and room for a reply, ` +
          `and the window holds ${windowTokens}. Use a model with a larger window and set PLANMESH_CONTEXT_TOKENS, ` +
          `or split the work.${endpointSaid}`
        );
      }
      const outcome = await source.reply({ call, prompt, outputTokens, jsonSchema });
      if ("reply" in outcome) {
        if (isGuessedLimit) await source.learn([{ measure: "window", value: windowTokens }]);
        this.cutByEndpoint = undefined;
        if (outcome.reply.finish === "length") await this.noteCut(outcome.reply, outputTokens);
        return outcome.reply;
      }
      endpointSaid = ` The endpoint said: ${outcome.overflow}`;
      const sentTokens = prompt.tokens + outputTokens;
      const stated = outcome.windowTokens;
      isGuessedLimit = outcome.isLimit && !stated;
      if (stated && stated < limits.windowTokens) await source.learn([{ measure: "window", value: stated }]);
      this.windowTokens = stated && stated < sentTokens ? stated : Math.floor(sentTokens * 0.75);
    }
  }

  /** The next reply gets twice the room. If reasoning took most of this one, so does every later reply. */
  private async noteCut({ text, usage }: ModelReply, capTokens: number): Promise<void> {
    const { outputTokens: used, inputTokens, estimated } = usage;
    this.wantedTokens = capTokens * 2;
    if (used >= capTokens * 0.9 && estimateTokens(text) < used / 2) {
      this.cutByEndpoint = `Reasoning used up the cap of ${capTokens} tokens. Raise PLANMESH_OUTPUT_TOKENS, or lower PLANMESH_REASONING_EFFORT.`;
      await this.source.learn([{ measure: "outputNeeded", value: Math.min(this.wantedTokens, MOST_NEEDED_TOKENS) }]);
    } else if (!estimated && used < capTokens / 2) {
      this.cutByEndpoint =
        `It was cut off after ${used} tokens, though ${capTokens} were asked for, and ${inputTokens + used} with the prompt. ` +
        "Raise the server's window or its limit on output, or the run's budget.";
    }
  }
}

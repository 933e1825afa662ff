import type { ModelReply } from "@planmesh/contracts";
import { type Answer, BadReply, type Conversation, type ModelQuery, type Section } from "./asking.ts";
import { shapeOf } from "./formats/shape.ts";
import type { ModelSettings } from "./model-settings.ts";
import { fitPrompt, shorten } from "./prompt.ts";
import type { ReplySource } from "./reply-sources.ts";

const REPLIES_PER_QUERY = 3;
const USUAL_OUTPUT_TOKENS = 16_384;
const OVERFLOWS_PER_REQUEST = 12;
const REASON_BYTES = 3_000;
const QUOTED_REPLY_BYTES = 16_000;

/** What differs between the requests for one query. */
interface Attempt {
  windowTokens: number;
  outputTokens: number;
  feedback: Section[];
}

/**
 * Whether a query is asked again depends on its replies alone. So a redelivered task, given the stored replies,
 * walks the same call numbers.
 */
export function startConversation(
  settings: ModelSettings,
  source: ReplySource,
  onReply: (call: number, reply: ModelReply) => Promise<void>,
): Conversation {
  let call = 0;

  /** One reply, or why there can be none. Each request after an overflow is smaller than the one before. */
  async function obtain(query: ModelQuery<unknown>, attempt: Attempt): Promise<ModelReply | string> {
    const { jsonSchema } = query.format;
    const system = jsonSchema
      ? `${query.instructions.trimEnd()}\n\nThe JSON object has this type, where ? marks what may be left out:\n${shapeOf(jsonSchema)}`
      : query.instructions;
    let endpointSaid = "";
    for (let overflows = 0; ; overflows++) {
      const { windowTokens } = attempt;
      const reserved = Math.min(attempt.outputTokens, Math.floor(windowTokens / 4));
      const prompt = fitPrompt(system, [...query.sections, ...attempt.feedback], windowTokens - reserved);
      const outputTokens = Math.min(attempt.outputTokens, windowTokens - prompt.tokens);
      if (outputTokens < Math.min(reserved, 512) || overflows === OVERFLOWS_PER_REQUEST) {
        return (
          `The prompt can't fit the model's context window: it needs about ${prompt.tokens} tokens and room for a reply, ` +
          `and the window holds ${windowTokens}. Use a model with a larger window and set PLANMESH_CONTEXT_TOKENS, ` +
          `or split the work.${endpointSaid}`
        );
      }
      const outcome = await source({ call, prompt, outputTokens, jsonSchema });
      if ("reply" in outcome) {
        await onReply(call++, outcome.reply);
        return outcome.reply;
      }
      endpointSaid = ` The endpoint said: ${outcome.overflow}`;
      const sentTokens = prompt.tokens + outputTokens;
      const stated = outcome.windowTokens;
      attempt.windowTokens = stated && stated < sentTokens ? stated : Math.floor(sentTokens * 0.75);
    }
  }

  async function ask<Value>(query: ModelQuery<Value>): Promise<Answer<Value>> {
    const attempt: Attempt = {
      windowTokens: settings.contextTokens,
      outputTokens: settings.outputTokens ?? USUAL_OUTPUT_TOKENS,
      feedback: [],
    };
    let reason = "";
    for (let replies = 1; replies <= REPLIES_PER_QUERY; replies++) {
      const reply = await obtain(query, attempt);
      if (typeof reply === "string") return { ok: false, unusable: reply };
      if (reply.finish === "refusal") {
        return {
          ok: false,
          unusable: `The model declined: ${shorten(reply.text, REASON_BYTES) || "it gave no reason"}`,
        };
      }
      attempt.feedback = [];
      if (reply.finish === "length") {
        reason = `The reply was cut off after ${reply.usage.outputTokens} tokens. Write a shorter one: no commentary and no repetition.`;
        attempt.outputTokens = settings.outputTokens ?? attempt.outputTokens * 2;
      } else {
        try {
          return { ok: true, value: query.format.parse(reply.text) };
        } catch (error) {
          if (!(error instanceof BadReply)) throw error;
          reason = shorten(error.message, REASON_BYTES);
          const text = shorten(reply.text, QUOTED_REPLY_BYTES);
          attempt.feedback.push({ title: "Your last reply", text, expendable: Number.MAX_SAFE_INTEGER });
        }
      }
      attempt.feedback.push({
        title: "Why your last reply was refused",
        text: `${reason}\n\nNothing of it was kept. Send a complete new reply. This is try ${replies + 1} of ${REPLIES_PER_QUERY}.`,
      });
    }
    return { ok: false, unusable: `The model gave ${REPLIES_PER_QUERY} unusable replies. The last: ${reason}` };
  }

  return { ask };
}

import { HaltError, type ModelReply } from "@planmesh/contracts";
import type { ConversationOptions } from "./asking.ts";
import type { Endpoint, Overflow } from "./endpoint/endpoint.ts";
import { type ModelSettings, missingSetting } from "./model-settings.ts";
import { MESSAGE_TOKENS, type Prompt } from "./prompt.ts";
import { readRecording, recordingPath } from "./recordings.ts";

/** More than any chat template adds. */
const TEMPLATE_TOKENS_AT_MOST = 256;

export interface Wanted {
  call: number;
  prompt: Prompt;
  outputTokens: number;
  jsonSchema: Record<string, unknown> | undefined;
}

/** Gets one reply by way of the gate, and settles each permit that it takes. */
export type ReplySource = (wanted: Wanted) => Promise<{ reply: ModelReply } | Overflow>;

export function liveReplies(settings: ModelSettings, endpoint: Endpoint, options: ConversationOptions): ReplySource {
  const { key, gate, signal } = options;
  const model = (options.stronger ? settings.strongerModel : undefined) ?? options.model ?? settings.model;
  return async ({ call, prompt, outputTokens, jsonSchema }) => {
    const missing = missingSetting(settings, model);
    if (missing || model === undefined) throw new HaltError(missing);
    // A token is at least one byte. Some endpoints charge for the enforced schema as well.
    const texts = [prompt.system, prompt.user, ...prompt.later.map(({ content }) => content)];
    const sentBytes = Buffer.byteLength(texts.join("") + (jsonSchema ? JSON.stringify(jsonSchema) : ""));
    const request = {
      call,
      model,
      price: settings.prices.get(model),
      inputTokensAtMost: sentBytes + TEMPLATE_TOKENS_AT_MOST + prompt.later.length * MESSAGE_TOKENS,
      outputTokens,
    };
    for (;;) {
      signal.throwIfAborted();
      const granted = await gate(request);
      if ("stored" in granted) return { reply: granted.stored };
      const { permit } = granted;
      const outcome = await endpoint.send({
        key,
        model,
        prompt,
        jsonSchema,
        outputTokens: permit.outputTokens,
        signal,
      });
      if ("reply" in outcome) {
        await permit.settle({ reply: outcome.reply });
        warnOfCut(prompt, outcome.reply, options);
        return outcome;
      }
      await permit.settle("fault" in outcome && outcome.usage ? { usage: outcome.usage } : {});
      if ("fault" in outcome) throw outcome.fault;
      if ("overflow" in outcome) return outcome;
    }
  };
}

export function recordedReplies(settings: ModelSettings, folder: string, options: ConversationOptions): ReplySource {
  const { key, gate, signal } = options;
  return async ({ call }) => {
    signal.throwIfAborted();
    const path = recordingPath(folder, key, call);
    const { reply, isOld } = (await readRecording(path)) ?? {};
    if (isOld) options.onOldRecording?.();
    if (!reply) {
      const subject = key.component === undefined ? key.task : `${key.task} of ${key.component}`;
      throw new HaltError(
        `No reply is recorded for ${subject}, round ${key.round}: ${path} is missing. ` +
          "Check the --replay folder, record again with --record, or continue without --replay.",
      );
    }
    const granted = await gate({
      call,
      model: reply.model,
      price: settings.prices.get(reply.model),
      inputTokensAtMost: reply.usage.inputTokens,
      outputTokens: Math.max(1, reply.usage.outputTokens),
    });
    if ("stored" in granted) return { reply: granted.stored };
    await granted.permit.settle({ reply });
    return { reply };
  };
}

/** A count far below the estimate shows a cut, and so does a smaller gap that ends at a usual window size. */
function warnOfCut(prompt: Prompt, { usage, model }: ModelReply, options: ConversationOptions): void {
  if (usage.estimated || prompt.tokens < 2_048) return;
  const atWindowSize = Math.abs(2 ** Math.round(Math.log2(usage.inputTokens)) - usage.inputTokens) <= 1;
  if (usage.inputTokens >= prompt.tokens * (atWindowSize ? 0.8 : 0.5)) return;
  options.warn(
    `${model} read ${usage.inputTokens} tokens of a prompt of about ${prompt.tokens}, so the endpoint may have cut it. ` +
      "Raise the server's context window, and set PLANMESH_CONTEXT_TOKENS to match.",
  );
}

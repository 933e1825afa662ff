import { HaltError, type Lesson, type ModelReply, type Usage } from "@planmesh/contracts";
import type { ConversationOptions, GrantedPermit } from "./asking.ts";
import { cutPromptError, looksCut, PROBE_OUTPUT_TOKENS, padded, wasReadWhole, wholeLesson } from "./cut-prompts.ts";
import type { Endpoint, Overflow, SendResult } from "./endpoint/endpoint.ts";
import { KnownModel, USUAL_OUTPUT_TOKENS, USUAL_WINDOW_TOKENS } from "./known-model.ts";
import type { Memory } from "./lessons.ts";
import { type ModelSettings, missingSetting } from "./model-settings.ts";
import { MESSAGE_TOKENS, type Prompt, textOf } from "./prompt.ts";
import { readRecording, recordingPath } from "./recordings.ts";

/** More than any chat template adds. */
const TEMPLATE_TOKENS_AT_MOST = 256;

export interface Wanted {
  call: number;
  prompt: Prompt;
  outputTokens: number;
  jsonSchema: Record<string, unknown> | undefined;
}

export interface ReplySource {
  /** The window, and the cap for a reply that may need `wantedTokens`. */
  limits(wantedTokens: number): Promise<{ windowTokens: number; outputTokens: number }>;
  learn(lessons: Lesson[]): Promise<void>;
  /** Gets one reply by way of the gate, and settles each permit that it takes. */
  reply(wanted: Wanted): Promise<{ reply: ModelReply } | Overflow>;
}

export type LiveOptions = ConversationOptions & { memory: Memory };

export class LiveReplies implements ReplySource {
  private recalled: Promise<KnownModel> | undefined;

  constructor(
    private readonly settings: ModelSettings,
    private readonly endpoint: Endpoint,
    private readonly options: LiveOptions,
  ) {}

  async known(): Promise<KnownModel> {
    const { settings, options } = this;
    const model = (options.stronger ? settings.strongerModel : undefined) ?? options.model ?? settings.model;
    const missing = missingSetting(settings, model);
    if (missing || model === undefined) throw new HaltError(missing);
    this.recalled ??= KnownModel.recall(settings, model, options.memory);
    return this.recalled;
  }

  async limits(wantedTokens: number): Promise<{ windowTokens: number; outputTokens: number }> {
    const known = await this.known();
    return { windowTokens: known.windowTokens, outputTokens: known.outputTokens(wantedTokens) };
  }

  async learn(lessons: Lesson[]): Promise<void> {
    if (lessons.length > 0) await (await this.known()).learn(lessons);
  }

  async reply(wanted: Wanted): Promise<{ reply: ModelReply } | Overflow> {
    const known = await this.known();
    for (;;) {
      const sent = await this.send(known, wanted);
      if ("stored" in sent) return { reply: sent.stored };
      const { permit, result } = sent;
      if ("reply" in result) {
        const reply = { ...result.reply, usage: known.charged(result.reply.usage) };
        const isDoubtful = !known.listing.isHosted && looksCut(wanted.prompt, reply.usage, known.lessons);
        await permit.settle(isDoubtful ? { usage: reply.usage } : { reply });
        await this.learn(known.ratesShownBy(reply.usage));
        return { reply: isDoubtful ? await this.confirmed(known, wanted, reply) : reply };
      }
      await permit.settle(result.usage ? { usage: known.charged(result.usage) } : {});
      if ("fault" in result) throw result.fault;
      if ("overflow" in result) return result;
      await known.learn(result.learned);
    }
  }

  /** The reply is kept only once a longer prompt has been counted as longer. Otherwise the run halts. */
  private async confirmed(known: KnownModel, wanted: Wanted, reply: ModelReply): Promise<ModelReply> {
    const probe = { ...wanted, prompt: padded(wanted.prompt), outputTokens: PROBE_OUTPUT_TOKENS };
    const sent = await this.send(known, probe);
    if ("stored" in sent) return sent.stored;
    const { permit, result } = sent;
    const counted: Usage | undefined = "reply" in result ? result.reply.usage : result.usage;
    const paid = counted && { usage: known.charged(counted) };
    // A server that refuses a long prompt does not cut one.
    if ("overflow" in result || (counted && wasReadWhole(reply.usage, counted))) {
      const nothing = { inputTokens: 0, outputTokens: 0, cachedTokens: 0, estimated: false };
      await permit.settle({ reply, usage: nothing, ...paid });
      await known.learn([wholeLesson(wanted.prompt, reply.usage)]);
      return reply;
    }
    await permit.settle({ ...paid });
    if ("fault" in result) throw result.fault;
    throw cutPromptError(this.settings, known.name, reply.usage.inputTokens, wanted.prompt.tokens);
  }

  private async send(
    known: KnownModel,
    { call, prompt, outputTokens, jsonSchema }: Wanted,
  ): Promise<{ stored: ModelReply } | { permit: GrantedPermit; result: SendResult }> {
    const { key, gate, signal } = this.options;
    const { name: model, price, lessons } = known;
    signal.throwIfAborted();
    // A token is at least one byte. Some endpoints charge for the enforced schema as well.
    const sentBytes = Buffer.byteLength(textOf(prompt) + (jsonSchema ? JSON.stringify(jsonSchema) : ""));
    const inputTokensAtMost = sentBytes + TEMPLATE_TOKENS_AT_MOST + prompt.later.length * MESSAGE_TOKENS;
    const granted = await gate({ call, model, price, inputTokensAtMost, outputTokens });
    if ("stored" in granted) return granted;
    const { permit } = granted;
    const request = { key, model, lessons, prompt, jsonSchema, outputTokens: permit.outputTokens, signal };
    return { permit, result: await this.endpoint.send(request) };
  }
}

export function recordedReplies(settings: ModelSettings, folder: string, options: ConversationOptions): ReplySource {
  const { key, gate, signal } = options;
  async function reply({ call }: Wanted): Promise<{ reply: ModelReply }> {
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
  }
  const limits = {
    windowTokens: settings.contextTokens ?? USUAL_WINDOW_TOKENS,
    outputTokens: settings.outputTokens ?? USUAL_OUTPUT_TOKENS,
  };
  return { reply, limits: async () => limits, learn: async () => {} };
}

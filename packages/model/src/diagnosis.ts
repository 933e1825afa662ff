import {
  HaltError,
  InputError,
  type ModelReply,
  type ModelRole,
  messageOf,
  type Price,
  TransientError,
  unpriced,
} from "@planmesh/contracts";
import { type Environment, textSetting } from "@planmesh/settings";
import type { Gate } from "./asking.ts";
import { cutPromptError, padded, wasReadWhole } from "./cut-prompts.ts";
import { openEndpoint } from "./endpoint/endpoint.ts";
import type { KnownModel } from "./known-model.ts";
import { ownMemory, refuses } from "./lessons.ts";
import { type ModelSettings, missingSetting, modelSettings } from "./model-settings.ts";
import { fitPrompt } from "./prompt.ts";
import { LiveReplies } from "./reply-sources.ts";
import { Requests } from "./requests.ts";

const DIAGNOSIS_SECONDS = 90;
/** The least that holds the prompts and replies of a small build. */
const LEAST_WINDOW_TOKENS = 8_192;
/** More than a window of 4,096, and with its reply less than the least one. */
const PROBE_TOKENS = 5_000;
const BRIEF_OUTPUT_TOKENS = 256;

const QUERY = {
  instructions: "Answer in one word.",
  sections: [{ title: "Task", text: "Say OK." }],
  format: { parse: (text: string): string => text },
};
const BRIEF = {
  call: 0,
  prompt: fitPrompt(QUERY.instructions, QUERY.sections, LEAST_WINDOW_TOKENS),
  outputTokens: BRIEF_OUTPUT_TOKENS,
  jsonSchema: undefined,
};

const openGate: Gate = async ({ outputTokens }) => ({ permit: { outputTokens, settle: async () => {} } });

/** Asks outside any run, in the way that a worker does. */
async function withModel<Value>(
  given: ModelSettings,
  model: string,
  environment: Environment,
  use: (source: LiveReplies) => Promise<Value>,
): Promise<Value> {
  const settings = { ...given, totalSeconds: Math.min(given.totalSeconds, DIAGNOSIS_SECONDS) };
  const endpoint = openEndpoint(settings, environment);
  const key = { run: "doctor", task: "doctor", revision: 0, round: 1 };
  const options = { key, model, gate: openGate, memory: ownMemory(), signal: new AbortController().signal };
  return use(new LiveReplies(settings, endpoint, options)).finally(() => endpoint.close());
}

/** The most that the model can cost, if its endpoint bills a brief request. */
export function billedPrice(
  settings: ModelSettings,
  model: string,
  environment: Environment,
): Promise<Price | undefined> {
  return withModel(settings, model, environment, async (source) => {
    await source.reply(BRIEF).catch((error: unknown) => {
      if (error instanceof HaltError) throw new InputError(error.message);
    });
    return (await source.known()).price;
  });
}

function tooSmall(model: string, window: string): InputError {
  return new InputError(
    `The context window of ${model} is too small: ${window}, and a build needs at least ${LEAST_WINDOW_TOKENS} tokens. ` +
      "Raise it at the server, or the account's limit on tokens a minute, and set PLANMESH_CONTEXT_TOKENS to match.",
  );
}

/** Sends a long prompt, which the server must neither refuse nor cut. Gives a remark if that could not be told. */
async function tryWindow(settings: ModelSettings, source: LiveReplies, first: ModelReply): Promise<string[]> {
  const prompt = padded(BRIEF.prompt, PROBE_TOKENS);
  try {
    const result = await source.reply({ ...BRIEF, prompt });
    if ("overflow" in result) throw tooSmall(first.model, `it refused ${PROBE_TOKENS} tokens (${result.overflow})`);
    const { usage } = result.reply;
    if (usage.estimated) return ["It reports no usage, so a prompt that it cuts would not be noticed."];
    if (wasReadWhole(first.usage, usage, PROBE_TOKENS)) return [];
    throw cutPromptError(settings, first.model, usage.inputTokens, PROBE_TOKENS);
  } catch (error) {
    if (error instanceof TransientError) return ["A long prompt got no answer, so its window is untried."];
    throw error;
  }
}

function priceRemark({ name, statedPrice, price }: KnownModel, settings: ModelSettings): string {
  if (!statedPrice) return price ? "It bills each reply itself." : "Its price is unknown.";
  const origin = settings.prices.has(name) ? "as you set it" : "from the price list";
  return `A million tokens cost $${statedPrice.input} in and $${statedPrice.output} out, ${origin}.`;
}

function diagnose(settings: ModelSettings, model: string, environment: Environment): Promise<string> {
  return withModel(settings, model, environment, async (source) => {
    // The cap is a build's own, so that the limits that a build would meet show here.
    const reply = await new Requests(source, QUERY).send(0, [], false);
    if (typeof reply === "string") throw new InputError(reply);
    const known = await source.known();
    if (known.windowTokens < LEAST_WINDOW_TOKENS) throw tooSmall(model, `it holds ${known.windowTokens}`);
    if (!known.price && textSetting(environment, "PLANMESH_MAX_COST")) throw new InputError(unpriced(model));
    const remarks = known.listing.isHosted ? [] : await tryWindow(settings, source, reply);
    const api = settings.api ?? (refuses(known.lessons, "chat") ? "responses" : undefined);
    return [
      `${model} answers at ${settings.baseUrl}${api ? `, by the ${api} API` : ""}.`,
      `Prompts are fitted to ${known.windowTokens} tokens.`,
      priceRemark(known, settings),
      ...remarks,
    ].join(" ");
  });
}

/** Makes a few small real requests to a role's models. It never throws: `detail` names the fault and its fix. */
export async function diagnoseEndpoint(
  environment: Environment,
  role: ModelRole,
): Promise<{ ok: boolean; detail: string }> {
  try {
    const settings = modelSettings(environment, role);
    const { model, strongerModel, replay } = settings;
    if (replay) return { ok: true, detail: `Replies come from the recordings in ${replay}.` };
    const missing = missingSetting(settings, model);
    if (missing || model === undefined) throw new InputError(missing);
    const details: string[] = [];
    for (const name of new Set([model, strongerModel ?? model]))
      details.push(await diagnose(settings, name, environment));
    return { ok: true, detail: details.join("\n") };
  } catch (error) {
    return { ok: false, detail: messageOf(error) };
  }
}

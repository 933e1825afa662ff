import { InputError, type ModelRole, type Price } from "@planmesh/contracts";
import { type Environment, numberSetting, roleKey, textSetting } from "@planmesh/settings";

const OPENAI_URL = "https://api.openai.com/v1";
const DAY_SECONDS = 86_400;

export interface ModelSettings {
  role: ModelRole;
  model: string | undefined;
  strongerModel: string | undefined;
  /** Without its query, so that it is safe to show. */
  baseUrl: string;
  query: Record<string, string>;
  apiKey: string | undefined;
  /** The settings that a person changes to fix this role's endpoint or key. */
  names: { baseUrl: string; apiKey: string };
  contextTokens: number;
  /** Undefined: a usual cap, raised after a reply that was cut. */
  outputTokens: number | undefined;
  totalSeconds: number;
  idleSeconds: number;
  /** The price of `model`. */
  price: Price | undefined;
  /** Every known price, by the model's name. */
  prices: ReadonlyMap<string, Price>;
  record: string | undefined;
  replay: string | undefined;
}

/** A role's own setting wins over the one for all roles. Throws `InputError` for a value that is malformed. */
export function modelSettings(environment: Environment, role: ModelRole): ModelSettings {
  const nameOf = (setting: string, shared = roleKey(undefined, setting)): string =>
    textSetting(environment, roleKey(role, setting)) ? roleKey(role, setting) : shared;
  const tokens = (setting: string, min: number): number | undefined =>
    numberSetting(environment, nameOf(setting), { min, max: 100_000_000, integer: true });
  const seconds = (setting: string): number | undefined =>
    numberSetting(environment, nameOf(setting), { min: 0.01, max: DAY_SECONDS });

  const urlName = nameOf("BASE_URL", "OPENAI_BASE_URL");
  const url = endpointUrl(environment, urlName);
  // The shared key was issued for the shared endpoint, and goes to no other server.
  const sharesServer = url.origin === endpointUrl(environment, "OPENAI_BASE_URL").origin;
  const keyName = sharesServer ? nameOf("API_KEY", "OPENAI_API_KEY") : roleKey(role, "API_KEY");
  const apiKey = textSetting(environment, keyName);
  if (apiKey && /[^ -~]/.test(apiKey)) {
    throw new InputError(`${keyName} holds a line break or a character outside ASCII. Copy the key again.`);
  }

  const model = textSetting(environment, nameOf("MODEL"));
  const prices = new Map([
    ...priceList(environment, "PLANMESH_PRICE", textSetting(environment, "PLANMESH_MODEL")),
    ...priceList(environment, roleKey(role, "PRICE"), model),
  ]);
  return {
    role,
    model,
    strongerModel: textSetting(environment, nameOf("STRONGER_MODEL")),
    baseUrl: url.origin + url.pathname.replace(/(\/chat\/completions)?\/*$/, ""),
    query: Object.fromEntries(url.searchParams),
    apiKey,
    names: { baseUrl: urlName, apiKey: keyName },
    contextTokens: tokens("CONTEXT_TOKENS", 256) ?? 128_000,
    outputTokens: tokens("OUTPUT_TOKENS", 16),
    totalSeconds: seconds("TOTAL_SECONDS") ?? 1_200,
    idleSeconds: seconds("IDLE_SECONDS") ?? 300,
    price: model === undefined ? undefined : prices.get(model),
    prices,
    record: textSetting(environment, "PLANMESH_RECORD"),
    replay: textSetting(environment, "PLANMESH_REPLAY"),
  };
}

export function isOpenAi(settings: ModelSettings): boolean {
  return new URL(settings.baseUrl).origin === new URL(OPENAI_URL).origin;
}

/** What a person must still set before `model` can be asked. Only OpenAI's own endpoint is known to need a key. */
export function missingSetting(settings: ModelSettings, model: string | undefined): string | undefined {
  if (model === undefined) {
    return (
      `No model is set for the ${settings.role}. Pass --model NAME or set PLANMESH_MODEL. ` +
      "To run one on this machine with no key, pass --model local:NAME_OR_PATH."
    );
  }
  if (settings.apiKey || !isOpenAi(settings)) return undefined;
  return `${settings.baseUrl} needs a key. Set ${settings.names.apiKey}, or set ${settings.names.baseUrl} to another endpoint.`;
}

function endpointUrl(environment: Environment, name: string): URL {
  const text = textSetting(environment, name) ?? OPENAI_URL;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new InputError(`${name} must be a URL that starts with http:// or https://, such as ${OPENAI_URL}.`);
  }
  if (url.username || url.password) {
    throw new InputError(`${name} holds a user name or password. Take it out, and set the API key instead.`);
  }
  return url;
}

/** Reads `[MODEL=]INPUT,OUTPUT[,CACHED];…`. An entry with no name is `ownModel`'s, and the first for a model wins. */
function priceList(environment: Environment, name: string, ownModel: string | undefined): Map<string, Price> {
  const prices = new Map<string, Price>();
  for (const entry of textSetting(environment, name)?.split(";") ?? []) {
    if (!entry.trim()) continue;
    const split = entry.lastIndexOf("=");
    const model = split < 0 ? ownModel : entry.slice(0, split).trim();
    const parts = entry.slice(split + 1).split(",");
    const numbers = parts.map((part) => (part.trim() ? Number(part) : Number.NaN));
    const [input, output, cached, extra] = numbers;
    const valid = numbers.every((number) => Number.isFinite(number) && number >= 0);
    if (!valid || input === undefined || output === undefined || extra !== undefined) {
      throw new InputError(
        `${name} has the entry "${entry}". Write [MODEL=]INPUT,OUTPUT[,CACHED] in US dollars for a million tokens, such as 2.5,10.`,
      );
    }
    if (model && !prices.has(model)) prices.set(model, { input, output, ...(cached === undefined ? {} : { cached }) });
  }
  return prices;
}

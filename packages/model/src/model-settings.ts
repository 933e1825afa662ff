import { InputError, type ModelRole, type Price } from "@planmesh/contracts";
import { CACHE_MARKERS, type Environment, MODEL_APIS, numberSetting, roleKey, textSetting } from "@planmesh/settings";

const OPENAI_URL = "https://api.openai.com/v1";
const DAY_SECONDS = 86_400;
/** Planmesh reads the reply by these, and budgets rest on them. */
const OWN_FIELDS = /^(model|messages|input|system|stream|n|max_(completion_|output_)?tokens)$/;
const API_PATH = /\/(chat\/completions|responses|messages)\/*$/;

export type ApiName = (typeof MODEL_APIS)[number];
export type Markers = (typeof CACHE_MARKERS)[number];

export interface ModelSettings {
  role: ModelRole;
  model: string | undefined;
  strongerModel: string | undefined;
  /** Without its query, so that it is safe to show. */
  baseUrl: string;
  query: Record<string, string>;
  apiKey: string | undefined;
  headers: Record<string, string>;
  /** Undefined: Chat Completions, until the endpoint asks for Responses. */
  api: ApiName | undefined;
  /** Undefined: as the model and the endpoint suggest. */
  cacheMarkers: Markers | undefined;
  reasoningEffort: string | undefined;
  requestFields: Record<string, unknown>;
  /** The settings that a person changes to fix this role's requests. */
  names: { baseUrl: string; apiKey: string; reasoningEffort: string; requestFields: string };
  contextTokens: number | undefined;
  /** Undefined: a usual cap, raised after a reply that was cut. */
  outputTokens: number | undefined;
  totalSeconds: number;
  idleSeconds: number;
  /** The price of `model`. */
  price: Price | undefined;
  /** Every price that the user has set, by the model's name. */
  prices: ReadonlyMap<string, Price>;
  /** The most that an endpoint's own bill for a trial request allows. The command sets these for its workers. */
  billedPrices: ReadonlyMap<string, Price>;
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
  const word = <Word extends string>(setting: string, words: readonly Word[]): Word | undefined => {
    const text = textSetting(environment, nameOf(setting))?.toLowerCase();
    if (text === undefined || words.includes(text as Word)) return text as Word | undefined;
    throw new InputError(`${nameOf(setting)} is ${JSON.stringify(text)}. Use one of: ${words.join(", ")}.`);
  };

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
    baseUrl: url.origin + url.pathname.replace(API_PATH, "").replace(/\/+$/, ""),
    query: Object.fromEntries(url.searchParams),
    apiKey,
    headers: {
      ...(sharesServer && sharedHeaders(environment)),
      ...headersIn(environment, roleKey(role, "HEADERS")),
    },
    api: word("API", MODEL_APIS) ?? MODEL_APIS.find((api) => api === API_PATH.exec(url.pathname)?.[1]),
    cacheMarkers: word("CACHE_MARKERS", CACHE_MARKERS),
    reasoningEffort: textSetting(environment, nameOf("REASONING_EFFORT"))?.toLowerCase(),
    requestFields: fieldsIn(environment, nameOf("REQUEST_FIELDS")),
    names: {
      baseUrl: urlName,
      apiKey: keyName,
      reasoningEffort: nameOf("REASONING_EFFORT"),
      requestFields: nameOf("REQUEST_FIELDS"),
    },
    contextTokens: tokens("CONTEXT_TOKENS", 256),
    outputTokens: tokens("OUTPUT_TOKENS", 16),
    totalSeconds: seconds("TOTAL_SECONDS") ?? 1_200,
    idleSeconds: seconds("IDLE_SECONDS") ?? 300,
    price: model === undefined ? undefined : prices.get(model),
    prices,
    billedPrices: priceList(environment, roleKey(role, "BILLED_PRICE"), undefined),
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

/** `Name: value` on each line, as OpenAI's SDK reads them. */
export function headerLines(text = ""): [name: string, value: string][] {
  return text
    .split("\n")
    .filter((line) => line.includes(":"))
    .map((line) => [line.slice(0, line.indexOf(":")).trim(), line.slice(line.indexOf(":") + 1).trim()]);
}

function headersIn(environment: Environment, name: string): Record<string, string> {
  const text = textSetting(environment, name);
  const lines = headerLines(text);
  if ((text && lines.length === 0) || lines.some(([key, value]) => !/^[\w.-]+$/.test(key) || /[^ -~]/.test(value))) {
    throw new InputError(`${name} must hold one "Name: value" on each line, in ASCII.`);
  }
  return Object.fromEntries(lines.map(([key, value]) => [key.toLowerCase(), value]));
}

function sharedHeaders(environment: Environment): Record<string, string> {
  const organization = textSetting(environment, "OPENAI_ORG_ID");
  const project = textSetting(environment, "OPENAI_PROJECT_ID");
  return {
    ...(organization && { "openai-organization": organization }),
    ...(project && { "openai-project": project }),
    ...headersIn(environment, "OPENAI_CUSTOM_HEADERS"),
  };
}

function fieldsIn(environment: Environment, name: string): Record<string, unknown> {
  let fields: unknown;
  try {
    fields = JSON.parse(textSetting(environment, name) ?? "{}");
  } catch {
    fields = undefined;
  }
  if (typeof fields !== "object" || fields === null || Array.isArray(fields)) {
    throw new InputError(`${name} must be a JSON object, such as {"temperature": 0.2}.`);
  }
  const own = Object.keys(fields).find((field) => OWN_FIELDS.test(field));
  if (own) {
    const instead = own.startsWith("max") ? " For the cap, set PLANMESH_OUTPUT_TOKENS." : "";
    throw new InputError(`${name} holds "${own}", which Planmesh sets itself. Take it out.${instead}`);
  }
  return fields as Record<string, unknown>;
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

/** Reads `[MODEL=]INPUT,OUTPUT[,CACHED[,WRITE]];…`. An entry with no name is `ownModel`'s, and the first for a model wins. */
function priceList(environment: Environment, name: string, ownModel: string | undefined): Map<string, Price> {
  const prices = new Map<string, Price>();
  for (const entry of textSetting(environment, name)?.split(";") ?? []) {
    if (!entry.trim()) continue;
    const split = entry.lastIndexOf("=");
    const model = split < 0 ? ownModel : entry.slice(0, split).trim();
    const parts = entry.slice(split + 1).split(",");
    const numbers = parts.map((part) => (part.trim() ? Number(part) : Number.NaN));
    const [input, output, cached, cacheWrite, extra] = numbers;
    const valid = numbers.every((number) => Number.isFinite(number) && number >= 0);
    if (!valid || input === undefined || output === undefined || extra !== undefined) {
      throw new InputError(
        `${name} has the entry "${entry}". Write [MODEL=]INPUT,OUTPUT[,CACHED[,WRITE]] in US dollars for a million tokens, such as 2.5,10.`,
      );
    }
    const forCache = { ...(cached !== undefined && { cached }), ...(cacheWrite !== undefined && { cacheWrite }) };
    if (model && !prices.has(model)) prices.set(model, { input, output, ...forCache });
  }
  return prices;
}

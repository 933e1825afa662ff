import type { Price, Rates } from "@planmesh/contracts";
import type { ModelPrice, PriceCalculation } from "@pydantic/genai-prices";
import { LRUCache } from "lru-cache";

export interface Listing {
  price: Price | undefined;
  windowTokens: number | undefined;
  /** The endpoint is a well-known provider's, and not just serving a model of that name. */
  isHosted: boolean;
}

const RATE_KEYS = {
  input: "input_mtok",
  output: "output_mtok",
  cached: "cache_read_mtok",
  cacheWrite: "cache_write_mtok",
} as const;

/** Some prices go by the time of day. */
const listings = new LRUCache<string, Promise<Listing>, [baseUrl: string, model: string]>({
  max: 32,
  ttl: 60_000,
  memoMethod: (_key, _stale, { context }) => findListing(...context),
});

/** What the price list that ships with `@pydantic/genai-prices` has on a model, as of this minute. */
export function listingOf(baseUrl: string, model: string): Promise<Listing> {
  return listings.memo(`${baseUrl} ${model}`, { context: [baseUrl, model] });
}

async function findListing(baseUrl: string, model: string): Promise<Listing> {
  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  const provider = findProvider({ providerApiUrl: baseUrl });
  const found = calcPrice({}, model, provider && { providerId: provider.id });
  // The list matches loosely, and a local `deepseek-r1:32b` is not the hosted model.
  const listed = provider || isExactly(found, model) ? found : null;
  return {
    price: listed ? priceOf(listed.model_price) : undefined,
    windowTokens: listed?.model.context_window,
    isHosted: provider !== undefined,
  };
}

function isExactly(found: PriceCalculation | null, model: string): boolean {
  if (!found) return false;
  const aliases = JSON.stringify(found.model.match);
  return [model, model.replace(/-(\d{4}-?\d\d-?\d\d|latest)$/, "")].some(
    (name) => name === found.model.id || aliases.includes(JSON.stringify({ equals: name })),
  );
}

function priceOf(listed: ModelPrice): Price | undefined {
  const usual = ratesOf(listed, 0);
  const above = typeof listed.input_mtok === "object" ? listed.input_mtok.tiers[0]?.start : undefined;
  const long = ratesOf(listed, -1);
  return usual && { ...usual, ...(above !== undefined && long && { long: { ...long, above } }) };
}

function ratesOf(listed: ModelPrice, tier: 0 | -1): Rates | undefined {
  const entries = Object.entries(RATE_KEYS).flatMap(([name, key]) => {
    const rate = listed[key];
    if (rate === undefined) return [];
    return [[name, typeof rate === "number" ? rate : [rate.base, ...rate.tiers.map(({ price }) => price)].at(tier)]];
  });
  const rates: Partial<Rates> = Object.fromEntries(entries);
  return rates.input === undefined || rates.output === undefined ? undefined : (rates as Rates);
}

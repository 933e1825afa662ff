import type { Lesson, Price, Usage } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { type Listing, listingOf } from "./catalog.ts";
import { least, type Memory, merged, valuesOf } from "./lessons.ts";
import type { ModelSettings } from "./model-settings.ts";

export const USUAL_WINDOW_TOKENS = 128_000;
/** Reasoning counts against the cap, and often takes over 20,000 tokens. */
export const USUAL_OUTPUT_TOKENS = 32_768;
/** A rate is worth sharing once it is this much below the one that is known. */
const TIGHTER = 0.8;

/** What is known of one model: the user's settings first, then the price list, narrowed by what its endpoint has shown. */
export class KnownModel {
  lessons: readonly Lesson[] = [];

  private constructor(
    readonly name: string,
    readonly listing: Listing,
    private readonly settings: ModelSettings,
    private readonly memory: Memory,
  ) {}

  static async recall(settings: ModelSettings, name: string, memory: Memory): Promise<KnownModel> {
    const known = new KnownModel(name, await listingOf(settings.baseUrl, name), settings, memory);
    await known.learn([]);
    return known;
  }

  async learn(learned: Lesson[]): Promise<void> {
    const { baseUrl, contextTokens, api } = this.settings;
    // So a user who sets another window is believed, whatever was learned before.
    const key = fingerprint([baseUrl, this.name, contextTokens ?? 0, api ?? ""]);
    this.lessons = merged(this.lessons, learned, await this.memory(key, learned));
  }

  get windowTokens(): number {
    const believed = this.settings.contextTokens ?? this.listing.windowTokens ?? USUAL_WINDOW_TOKENS;
    return Math.min(believed, least(this.lessons, "window"));
  }

  /** The cap for a reply that may need `wanted` tokens. */
  outputTokens(wanted: number): number {
    const needed = Math.max(USUAL_OUTPUT_TOKENS, wanted, ...valuesOf(this.lessons, "outputNeeded"));
    return Math.min(this.settings.outputTokens ?? needed, least(this.lessons, "outputLimit"));
  }

  get statedPrice(): Price | undefined {
    return this.settings.prices.get(this.name) ?? this.listing.price;
  }

  /** With none stated, the most that the endpoint's own bills allow. */
  get price(): Price | undefined {
    const [input, output] = [least(this.lessons, "inputRate"), least(this.lessons, "outputRate")];
    const billed = Number.isFinite(input + output) ? { input, output } : this.settings.billedPrices.get(this.name);
    return this.statedPrice ?? billed;
  }

  /** The endpoint's bill stands unless the user has set a price. */
  charged(usage: Usage): Usage {
    const { billedUsd: _, ...counts } = usage;
    return this.settings.prices.has(this.name) ? counts : usage;
  }

  /** Neither rate can be above the whole bill over its own tokens. */
  ratesShownBy({ billedUsd, inputTokens, cachedTokens, outputTokens, estimated }: Usage): Lesson[] {
    if (billedUsd === undefined || estimated || this.statedPrice) return [];
    const bounds = [
      { measure: "inputRate", value: (billedUsd * 1e6) / (inputTokens - cachedTokens) },
      { measure: "outputRate", value: (billedUsd * 1e6) / outputTokens },
    ] as const;
    return bounds.filter(({ measure, value }) => value < least(this.lessons, measure) * TIGHTER);
  }
}

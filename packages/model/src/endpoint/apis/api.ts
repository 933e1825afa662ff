import type { Usage } from "@planmesh/contracts";
import { z } from "zod";
import type { Prompt } from "../../prompt.ts";
import type { Choices } from "../dialect.ts";

/** What one event of a stream, or a whole reply, adds. */
export interface Piece {
  text?: string | null | undefined;
  reasoning?: string | null | undefined;
  refusal?: string | null | undefined;
  finish?: string | null | undefined;
  usage?: Partial<Omit<Usage, "estimated">> | undefined;
  /** Nothing but usage can follow. */
  isLast?: boolean;
}

/** One wire format. */
export interface Api {
  path: string;
  headers?(apiKey: string | undefined): Record<string, string | null>;
  body(prompt: Prompt, choices: Choices): Record<string, unknown>;
  /** Undefined for what is no part of a reply. Throws a `Rejection` for an error in place of one. */
  read(data: unknown): Piece | undefined;
}

export const Text = z.string().nullish().catch(undefined);
export const Count = z.int().nonnegative().optional().catch(undefined);
const Dollars = z.number().nonnegative().optional().catch(undefined);

export const InputDetails = z.object({ cached_tokens: Count, cache_write_tokens: Count }).nullish();

export const Bill = z.object({
  cost: Dollars,
  is_byok: z.boolean().optional().catch(undefined),
  cost_details: z.object({ upstream_inference_cost: Dollars }).optional().catch(undefined),
});

/** With the user's own provider key, OpenRouter's `cost` is only its fee. */
export function billedUsd({ cost, is_byok, cost_details }: z.infer<typeof Bill>): number | undefined {
  return cost === undefined ? undefined : cost + ((is_byok && cost_details?.upstream_inference_cost) || 0);
}

const MARKERS = {
  anthropic: { cache_control: { type: "ephemeral" } },
  openai: { prompt_cache_breakpoint: { mode: "explicit" } },
};

/** Providers take four, and one is kept for the latest turn. */
const OPENING_MARKERS = 3;

/**
 * The messages after the system's. With markers, the opening one is in parts, each ending where other calls' prompts
 * may leave this one. The task itself is marked only in a conversation that has gone on, since a write costs extra.
 */
export function messagesOf(prompt: Prompt, { markers, systemRole }: Choices, type: string): object[] {
  const { system, user, later, cachePoints } = prompt;
  const lead = systemRole ? "" : `${system}\n\n`;
  if (markers === "none") return [{ role: "user", content: lead + user }, ...later];
  const marked = (text: string): object => ({ type, text, ...MARKERS[markers] });
  const ends = cachePoints.slice(-OPENING_MARKERS);
  const parts = ends.map((end, index) => marked((index === 0 ? lead : "") + user.slice(ends[index - 1] ?? 0, end)));
  const rest = ends.length > 0 ? user.slice(ends.at(-1)) : lead + user;
  return [
    { role: "user", content: rest ? [...parts, { type, text: rest }] : parts },
    ...later.map((turn) => (turn === later.at(-1) ? { ...turn, content: [marked(turn.content)] } : turn)),
  ];
}

export function systemMessage({ system }: Prompt, { systemRole }: Choices): object[] {
  return systemRole ? [{ role: "system", content: system }] : [];
}

/** OpenAI's own marker would have each request pay to write its task to the cache. */
export function cacheFields({ markers, cacheKey }: Choices): object {
  return {
    ...(cacheKey && { prompt_cache_key: cacheKey }),
    ...(markers === "openai" && { prompt_cache_options: { mode: "explicit" } }),
  };
}

export function schemaFields({ format, jsonSchema }: Choices): object {
  return { name: "reply", strict: format === "strict", schema: jsonSchema };
}

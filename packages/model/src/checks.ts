import { InputError, MODEL_ROLES, type Price, unpriced } from "@planmesh/contracts";
import { type Environment, roleKey } from "@planmesh/settings";
import { listingOf } from "./catalog.ts";
import { billedPrice } from "./diagnosis.ts";
import { unreachable } from "./endpoint/faults.ts";
import { openHttp } from "./http.ts";
import { type ModelSettings, missingSetting, modelSettings } from "./model-settings.ts";

const REACH_MS = 10_000;

function liveRoles(environment: Environment): ModelSettings[] {
  return MODEL_ROLES.map((role) => modelSettings(environment, role)).filter((settings) => !settings.replay);
}

/** Throws `InputError` unless every role has a model, and a key where it needs one. A replay needs neither. */
export function requireModels(environment: Environment): void {
  for (const settings of liveRoles(environment)) {
    const missing = missingSetting(settings, settings.model);
    if (missing) throw new InputError(missing);
  }
}

/** Throws `InputError` unless each role's endpoint gives some HTTP answer. It sends no key and spends no tokens. */
export async function checkReachable(environment: Environment): Promise<void> {
  const endpoints = new Map(liveRoles(environment).map((settings) => [settings.baseUrl, settings]));
  await Promise.all(
    [...endpoints.values()].map(async (settings) => {
      const http = await openHttp(environment);
      try {
        await http.fetch(`${settings.baseUrl}/models`, { signal: AbortSignal.timeout(REACH_MS), redirect: "manual" });
      } catch (error) {
        throw new InputError(unreachable(settings, error));
      } finally {
        await http.close();
      }
    }),
  );
}

/**
 * Throws `InputError` unless each model's cost can be known. One with no price is asked for a word, to see whether its
 * endpoint bills each reply. Gives the settings that let workers reserve by those bills.
 */
export async function requirePrices(environment: Environment): Promise<Environment> {
  const billed: Record<string, string> = {};
  const found = new Map<string, Price | undefined>();
  for (const settings of MODEL_ROLES.map((role) => modelSettings(environment, role))) {
    for (const model of settings.strongerModel ? [settings.model, settings.strongerModel] : [settings.model]) {
      if (model === undefined ? settings.price : settings.prices.has(model)) continue;
      if (model === undefined || settings.replay) throw new InputError(unpriced(model));
      if ((await listingOf(settings.baseUrl, model)).price) continue;
      const at = `${settings.baseUrl} ${model}`;
      const price = found.get(at) ?? (await billedPrice(settings, model, environment));
      if (!price) throw new InputError(unpriced(model));
      found.set(at, price);
      const key = roleKey(settings.role, "BILLED_PRICE");
      billed[key] = `${billed[key] ?? ""}${model}=${price.input},${price.output};`;
    }
  }
  return billed;
}

import { InputError, MODEL_ROLES, type ModelRole, messageOf } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";
import { openEndpoint } from "./endpoint/endpoint.ts";
import { unreachable } from "./endpoint/faults.ts";
import { openHttp } from "./http.ts";
import { type ModelSettings, missingSetting, modelSettings } from "./model-settings.ts";
import { fitPrompt } from "./prompt.ts";

const REACH_MS = 10_000;
const DIAGNOSIS_SECONDS = 90;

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

/** Makes one tiny real request. It never throws: `detail` names the fault and its fix. */
export async function diagnoseEndpoint(
  environment: Environment,
  role: ModelRole,
): Promise<{ ok: boolean; detail: string }> {
  try {
    const settings = modelSettings(environment, role);
    const { model, replay } = settings;
    if (replay) return { ok: true, detail: `Replies come from the recordings in ${replay}.` };
    const missing = missingSetting(settings, model);
    if (missing || model === undefined) throw new InputError(missing);
    await askBriefly(settings, model, environment);
    return { ok: true, detail: `${model} answers at ${settings.baseUrl}.` };
  } catch (error) {
    return { ok: false, detail: messageOf(error) };
  }
}

async function askBriefly(settings: ModelSettings, model: string, environment: Environment): Promise<void> {
  const totalSeconds = Math.min(settings.totalSeconds, DIAGNOSIS_SECONDS);
  const endpoint = openEndpoint({ ...settings, totalSeconds }, environment);
  try {
    for (;;) {
      const result = await endpoint.send({
        key: { run: "doctor", task: "doctor" },
        model,
        prompt: fitPrompt("Answer in one word.", [{ title: "Task", text: "Say OK." }], settings.contextTokens),
        jsonSchema: undefined,
        outputTokens: 16,
        signal: new AbortController().signal,
      });
      if ("reply" in result) return;
      if ("fault" in result) throw result.fault;
      if ("overflow" in result) throw new InputError(`${model} refused even a tiny prompt: ${result.overflow}`);
    }
  } finally {
    await endpoint.close();
  }
}

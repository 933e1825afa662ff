import { InputError, MODEL_ROLES } from "@planmesh/contracts";
import { checkReachable, modelSettings, requireModels, startLocalModel } from "@planmesh/model";
import type { HostRequest } from "./request.ts";

export { requireModels };

/** Runs `use` with llama.cpp serving the model, if a `local:` one is named, and with the settings that point at it. */
export async function withModel<Given extends HostRequest, Value>(
  request: Given,
  use: (request: Given) => Promise<Value>,
): Promise<Value> {
  const { environment, signal, notify } = request;
  const spec = environment.PLANMESH_MODEL;
  if (!spec?.startsWith("local:") || environment.PLANMESH_REPLAY) return use(request);
  const local = await startLocalModel(spec, { environment, signal, progress: notify });
  try {
    return await use({ ...request, environment: { ...environment, ...local.environment } });
  } finally {
    await local.stop();
  }
}

export async function checkModels({ environment }: HostRequest, maxCost: number | undefined): Promise<void> {
  requireModels(environment);
  const unpriced = MODEL_ROLES.map((role) => modelSettings(environment, role)).find(({ price }) => !price);
  if (unpriced && maxCost !== undefined) {
    throw new InputError(
      `The price of ${unpriced.model} is unknown, so --max-cost can't be kept. Set PLANMESH_PRICE=INPUT,OUTPUT (US dollars for a million tokens), or use --max-tokens.`,
    );
  }
  await checkReachable(environment);
}

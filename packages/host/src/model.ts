import { checkReachable, requireModels, requirePrices, startLocalModel } from "@planmesh/model";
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

/** Throws for what would stop a run at its first call. Gives the request with what its workers need to know besides. */
export async function checkModels<Given extends HostRequest>(request: Given, maxCost?: number): Promise<Given> {
  const { environment } = request;
  requireModels(environment);
  await checkReachable(environment);
  if (maxCost === undefined) return request;
  return { ...request, environment: { ...environment, ...(await requirePrices(environment)) } };
}

import { startLocalModel } from "@planmesh/model";
import type { Context } from "../context.ts";

/** Runs `use` with llama.cpp serving the model, if a `local:` one is named, and with the settings that point at it. */
export async function withModel<Value>(context: Context, use: (context: Context) => Promise<Value>): Promise<Value> {
  const { environment, signal, output } = context;
  const spec = environment.PLANMESH_MODEL;
  if (!spec?.startsWith("local:") || environment.PLANMESH_REPLAY) return use(context);
  const local = await startLocalModel(spec, { environment, signal, progress: (message) => output.tell(message) });
  try {
    return await use({ ...context, environment: { ...environment, ...local.environment } });
  } finally {
    await local.stop();
  }
}

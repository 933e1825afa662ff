import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { InputError, type ModelRole, type RunLimits } from "@planmesh/contracts";

export type Environment = Readonly<Record<string, string | undefined>>;

export const MODEL_APIS = ["chat", "responses", "messages"] as const;
export const CACHE_MARKERS = ["anthropic", "openai", "none"] as const;

/** The key of a setting for one role, or for all: `PLANMESH_GRAPH_BUILDER_MODEL`, `PLANMESH_MODEL`. */
export function roleKey(role: ModelRole | undefined, setting: string): string {
  return role ? `PLANMESH_${role.toUpperCase().replaceAll("-", "_")}_${setting}` : `PLANMESH_${setting}`;
}

/** A blank value counts as not set, since Compose files and CI pass unset variables on as empty ones. */
export function textSetting(environment: Environment, name: string): string | undefined {
  return environment[name]?.trim() || undefined;
}

export function numberSetting(
  environment: Environment,
  name: string,
  { min, max, integer }: { min?: number; max?: number; integer?: boolean } = {},
): number | undefined {
  const text = textSetting(environment, name);
  if (text === undefined) return undefined;
  const value = /^[-+]?(\d+(_\d{3})*(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text.replaceAll("_", "")) : NaN;
  const wellFormed = integer ? Number.isSafeInteger(value) : Number.isFinite(value);
  if (wellFormed && value >= (min ?? value) && value <= (max ?? value)) return value;
  const bounds = [min !== undefined && `at least ${min}`, max !== undefined && `at most ${max}`].filter(Boolean);
  const range = bounds.length > 0 ? ` of ${bounds.join(" and ")}` : "";
  throw new InputError(`${name} must be a ${integer ? "whole " : ""}number${range}, not ${JSON.stringify(text)}.`);
}

/** Where Planmesh keeps what it can make again, such as installed packages. */
export function cacheFolderOf({ PLANMESH_CACHE, XDG_CACHE_HOME, HOME }: Environment): string {
  return resolve(PLANMESH_CACHE || join(XDG_CACHE_HOME || join(HOME ?? homedir(), ".cache"), "planmesh"));
}

/** The budget of a run, as far as one is set. */
export function budgetOf(environment: Environment): Pick<RunLimits, "maxTokens" | "maxCost"> {
  return {
    maxTokens: numberSetting(environment, "PLANMESH_MAX_TOKENS", { min: 1, integer: true }),
    maxCost: numberSetting(environment, "PLANMESH_MAX_COST", { min: 1e-9 }),
  };
}

import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { InputError, MODEL_ROLES, messageOf } from "@planmesh/contracts";
import { parse as parseDotenv } from "dotenv";
import { type Environment, roleKey, textSetting } from "./environment.ts";
import { serverSettings } from "./server-settings.ts";

const FILE_BYTES_AT_MOST = 1_000_000;
const SCOPES = [undefined, ...MODEL_ROLES];

/**
 * Merges, the first winning: the environment, `.env` in each folder, `planmesh.config.yaml` in each folder, and the
 * user's own configuration file.
 */
export async function loadEnvironment(options: {
  folders: readonly string[];
  environment: Environment;
}): Promise<Environment> {
  const { environment } = options;
  const folders = [...new Set(options.folders)];
  const files = new Map<string, Environment>();
  for (const path of folders.map((folder) => join(folder, ".env"))) {
    files.set(path, parseDotenv((await readIfPresent(path)) ?? ""));
  }
  const layers = [environment, ...files.values()];
  for (const path of configurationPaths(folders, environment)) {
    const text = await readIfPresent(path);
    if (text === undefined) continue;
    const { parseConfiguration } = await import("./configuration-file.ts");
    layers.push(parseConfiguration(text, path));
  }

  const merged: Record<string, string | undefined> = {};
  for (const layer of layers) {
    for (const [name, value] of Object.entries(layer)) if (!merged[name]?.trim()) merged[name] = value;
  }
  for (const role of SCOPES) {
    const [priceKey, modelKey] = [roleKey(role, "PRICE"), roleKey(role, "MODEL")];
    const prices = layers.flatMap((layer) => {
      const model = textSetting(layer, modelKey) ?? textSetting(layer, "PLANMESH_MODEL");
      return namedPrices(textSetting(layer, priceKey), model);
    });
    if (prices.length > 0) merged[priceKey] = prices.join(";");
  }
  return serverSettings(merged, environment, files);
}

/** Ties a bare price to the model named beside it, so that a model chosen by a higher layer does not inherit it. */
function namedPrices(list: string | undefined, model: string | undefined): string[] {
  const entries = list?.split(";").filter((entry) => entry.trim()) ?? [];
  return entries.map((entry) => (model && !entry.includes("=") ? `${model}=${entry}` : entry));
}

function configurationPaths(folders: readonly string[], environment: Environment): string[] {
  const home = textSetting(environment, "HOME");
  const base = textSetting(environment, "XDG_CONFIG_HOME") ?? (home && join(home, ".config"));
  const paths = folders.map((folder) => join(folder, "planmesh.config.yaml"));
  return base ? [...paths, join(base, "planmesh", "config.yaml")] : paths;
}

async function readIfPresent(path: string): Promise<string | undefined> {
  try {
    const status = await stat(path);
    // `.env` is also a common name for a Python environment's folder.
    if (!status.isFile()) return undefined;
    if (status.size > FILE_BYTES_AT_MOST) throw new Error(`a settings file has at most ${FILE_BYTES_AT_MOST} bytes`);
    const { decodeText } = await import("@planmesh/text");
    return decodeText(await readFile(path), path);
  } catch (error) {
    if (error instanceof InputError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw new InputError(`Can't read ${path}: ${messageOf(error)}.`);
  }
}

import { randomBytes } from "node:crypto";
import { mkdtemp, open, readFile, rm, stat } from "node:fs/promises";
import { availableParallelism, homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, MODEL_ROLES } from "@planmesh/contracts";
import { findProgram, freePort, spawnWithWatchdog } from "@planmesh/processes";
import { type Environment, numberSetting, roleKey, textSetting } from "@planmesh/settings";
import { z } from "zod";
import { openHttp } from "../http.ts";
import { downloadModel, HUB_NAME, type LocalOptions } from "./download.ts";

const USUAL_WINDOW_TOKENS = 16_384;
const LOAD_SECONDS = 600;
const Properties = z.object({ default_generation_settings: z.object({ n_ctx: z.int().positive() }) });

export interface LocalModel {
  /** Settings to lay over the environment. They hold for every role that has no endpoint of its own. */
  environment: Record<string, string>;
  stop(): Promise<void>;
}

/** Serves a GGUF file or a Hugging Face `owner/repo[:quant]` with llama.cpp. `spec` may keep its `local:`. */
export async function startLocalModel(spec: string, options: LocalOptions): Promise<LocalModel> {
  const { environment, progress } = options;
  const askedTokens = numberSetting(environment, "PLANMESH_CONTEXT_TOKENS", { min: 256, integer: true });
  const askedSlots = numberSetting(environment, "PLANMESH_CONCURRENCY", { min: 1, integer: true });
  // Each slot needs memory for a whole window, and on a processor more slots add little speed.
  const slots = Math.min(askedSlots ?? Math.ceil(availableParallelism() / 8), 4);
  const command = findServer(environment);
  const path = await findModel(spec.replace(/^local:/, ""), options);
  const model = basename(path)
    .replace(/\.gguf$/i, "")
    .replace(/[^\w.-]/g, "_");

  progress(`Loading ${model}`);
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const key = randomBytes(24).toString("hex");
  const folder = await mkdtemp(join(tmpdir(), "planmesh-llama-"));
  const logFile = join(folder, "llama-server.log");
  const flags = {
    "--model": path,
    "--alias": model,
    "--host": "127.0.0.1",
    "--port": port,
    "--parallel": slots,
    "--ctx-size": (askedTokens ?? USUAL_WINDOW_TOKENS) * slots,
  };
  const server = spawnWithWatchdog(command, Object.entries(flags).flat().map(String), {
    logFile,
    // Any user of the machine can read a process's arguments.
    environment: { ...serverEnvironment(environment), LLAMA_API_KEY: key },
  });

  try {
    const windowTokens = await windowOnceLoaded(origin, key, server.exited, options);
    if (windowTokens === undefined) {
      const log = (await readFile(logFile, "utf8").catch(() => "")).trim().split("\n").slice(-8).join("\n");
      throw new InputError(`llama-server could not load ${path}. Its log ends:\n${log.replaceAll(key, "[key]")}`);
    }
    const served = { url: `${origin}/v1`, key, model, slots, windowTokens };
    return { environment: overlay(environment, served), stop: server.stop };
  } catch (error) {
    await server.stop();
    throw error;
  } finally {
    // The log matters only while loading, and after a `kill -9` nobody would remove it.
    await rm(folder, { recursive: true, force: true });
  }
}

/** What the server needs to find its libraries and devices, and none of the user's keys. */
function serverEnvironment(environment: Environment): Record<string, string> {
  const needed = /^(PATH|HOME|TMPDIR|(DY)?LD_LIBRARY_PATH|(LLAMA_ARG|GGML|CUDA|HIP|HSA|VK|OMP|MKL)_.*)$/;
  return Object.fromEntries(
    Object.entries(environment).flatMap(([name, value]) => (value && needed.test(name) ? [[name, value]] : [])),
  );
}

function findServer(environment: Environment): string {
  const named = textSetting(environment, "PLANMESH_LLAMA_SERVER");
  const path = named
    ? findProgram(basename(named), { PATH: dirname(resolve(named)) })
    : findProgram("llama-server", environment);
  if (path && (!named || path === resolve(named))) return path;
  throw new InputError(
    `${named ? `PLANMESH_LLAMA_SERVER names ${named}, which is not a program` : "llama-server is not on the PATH"}. ` +
      "Install llama.cpp with `brew install llama.cpp` or `conda install -c conda-forge llama.cpp`, " +
      "or set PLANMESH_LLAMA_SERVER to the path of llama-server.",
  );
}

async function findModel(name: string, options: LocalOptions): Promise<string> {
  const path = resolve(name.replace(/^~(?=\/)/, () => options.environment.HOME ?? homedir()));
  if ((await stat(path).catch(() => undefined))?.isFile()) {
    const file = await open(path);
    const { buffer } = await file.read(Buffer.alloc(4), 0, 4, 0).finally(() => file.close());
    if (buffer.toString() !== "GGUF")
      throw new InputError(`${path} is not a GGUF file, the only kind llama.cpp loads.`);
    return path;
  }
  const [, repository, quant] = /\.gguf$/i.test(name) ? [] : (HUB_NAME.exec(name) ?? []);
  if (repository) return downloadModel(repository, quant, options);
  throw new InputError(
    `There is no model file ${path}. Give local:PATH.gguf, or a Hugging Face name as local:OWNER/REPO[:QUANT].`,
  );
}

/** One slot's window, which the server may have lowered to the model's own. Undefined if it never loads. */
async function windowOnceLoaded(
  origin: string,
  key: string,
  exited: Promise<unknown>,
  { environment, signal }: LocalOptions,
): Promise<number | undefined> {
  const http = await openHttp(environment);
  const gone = new AbortController();
  void exited.then(() => gone.abort());
  const deadline = setTimeout(() => gone.abort(), LOAD_SECONDS * 1000);
  const waiting = AbortSignal.any([signal, gone.signal]);
  try {
    while (!waiting.aborted) {
      const answer = await http
        .fetch(`${origin}/props`, { headers: { authorization: `Bearer ${key}` }, signal: AbortSignal.any([waiting]) })
        .then((response) => response.json())
        .catch(() => undefined);
      const properties = Properties.safeParse(answer).data;
      if (properties) return properties.default_generation_settings.n_ctx;
      await sleep(100);
    }
    signal.throwIfAborted();
    return undefined;
  } finally {
    clearTimeout(deadline);
    await http.close();
  }
}

function overlay(
  environment: Environment,
  served: { url: string; key: string; model: string; slots: number; windowTokens: number },
): Record<string, string> {
  const { url, key, model, slots, windowTokens } = served;
  const own = (name: string, usual: number): string => textSetting(environment, name) ?? String(usual);
  const shared = {
    MODEL: model,
    STRONGER_MODEL: "",
    CONTEXT_TOKENS: String(windowTokens),
    OUTPUT_TOKENS: own("PLANMESH_OUTPUT_TOKENS", Math.min(4_096, Math.floor(windowTokens / 2))),
    TOTAL_SECONDS: own("PLANMESH_TOTAL_SECONDS", 7_200),
    IDLE_SECONDS: own("PLANMESH_IDLE_SECONDS", 1_800),
    PRICE: [
      `${model}=0,0`,
      ...(environment.PLANMESH_PRICE?.split(";").filter((entry) => entry.includes("=")) ?? []),
    ].join(";"),
  };
  const settings: Record<string, string> = {
    OPENAI_BASE_URL: url,
    OPENAI_API_KEY: key,
    OPENAI_CUSTOM_HEADERS: "",
    PLANMESH_CONCURRENCY: String(slots),
  };
  for (const [setting, value] of Object.entries(shared)) settings[roleKey(undefined, setting)] = value;
  for (const role of MODEL_ROLES.filter((role) => !textSetting(environment, roleKey(role, "BASE_URL")))) {
    for (const setting of ["MODEL", "STRONGER_MODEL", "API_KEY", "CONTEXT_TOKENS", "PRICE"]) {
      if (textSetting(environment, roleKey(role, setting))) settings[roleKey(role, setting)] = "";
    }
  }
  return settings;
}

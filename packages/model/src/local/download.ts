import { createHash, randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { InputError } from "@planmesh/contracts";
import { type Environment, textSetting } from "@planmesh/settings";
import { z } from "zod";
import { openHttp, rootCause } from "../http.ts";

export interface LocalOptions {
  environment: Environment;
  progress(message: string): void;
  signal: AbortSignal;
}

/** `owner/repo[:quant]`. */
export const HUB_NAME = /^(\w[\w.-]*\/\w[\w.-]*)(?::(\w[\w.-]*))?$/;

const USUAL_QUANTS = ["q4_k_m", "q8_0"];
const SILENCE_MS = 120_000;
const SHARD = /-\d{5}-of-(\d{5})\.gguf$/i;
const Listing = z.object({
  siblings: z.array(z.object({ rfilename: z.string(), lfs: z.object({ sha256: z.string() }).nullish() })),
});

/** The path of a Hugging Face model's GGUF file. Once it is in the cache, no network is needed. */
export async function downloadModel(
  repository: string,
  quant: string | undefined,
  options: LocalOptions,
): Promise<string> {
  const { environment, progress } = options;
  const cache =
    textSetting(environment, "XDG_CACHE_HOME") ?? join(textSetting(environment, "HOME") ?? homedir(), ".cache");
  const folder = join(cache, "planmesh", "models", repository, quant?.toLowerCase() ?? "default");
  const present = await readdir(folder).catch((): string[] => []);
  const [first, ...shards] = present.filter((name) => /\.gguf$/i.test(name)).sort();
  if (first && shards.length + 1 === Number(SHARD.exec(first)?.[1] ?? 1)) return join(folder, first);

  const hub = (textSetting(environment, "HF_ENDPOINT") ?? "https://huggingface.co").replace(/\/+$/, "");
  const token = textSetting(environment, "HF_TOKEN");
  const http = await openHttp(environment);
  const stalled = new AbortController();
  const silence = setTimeout(() => stalled.abort(new Error(`nothing came for ${SILENCE_MS / 1000} s`)), SILENCE_MS);
  const signal = AbortSignal.any([options.signal, stalled.signal]);
  const draft = join(folder, `${randomUUID()}.part`);

  async function get(path: string): ReturnType<typeof http.fetch> {
    const response = await http.fetch(`${hub}/${path}`, {
      signal,
      headers: token ? { authorization: `Bearer ${token}` } : {},
    });
    if (response.ok) return response;
    throw new Error(`it answered ${response.status}. Check the name; a gated or private model needs HF_TOKEN`);
  }

  async function save(name: string, sha256: string | undefined): Promise<void> {
    const response = await get(`${repository}/resolve/main/${name.split("/").map(encodeURIComponent).join("/")}`);
    const totalBytes = Number(response.headers.get("content-length"));
    const hash = createHash("sha256");
    let bytes = 0;
    let shownStep = -1;
    async function* counted(): AsyncGenerator<Uint8Array> {
      for await (const chunk of response.body ?? []) {
        silence.refresh();
        hash.update(chunk);
        bytes += chunk.length;
        const step = Math.floor(totalBytes ? (bytes / totalBytes) * 20 : bytes / 100e6);
        const total = totalBytes ? ` of ${Math.round(totalBytes / 1e6)}` : "";
        if (step > shownStep) progress(`Downloading ${name}: ${Math.round(bytes / 1e6)}${total} MB`);
        shownStep = step;
        yield chunk;
      }
    }
    await pipeline(counted(), createWriteStream(draft));
    if (sha256 && hash.digest("hex") !== sha256) throw new Error(`${name} arrived damaged. Try again`);
    await rename(draft, join(folder, basename(name)));
  }

  try {
    const { siblings } = Listing.parse(await (await get(`api/models/${repository}?blobs=true`)).json());
    const names = chooseFiles(
      siblings.map((file) => file.rfilename),
      quant,
    );
    await mkdir(folder, { recursive: true });
    for (const name of names.filter((name) => !present.includes(basename(name)))) {
      await save(name, siblings.find((file) => file.rfilename === name)?.lfs?.sha256);
    }
    return join(folder, basename(names[0] ?? ""));
  } catch (error) {
    options.signal.throwIfAborted();
    throw new InputError(`Can't download ${repository} from ${hub}: ${rootCause(error)}.`);
  } finally {
    clearTimeout(silence);
    await http.close();
    await rm(draft, { force: true }).catch(() => undefined);
  }
}

/** One file, or all the shards of one, in order. */
function chooseFiles(names: readonly string[], quant: string | undefined): string[] {
  const models = names.filter((name) => /\.gguf$/i.test(name) && !/mmproj/i.test(name)).sort();
  if (models.length === 0) throw new Error("it has no GGUF file. Name a repository that has; most end in -GGUF");
  const whole = (name: string): string => name.replace(SHARD, ".gguf");
  const withQuant = (wanted: string): string | undefined =>
    models.find((name) =>
      whole(name)
        .toLowerCase()
        .split(`${wanted.toLowerCase()}.gguf`)[0]
        ?.match(/(^|[-_./])$/),
    );
  const chosen = quant ? withQuant(quant) : (USUAL_QUANTS.map(withQuant).find(Boolean) ?? models[0]);
  if (!chosen) throw new Error(`it has no ${quant} file. It has ${models.slice(0, 30).join(", ")}`);
  return models.filter((name) => whole(name) === whole(chosen));
}

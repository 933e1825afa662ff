import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Manifest } from "@planmesh/contracts";
import { kindOfPath } from "@planmesh/targets";
import { byText, type CodeMap, type MappedFile, nameOf, type ReadFiles } from "./code-map.ts";
import { LANGUAGES, languageOf } from "./languages/index.ts";
import type { Package } from "./languages/language.ts";
import { type Parsed, parse } from "./parse.ts";
import { packTerms } from "./terms.ts";

/** Names the cache's folder. Raise it whenever the same file would be read differently. */
const CACHE_VERSION = "2";
const BATCH = 100;
/** A larger file, or one with longer lines on average, was not written by hand. It is only listed. */
const MAX_BYTES = 1_000_000;
const MAX_MEAN_LINE = 300;

/** What one file's content says, wherever it lies. */
interface Facts extends Partial<Parsed> {
  lines?: number;
  terms?: string[];
  package?: Package | undefined;
}

export interface CodeMapSource {
  manifest: Manifest;
  read: ReadFiles;
  /** Several processes may share it. Without one, every file is read. */
  cacheFolder?: string | undefined;
}

/** Reads a repository's graph from its code. It asks only for files whose content it has not seen. */
export async function readCodeMap({ manifest, read, cacheFolder }: CodeMapSource): Promise<CodeMap> {
  const paths = Object.keys(manifest).sort(byText);
  const cache = cacheFolder === undefined ? undefined : openCache(join(cacheFolder, CACHE_VERSION), manifest);
  const facts = new Map<string, Facts | undefined>();
  const wanted = paths.filter(isWorthReading);
  for (let from = 0; from < wanted.length; from += BATCH) {
    const batch = wanted.slice(from, from + BATCH);
    for (const path of batch) facts.set(path, cache?.get(path));
    const missing = batch.filter((path) => !facts.get(path));
    for (const [path, bytes] of missing.length > 0 ? await read(missing) : []) {
      const found = await factsOf(path, bytes);
      facts.set(path, found);
      cache?.set(path, found);
      // Parsing holds the thread, which a service also needs for its heartbeats.
      await setImmediate();
    }
  }
  return link(paths, facts);
}

function isWorthReading(path: string): boolean {
  if (/(^|\/)(node_modules|vendor|third_party)\//.test(path)) return false;
  const kind = kindOfPath(path);
  if (kind === "source" || kind === "manifest" || languageOf(path)) return true;
  return kind === "other" && (!path.includes("/") || /\.(html|s?css|sql)$/.test(path));
}

const manifestReader = (path: string) => LANGUAGES.find(({ manifest }) => manifest?.name === nameOf(path))?.manifest;

async function factsOf(path: string, bytes: Uint8Array): Promise<Facts> {
  if (bytes.length > MAX_BYTES) return {};
  // Only terms, names and line numbers come of this text, so a wrong accent is harmless.
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  const lines = text.trimEnd().split("\n").length;
  const found = manifestReader(path)?.read(text);
  if (text.includes("\0") || text.length > lines * MAX_MEAN_LINE + 2_000) return { package: found };
  return { lines, terms: packTerms(text), package: found, ...(await parse(path, text)) };
}

/** One small file for each content. They are read synchronously, which is several times faster for thousands. */
function openCache(folder: string, manifest: Manifest) {
  mkdirSync(folder, { recursive: true });
  const fileOf = (path: string) =>
    join(folder, `${manifest[path]}.${languageOf(path)?.grammar ?? manifestReader(path)?.name ?? "text"}`);
  return {
    get(path: string): Facts | undefined {
      try {
        return JSON.parse(readFileSync(fileOf(path), "utf8"));
      } catch {
        return undefined;
      }
    },
    set(path: string, facts: Facts): void {
      const draft = join(folder, randomUUID());
      writeFileSync(draft, JSON.stringify(facts));
      renameSync(draft, fileOf(path));
    },
  };
}

function link(paths: readonly string[], facts: ReadonlyMap<string, Facts | undefined>): CodeMap {
  const indexes = new Map(paths.map((path, index) => [path, index]));
  const packages = new Map([...facts].flatMap(([path, found]) => (found?.package ? [[path, found.package]] : [])));
  const layout = { paths: new Set(paths), packages };
  const resolvers = new Map(LANGUAGES.map((language) => [language, language.resolver(layout)]));
  const files = paths.map((path) => {
    const { lines, terms, declarations = [], imports = [] } = facts.get(path) ?? {};
    const language = languageOf(path)?.language;
    const resolve = language && resolvers.get(language);
    const targets = new Set(imports.flatMap((specifier) => resolve?.(path, specifier) ?? []));
    targets.delete(path);
    const file: MappedFile = { path, kind: kindOfPath(path) };
    if (terms) Object.assign(file, { lines, terms });
    if (declarations.length > 0) file.declarations = declarations;
    if (targets.size > 0) file.imports = [...targets].flatMap((target) => indexes.get(target) ?? []);
    return file;
  });
  return { files };
}

import type { TaskContext } from "@planmesh/bus";
import { InputError, type Manifest } from "@planmesh/contracts";
import type { Section } from "@planmesh/model";
import { decodeText } from "@planmesh/text";
import { LRUCache } from "lru-cache";
import { startOf } from "./text.ts";

const SAMPLE_FILES = 8;

/** By hash and length. Every task of a run shows the same samples, which may be large. */
const shown = new LRUCache<string, string>({ max: 64 });

/** A sample is decoded whole and then cut, since a cut through a character would make it look like another encoding. */
export function describeSample(bytes: Uint8Array, characters: number): string {
  try {
    const text = decodeText(bytes);
    const cut = text.length > characters ? ", of which this is the start" : "";
    return `(${bytes.length} bytes${cut}):\n${startOf(text, characters)}`;
  } catch (error) {
    if (error instanceof InputError) return `(${bytes.length} bytes, not text)`;
    throw error;
  }
}

/** The start of each of the user's files. */
export async function samplesSection(
  { bus, task }: TaskContext,
  title: string,
  files: Manifest,
  characters = 1_500,
): Promise<Section> {
  const paths = Object.keys(files).sort();
  const samples = paths.slice(0, SAMPLE_FILES).map(async (path) => {
    const hash = files[path] as string;
    const key = `${hash} ${characters}`;
    const sample = shown.get(key) ?? describeSample(await bus.files.read(task.run, hash), characters);
    shown.set(key, sample);
    return `${path} ${sample}`;
  });
  const more = paths.length > SAMPLE_FILES ? [`…and ${paths.length - SAMPLE_FILES} more files.`] : [];
  return { title, text: [...(await Promise.all(samples)), ...more].join("\n\n"), expendable: 4 };
}

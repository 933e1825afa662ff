import { existsSync, readdirSync } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { describeIssues, InputError, isProjectPath, LIMITS, RequestText } from "@planmesh/contracts";
import { type Files, readFiles, walk } from "@planmesh/repository";
import { decodeText } from "@planmesh/text";
import type { Context } from "../context.ts";

async function readTextFile(path: string): Promise<string> {
  const found = path === "-" ? undefined : await stat(path).catch(() => undefined);
  if (path !== "-" && (!found || found.isDirectory()))
    throw new InputError(`--file names ${path}, which is not a file.`);
  if (found && found.size > LIMITS.requirementCharacters * 4) {
    throw new InputError(
      `${path} is over the limit of ${LIMITS.requirementCharacters} characters. Give sample data with --input.`,
    );
  }
  const text = decodeText(await (path === "-" ? buffer(process.stdin) : readFile(path)));
  if (text.includes("\0")) throw new InputError(`${path} is not plain text. Save it as text or Markdown.`);
  return text;
}

/** The user's words, from the command line or from `--file`. */
export async function requestText({ flags }: Context, words: readonly string[]): Promise<string | undefined> {
  if (flags.file !== undefined && words.length > 0) throw new InputError("Give the text or --file, not both.");
  if (flags.file === undefined && words.length === 0) return undefined;
  const parsed = RequestText.safeParse(flags.file === undefined ? words.join(" ") : await readTextFile(flags.file));
  if (!parsed.success) throw new InputError(`The request can't be used: ${describeIssues(parsed.error)}.`);
  return parsed.data;
}

export interface UserFiles {
  files: Files;
  inputs: string[];
  acceptance: string[];
}

/** A file that is in the project stays where it is. Otherwise tests go under `tests`, and a sample keeps its relative path. */
function placeOf({ cwd, folder }: Context, kind: "input" | "acceptance", given: string, file: string): string {
  const [inProject, nearby] = [relative(folder, file), relative(cwd, file)];
  if (isProjectPath(inProject)) return inProject;
  if (kind === "acceptance") return `tests/${relative(given, file) || basename(file)}`;
  return isProjectPath(nearby) ? nearby : `inputs/${relative(dirname(given), file)}`;
}

/** What `--input` and `--acceptance` name, at the paths that it gets in the project. */
export async function userFiles(context: Context): Promise<UserFiles> {
  const files: Files = new Map();
  const gather = async (kind: "input" | "acceptance"): Promise<string[]> => {
    const places: string[] = [];
    for (const given of (context.flags[kind] ?? []).map((path) => resolve(path))) {
      const real = await realpath(given).catch(() => given);
      const found = await readFiles(real, await walk(real, ""));
      if (found.size === 0) throw new InputError(`--${kind} names ${given}, where there is no file.`);
      for (const [path, bytes] of found) {
        const place = placeOf(context, kind, given, join(given, path));
        if (!isProjectPath(place)) throw new InputError(`${place} can't be a path in a project. Rename the file.`);
        if (files.has(place) && Buffer.compare(files.get(place) as Uint8Array, bytes) !== 0) {
          throw new InputError(`Two of your files would both be ${place}. Rename one.`);
        }
        files.set(place, bytes);
        places.push(place);
      }
    }
    return [...new Set(places)];
  };
  return { files, inputs: await gather("input"), acceptance: await gather("acceptance") };
}

const HARMLESS = new Set([".git", ".env", ".planmesh", ".DS_Store", "planmesh.config.yaml"]);
const FILLER = new Set("a an the that which with for to of in and build make write create me i want please".split(" "));

export function isVacant(folder: string): boolean {
  return !existsSync(folder) || readdirSync(folder).every((name) => HARMLESS.has(name));
}

export function nameFor(text: string): string {
  const words =
    text
      .toLowerCase()
      .normalize("NFD")
      .replaceAll(/\p{M}/gu, "")
      .match(/[a-z0-9]+/g) ?? [];
  return (
    words
      .filter((word) => !FILLER.has(word))
      .slice(0, 3)
      .join("-")
      .slice(0, 40) || "project"
  );
}

/** The first of `name`, `name-2`, … under `parent` that is vacant, or that `isOurs`. */
export function freeFolder(parent: string, name: string, isOurs: (folder: string) => boolean): string {
  for (let number = 1; ; number += 1) {
    const folder = join(parent, number === 1 ? name : `${name}-${number}`);
    const isFile = existsSync(folder) && !existsSync(`${folder}/.`);
    if (!isFile && (isOurs(folder) || (isVacant(folder) && !existsSync(join(folder, ".planmesh"))))) return folder;
  }
}

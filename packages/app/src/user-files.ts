import { readFile, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { describeIssues, InputError, isProjectPath, LIMITS, RequestText } from "@planmesh/contracts";
import { type Files, readGiven } from "@planmesh/repository";
import { decodeText } from "@planmesh/text";
import type { Request } from "./request.ts";

async function readTextFile(path: string): Promise<string> {
  const found = path === "-" ? undefined : await stat(path).catch(() => undefined);
  if (path !== "-" && (!found || found.isDirectory()))
    throw new InputError(`--file names ${path}, which is not a file.`);
  if (found && found.size > LIMITS.requirementCharacters * 4) {
    throw new InputError(
      `${path} is over the limit of ${LIMITS.requirementCharacters} characters. Give sample data with --input.`,
    );
  }
  return path === "-"
    ? decodeText(await buffer(process.stdin), "The standard input")
    : decodeText(await readFile(path), path);
}

/** The user's words, from the command line or from `--file`. */
export async function requestText({ options }: Request, words: readonly string[]): Promise<string | undefined> {
  if (options.file !== undefined && words.length > 0) throw new InputError("Give the text or --file, not both.");
  if (options.file === undefined && words.length === 0) return undefined;
  const parsed = RequestText.safeParse(options.file === undefined ? words.join(" ") : await readTextFile(options.file));
  if (!parsed.success) throw new InputError(`The request can't be used: ${describeIssues(parsed.error)}.`);
  return parsed.data;
}

export interface UserFiles {
  files: Files;
  inputs: string[];
  acceptance: string[];
}

/** A file that is in the project stays where it is. Otherwise tests go under `tests`, and a sample keeps its relative path. */
function placeOf({ cwd, folder }: Request, kind: "input" | "acceptance", given: string, file: string): string {
  const [inProject, nearby] = [relative(folder, file), relative(cwd, file)];
  if (isProjectPath(inProject)) return inProject;
  if (kind === "acceptance") return `tests/${relative(given, file) || basename(file)}`;
  return isProjectPath(nearby) ? nearby : `inputs/${relative(dirname(given), file)}`;
}

/** What `--input` and `--acceptance` name, at the paths that it gets in the project. */
export async function userFiles(request: Request): Promise<UserFiles> {
  const files: Files = new Map();
  const gather = async (kind: "input" | "acceptance"): Promise<string[]> => {
    const places: string[] = [];
    for (const given of (request.options[kind] ?? []).map((path) => resolve(path))) {
      const { files: found, leftOut } = await readGiven(given, request.cwd);
      if (leftOut.length > 0)
        request.notify(`Left out of ${given}, since the name looks secret: ${leftOut.join(", ")}.`, "warning");
      if (found.size === 0) throw new InputError(`--${kind} names ${given}, where there is no file.`);
      for (const [path, bytes] of found) {
        const place = placeOf(request, kind, given, join(given, path));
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

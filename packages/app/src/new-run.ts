import { existsSync } from "node:fs";
import { GRAPH_FILE, InputError, type Submission } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { isWithin } from "@planmesh/graph";
import {
  type Files,
  Journal,
  type LastRun,
  manifestOf,
  readFiles,
  type Snapshot,
  targetPaths,
  type WorkingCopy,
  withFiles,
} from "@planmesh/repository";
import { profileOf, TARGET_NAMES } from "@planmesh/targets";
import type { Request } from "./request.ts";
import { type UserFiles, userFiles } from "./user-files.ts";

export interface NewRun extends Omit<LastRun, "run" | "closed"> {
  submission: Submission;
  files: Files | Snapshot;
}

type Source = Pick<WorkingCopy, "snapshot" | "manifest">;

/** The user's files; those of them that are in the folder already; and the flags that a begun run can't take on. */
async function givenFiles(request: Request): Promise<UserFiles & { present: Files; flags: string[] }> {
  const given = await userFiles(request);
  const present = await readFiles(request.folder, given.files.keys());
  const [hashes, found] = [manifestOf(given.files), manifestOf(present)];
  const clash = Object.keys(found).find((path) => found[path] !== hashes[path]);
  if (clash)
    throw new InputError(
      `Your file would become ${clash}, and the project has another one there. Rename yours, or replace that one yourself.`,
    );
  const named = (flag: string, paths: string[]): string[] => paths.map((path) => `--${flag} ${path} ${hashes[path]}`);
  return { ...given, present, flags: [...named("input", given.inputs), ...named("acceptance", given.acceptance)] };
}

export function isDryRun(run: Pick<LastRun, "planOnly" | "change"> | undefined): boolean {
  return Boolean(run?.planOnly && run.change);
}

/** A run on a project or a repository, as it is on disk. */
export async function runOn(
  request: Request,
  source: Source,
  asked: Pick<Submission, "change" | "regen" | "tidy" | "commands">,
  about: Pick<Submission, "name" | "history"> = {},
): Promise<NewRun> {
  const { files, inputs, acceptance, present, flags } = await givenFiles(request);
  const planOnly = Boolean(asked.change && request.options.dryRun);
  return {
    submission: { ...asked, ...about, inputs, acceptance, planOnly },
    files: withFiles(source.snapshot, files),
    base: { ...manifestOf(present), ...source.manifest },
    asked: fingerprint(asked),
    flags,
    planOnly,
    change: asked.change?.text,
    onto: request.options.branch,
  };
}

export async function firstRun(request: Request, text: string): Promise<NewRun> {
  const { folder, options, command } = request;
  const given = await givenFiles(request);
  const { files, inputs, acceptance } = given;
  const targets = options.target ? [options.target] : TARGET_NAMES;
  const candidates = existsSync(folder) ? await Promise.all(targets.map((target) => targetPaths(folder, target))) : [];
  const present = new Map([...given.present, ...(await readFiles(folder, candidates.flat()))]);
  const harmless = [
    ...targets.flatMap((target) => profileOf(target).sourceFolders),
    ...files.keys(),
    "README.md",
    ".gitignore",
  ];
  const foreign = [...present.keys()].find((path) => !isWithin(path, harmless));
  if (foreign) {
    throw new InputError(
      `${folder} has a ${foreign} already, and a new build overwrites nothing. Choose another folder with -C; or describe that project in a ${GRAPH_FILE}.`,
    );
  }
  const planOnly = command === "plan";
  return {
    submission: { text, target: options.target, inputs, acceptance, planOnly },
    files: new Map([...files, ...present]),
    base: manifestOf(present),
    asked: fingerprint(text),
    flags: [...(options.target ? [`--target ${options.target}`] : []), ...given.flags],
    planOnly,
  };
}

/**
 * Continue, or start again? The folder's unfinished run is continued, unless the project has been edited since it
 * began, or the request is for something else (`fresh`, where it says what it wants) or for more. A dry run
 * is continued only by the change that it planned.
 */
export async function runToContinue(
  request: Request,
  { project, fresh }: { project?: Source; fresh?: NewRun },
): Promise<LastRun | undefined> {
  const last = new Journal(request.folder).last();
  if (!last || last.closed) return undefined;
  if (isDryRun(last) && !fresh) return undefined;
  if (fresh && (fresh.asked !== last.asked || (fresh.planOnly && !last.planOnly))) return undefined;
  const target = request.options.target && !project ? [`--target ${request.options.target}`] : [];
  const { flags } = fresh ?? (await givenFiles(request));
  if ([...target, ...flags].some((flag) => !last.flags.includes(flag))) return undefined;
  if (!project) return last.base[GRAPH_FILE] ? undefined : last;
  const outside = Object.keys(last.base).filter((path) => !project.manifest[path]);
  const now = { ...manifestOf(await readFiles(request.folder, outside)), ...project.manifest };
  if (fingerprint(now) !== fingerprint(last.base)) return undefined;
  return fresh?.change ? { ...last, planOnly: fresh.planOnly, onto: fresh.onto } : last;
}

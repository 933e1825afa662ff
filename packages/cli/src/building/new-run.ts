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
  targetPaths,
  type WorkingCopy,
} from "@planmesh/repository";
import { profileOf, TARGET_NAMES } from "@planmesh/targets";
import type { Context } from "../context.ts";
import { type UserFiles, userFiles } from "./request.ts";

export interface NewRun extends Omit<LastRun, "run" | "closed"> {
  submission: Submission;
  files: Files;
}

/** The flags that shape a run, and that it can't take on once it has begun. */
function shapingFlags({ flags }: Context, { files, inputs, acceptance }: UserFiles): string[] {
  const hashes = manifestOf(files);
  const given = (flag: string, paths: string[]): string[] => paths.map((path) => `--${flag} ${path} ${hashes[path]}`);
  return [
    ...(flags.target ? [`--target ${flags.target}`] : []),
    ...given("input", inputs),
    ...given("acceptance", acceptance),
  ];
}

/** The user's files, with those of them that are in the folder already. */
async function givenFiles(context: Context): Promise<UserFiles & { present: Files }> {
  const given = await userFiles(context);
  const present = await readFiles(context.folder, given.files.keys());
  const [clash] =
    [...present].find(([path, bytes]) => Buffer.compare(bytes, given.files.get(path) as Uint8Array) !== 0) ?? [];
  if (clash)
    throw new InputError(
      `Your file would become ${clash}, and the project has another one there. Rename yours, or replace that one yourself.`,
    );
  return { ...given, present };
}

export async function runOn(
  context: Context,
  project: WorkingCopy,
  submission: Pick<Submission, "change" | "regen">,
): Promise<NewRun> {
  const given = await givenFiles(context);
  const { files, inputs, acceptance, present } = given;
  return {
    submission: { ...submission, inputs, acceptance },
    files: new Map([...project.files, ...files]),
    base: { ...manifestOf(present), ...project.manifest },
    asked: fingerprint(submission),
    flags: shapingFlags(context, given),
    planOnly: false,
    change: submission.change?.text,
  };
}

export async function firstRun(context: Context, text: string): Promise<NewRun> {
  const { folder, flags, command } = context;
  const given = await givenFiles(context);
  const { files, inputs, acceptance } = given;
  const targets = flags.target ? [flags.target] : TARGET_NAMES;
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
    submission: { text, target: flags.target, inputs, acceptance, planOnly },
    files: new Map([...files, ...present]),
    base: manifestOf(present),
    asked: fingerprint(text),
    flags: shapingFlags(context, given),
    planOnly,
  };
}

/** The folder's unfinished run, unless the project has been edited since it began, or this command asks for more. */
export async function unfinishedRun(context: Context, project?: WorkingCopy): Promise<LastRun | undefined> {
  const last = new Journal(context.folder).last();
  if (!last || last.closed) return undefined;
  const flags = shapingFlags(context, await userFiles(context)).filter(
    (flag) => !(project && flag.startsWith("--target")),
  );
  if (flags.some((flag) => !last.flags.includes(flag))) return undefined;
  if (!project) return last.base[GRAPH_FILE] ? undefined : last;
  const others = await readFiles(
    context.folder,
    Object.keys(last.base).filter((path) => !project.manifest[path]),
  );
  return fingerprint({ ...manifestOf(others), ...project.manifest }) === fingerprint(last.base) ? last : undefined;
}

import { cpSync, existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { InputError } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { isWithin } from "@planmesh/graph";
import { enclosingProject, Git, hasProject, Journal, repositoryTop } from "@planmesh/repository";
import { profileOf, TARGET_NAMES } from "@planmesh/targets";
import { type Request, shownFolder } from "./request.ts";

const COPY_SUBJECT = "Add the demo's library";
const HARMLESS = new Set([".git", ".env", ".planmesh", ".DS_Store", "planmesh.config.yaml"]);
const FILLER = new Set("a an the that which with for to of in and build make write create me i want please".split(" "));

export function isVacant(folder: string): boolean {
  return !existsSync(folder) || readdirSync(folder).every((name) => HARMLESS.has(name));
}

function nameFor(text: string): string {
  const plain = text.toLowerCase().normalize("NFD").replaceAll(/\p{M}/gu, "");
  const words = (plain.match(/[a-z0-9]+/g) ?? []).filter((word) => !FILLER.has(word));
  return words.slice(0, 3).join("-").slice(0, 40) || "project";
}

/** The first of `name`, `name-2`, … under `parent` that is vacant, or whose last run was asked for one of `asked`. */
export function freeFolder(parent: string, name: string, asked: readonly unknown[] = []): string {
  for (let number = 1; ; number += 1) {
    const folder = join(parent, number === 1 ? name : `${name}-${number}`);
    if (statSync(folder, { throwIfNoEntry: false })?.isFile()) continue;
    const isOurs = asked.map(fingerprint).includes(new Journal(folder).last()?.asked ?? "");
    if (isOurs || (isVacant(folder) && !existsSync(join(folder, ".planmesh")))) return folder;
  }
}

/** A new project goes into a folder of its own, rather than among other files. Asking again finds that folder again. */
export function inOwnFolder(request: Request, text: string): Request {
  const { options, cwd, notify } = request;
  if (options.C !== undefined || hasProject(cwd)) return request;
  const above = enclosingProject(cwd);
  const sourceFolders = TARGET_NAMES.flatMap((target) => profileOf(target).sourceFolders);
  if (above && isWithin(relative(above, cwd), sourceFolders)) {
    throw new InputError(
      `This folder is part of the project at ${above}. To change that, go there and use: planmesh change "…". For a new project, name a folder with -C.`,
    );
  }
  if (isVacant(cwd)) return request;
  const moved = { ...request, folder: freeFolder(cwd, nameFor(text), [text]) };
  notify(`This folder has other files, so the project goes into ${shownFolder(moved)}.`);
  return moved;
}

/** The folder itself, if a project or a run is there; or else the project, or the top, of the repository around it. */
export function projectFolder(folder: string): string {
  if (!existsSync(folder) || hasProject(folder) || existsSync(new Journal(folder).folder)) return folder;
  const top = repositoryTop(folder);
  if (!top) return folder;
  const above = enclosingProject(folder);
  return above && !relative(top, above).startsWith("..") ? above : top;
}

/** Makes a vacant folder a repository of its own, so that what is built there is committed to no repository around it. */
export async function keepApart(folder: string): Promise<void> {
  if (!isVacant(folder) || existsSync(join(folder, ".git"))) return;
  mkdirSync(folder, { recursive: true });
  if (repositoryTop(folder)) await new Git(folder).run(["init", "--quiet", "--initial-branch=main"]);
}

/** Makes a repository of a copy of some files, unless the folder is that copy. Gives the number of commits since. */
export async function copyRepository(files: string, folder: string): Promise<number> {
  const git = new Git(folder);
  if (isVacant(folder) && !existsSync(join(folder, ".git"))) {
    cpSync(files, folder, { recursive: true });
    await git.run(["init", "--quiet", "--initial-branch=main"]);
    await git.identity();
    await git.run(["add", "--", ...readdirSync(files)]);
    await git.run(["commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message", COPY_SUBJECT]);
  }
  const subjects = existsSync(join(folder, ".git")) ? (await git.ask("log", "--format=%s"))?.split("\n") : undefined;
  if (subjects?.at(-1) !== COPY_SUBJECT) throw new InputError(`${folder} is in use. Name an empty folder with -C.`);
  return subjects.length - 1;
}

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { InputError, messageOf } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";
import type { Environment } from "@planmesh/settings";
import { readProject } from "../folders.ts";
import { type CommitTask, isUrl, repositoryName } from "./commit-task.ts";

/** Enough to show how the project words its commits. */
const EARLIER_COMMITS = 20;

export interface RealCommit {
  id: string;
  message: string;
  /** A repository at the commit's parent, which holds nothing later: no object, tag, remote or log entry. */
  start: string;
  before: Files;
  after: Files;
}

interface Place {
  /** A folder of clones, by name, which stand in for URLs. */
  repositories?: string | undefined;
  environment: Environment;
  signal: AbortSignal;
}

function sourceOf({ repository }: CommitTask, repositories: string | undefined): string {
  if (isUrl(repository) && repositories === undefined) return repository;
  const path = isUrl(repository) ? join(repositories ?? "", repositoryName(repository)) : repository;
  if (existsSync(path)) return path;
  const fix = isUrl(repository) ? `Clone ${repository} there.` : "Give the path or the URL of a git repository.";
  throw new InputError(`${path} does not exist. ${fix}`);
}

/** Fetches the commit, and leaves in the empty folder `scratch` only its parent's repository. */
export async function fetchCommit(task: CommitTask, scratch: string, place: Place): Promise<RealCommit> {
  const source = sourceOf(task, place.repositories);
  const own = Object.entries(place.environment).filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE)$/.test(name));
  const git = async (cwd: string, ...words: string[]): Promise<string> => {
    const options = { cwd, env: { ...Object.fromEntries(own), GIT_TERMINAL_PROMPT: "0" }, signal: place.signal };
    const settings = ["-c", `core.hooksPath=${devNull}`, "-c", "protocol.version=2"];
    const { stdout } = await promisify(execFile)("git", [...settings, ...words], options).catch((error: unknown) => {
      place.signal.throwIfAborted();
      const said = String(Object(error).stderr || messageOf(error)).trim();
      const fix = isUrl(source) ? "Give the commit's full id, or a clone's path." : "Check the commit's id.";
      throw new InputError(`The commit ${task.commit} can't be read from ${source}. ${fix}\n${said}`);
    });
    return stdout.trim();
  };
  const copy = async (name: string, from: string, commit: string, depth: number): Promise<string> => {
    const folder = join(scratch, name);
    await mkdir(folder);
    await git(folder, "init", "--quiet", "--template=", "--initial-branch=main");
    const settings = { "core.autocrlf": "false", "user.name": "Evaluation", "user.email": "evaluation@localhost" };
    for (const setting of Object.entries({ ...settings, "commit.gpgSign": "false" })) {
      await git(folder, "config", ...setting);
    }
    await git(folder, "fetch", "--quiet", "--no-tags", `--depth=${depth}`, "--", from, commit);
    await git(folder, "reset", "--quiet", "--hard", "FETCH_HEAD");
    for (const trace of ["FETCH_HEAD", "logs"]) await rm(join(folder, ".git", trace), { recursive: true, force: true });
    return folder;
  };

  const wanted = isUrl(source) ? task.commit : await git(source, "rev-parse", "--verify", `${task.commit}^{commit}`);
  const later = await copy("commit", source, wanted, EARLIER_COMMITS + 1);
  const [id = "", parents = "", ...message] = (await git(later, "log", "-1", "--format=%H%n%P%n%B")).split("\n");
  const [parent] = parents.split(" ");
  if (!parent) throw new InputError(`The commit ${task.commit} has no parent in ${source}. Choose a later one.`);
  const start = await copy("parent", later, parent, EARLIER_COMMITS);
  const [before, after] = [await readProject(start), await readProject(later)];
  await rm(later, { recursive: true });
  return { id, message: message.join("\n"), start, before, after };
}

import { basename, dirname, resolve } from "node:path";
import { Commands, Plan, RequestText } from "@planmesh/contracts";
import { z } from "zod";
import { checked } from "../task-files.ts";

const CommitFile = z.strictObject({
  /** A path, or a URL that git can fetch. */
  repository: z.string().trim().regex(/^[^-]/, "give a path or a URL"),
  commit: z.string("give its id, in quotes if it is all digits").regex(/^[^-\s]\S*$/, "give a commit's id"),
  /** Without one, the commit's message. */
  request: RequestText.optional(),
  commands: Commands.default({}),
});

/** A real commit, which is asked for on its parent. */
export interface CommitTask extends z.infer<typeof CommitFile> {
  name: string;
}

export const isUrl = (repository: string): boolean => /^[\w+]+:\/\/|^[\w.-]+@[\w.-]+:/.test(repository);
export const repositoryName = (repository: string): string => basename(repository.replace(/\/?\.git\/?$/, ""));

const located = (repository: string, folder: string) => (isUrl(repository) ? repository : resolve(folder, repository));

/** The task in a file, whose own folder is where a repository's path starts. */
export function commitTaskIn(path: string, document: unknown): CommitTask {
  const task = checked(CommitFile, document, path);
  const name = checked(Plan.shape.name, basename(path).replace(/\.ya?ml$/, ""), `Rename the file ${path}`);
  return { ...task, name, repository: located(task.repository, dirname(path)) };
}

/** The task that flags describe. */
export function commitTask(flags: z.input<typeof CommitFile>, cwd: string): CommitTask {
  const task = checked(CommitFile, flags, "The commit to evaluate");
  const repository = located(task.repository, cwd);
  const words = [repositoryName(repository).slice(0, 30), task.commit.slice(0, 12)].join("-").toLowerCase();
  return { ...task, repository, name: words.replace(/[^a-z\d]+/g, "-").replace(/^-|-$/g, "") };
}

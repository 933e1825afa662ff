import type { Project } from "@planmesh/contracts";
import type { Files, Sandbox } from "@planmesh/sandbox";
import { type Packages, type Prepared, rankPassages, toolsOf, type Workspace } from "@planmesh/target-tools";
import { type Inspection, profileOf } from "@planmesh/targets";

const DOCS_TOKENS = 1_500;

/** The files, with the empty ones that the target needs beside them. */
export function workspaceOf(sandbox: Sandbox, project: Project, files: Files, signal?: AbortSignal): Workspace {
  const support = profileOf(project.target).supportFiles([...files.keys()]);
  return {
    sandbox,
    project,
    signal,
    files: new Map([...support.map((path) => [path, new Uint8Array()] as const), ...files]),
  };
}

/** Scaffolds what is missing, merges the packages into the manifest, pins and installs them. */
export async function prepareProject(
  sandbox: Sandbox,
  project: Project,
  files: Files,
  signal?: AbortSignal,
  earlier?: Packages,
): Promise<Prepared> {
  const profile = profileOf(project.target);
  const problems = [...project.packages, ...project.devPackages].flatMap((spec) => profile.checkPackage(spec));
  if (problems.length > 0) return { files: new Map(), problems };
  const driver = project.page && profile.browser?.package;
  const withDriver = <Lists extends Packages>(lists: Lists): Lists =>
    driver && !lists.devPackages.some((spec) => spec.split(/[^\w-]/)[0] === driver)
      ? { ...lists, devPackages: [...lists.devPackages, driver] }
      : lists;
  const workspace = { sandbox, project: withDriver(project), files, signal };
  return (await toolsOf(project.target)).prepare(workspace, earlier && withDriver(earlier));
}

/** What the installed packages say of the names and words in `about`. Empty when nothing bears on it. */
export async function lookUpDocs(
  sandbox: Sandbox,
  project: Project,
  files: Files,
  about: string,
  signal?: AbortSignal,
): Promise<string> {
  const tools = await toolsOf(project.target);
  return rankPassages(await tools.passages({ sandbox, project, files, signal }, about), about, DOCS_TOKENS);
}

/** The imports and public exports of each of `paths`. */
export async function inspectFiles(
  sandbox: Sandbox,
  project: Project,
  files: Files,
  paths: readonly string[],
  signal?: AbortSignal,
): Promise<Map<string, Inspection>> {
  return (await toolsOf(project.target)).inspect(workspaceOf(sandbox, project, files, signal), paths);
}

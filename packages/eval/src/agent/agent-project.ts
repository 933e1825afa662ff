import { isUtf8 } from "node:buffer";
import type { Project } from "@planmesh/contracts";
import type { Files, Sandbox } from "@planmesh/sandbox";
import { bytesOf } from "@planmesh/target-tools";
import { profileOf } from "@planmesh/targets";
import { prepareProject, verifyProject } from "@planmesh/verify";
import { entryProblem } from "../hidden/score.ts";
import type { Turn } from "./reply.ts";

/** The project as the agent has it. */
export interface AgentProject {
  project: Project;
  files: Files;
}

/** The files that the agent reads: all text but the lock file and the tools' settings. */
export function visibleTexts({ project, files }: AgentProject): Map<string, string> {
  const { projectFiles } = profileOf(project.target);
  const visible = [...files].filter(
    ([path, bytes]) => isUtf8(bytes) && (path === "README.md" || !projectFiles.includes(path)),
  );
  return new Map(
    visible.sort(([a], [b]) => (a < b ? -1 : 1)).map(([path, bytes]) => [path, Buffer.from(bytes).toString()]),
  );
}

export interface Checked {
  current: AgentProject;
  /** Undefined when the static checks and all of the agent's tests pass. */
  failure: string | undefined;
}

/** Applies a turn, scaffolds and installs what is missing, and runs the same final check as Planmesh does. */
export async function applyTurn(
  sandbox: Sandbox,
  before: AgentProject,
  turn: Turn,
  signal: AbortSignal,
): Promise<Checked> {
  const files = new Map([...before.files].filter(([path]) => !turn.deleted.includes(path)));
  for (const [path, text] of turn.written) files.set(path, bytesOf(text));
  const { target } = before.project;
  for (const path of profileOf(target).supportFiles([...files.keys()])) files.set(path, new Uint8Array());
  const entry = turn.entry ?? before.project.entry;
  const badEntry = entry === undefined ? undefined : entryProblem(target, entry, [...files.keys()]);
  const wished = { ...before.project, entry, packages: [...before.project.packages, ...turn.packages] };

  const prepared = await prepareProject(sandbox, badEntry ? { ...wished, entry: undefined } : wished, files, signal);
  if (prepared.problems.length > 0) {
    const failure = `No package of this turn was installed. ${prepared.problems.join("\n")}`;
    return { current: { project: { ...before.project, entry }, files }, failure };
  }
  const current = { project: wished, files: new Map([...files, ...prepared.files]) };
  const { passed, account } = await verifyProject(
    sandbox,
    wished,
    current.files,
    { frozen: {}, acceptance: [], lenient: true },
    signal,
  );
  const failure = [badEntry, passed ? undefined : account || "The tests failed."].filter(Boolean).join("\n");
  return { current, failure: failure || undefined };
}

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  Commands,
  describeIssues,
  GRAPH_FILE,
  InputError,
  LOCK_FILE,
  NO_SPENDING,
  type ProjectSettings,
  type Report,
  type Spending,
} from "@planmesh/contracts";
import { buildReport, parseProjectFile } from "@planmesh/graph";
import { type Delivered, Journal, readWorkingCopy, repositoryTop, type WorkingCopy } from "@planmesh/repository";
import { decodeText } from "@planmesh/text";
import { commandLine, type Request } from "./request.ts";
import { withTurn } from "./turns.ts";

export function withProject<Value>(request: Request, use: (project: WorkingCopy) => Promise<Value>): Promise<Value> {
  return withTurn(request, async () => use(await readProject(request)));
}

export function readProject(request: Request): Promise<WorkingCopy> {
  if (!plainRepository(request.folder)) return readWorkingCopy(request.folder);
  throw new InputError(
    `There is no ${GRAPH_FILE} with components in ${request.folder}. Change this repository with: ${commandLine(request, 'change "…"')}; or start a project with: planmesh build "what you want"`,
  );
}

/** For a git repository with no graph, what is in its short `planmesh.yaml`, if any. Otherwise nothing. */
export function plainRepository(folder: string): Partial<ProjectSettings> | undefined {
  const path = join(folder, GRAPH_FILE);
  if (!existsSync(path)) return existsSync(join(folder, ".git")) ? {} : undefined;
  if (existsSync(join(folder, LOCK_FILE)) || !repositoryTop(folder)) return undefined;
  return parseProjectFile(decodeText(readFileSync(path), GRAPH_FILE)).settings;
}

/** What `--install`, `--test` and `--check` give. */
export function givenCommands({ options: { install, test, check: checks } }: Request): Commands | undefined {
  const given = Object.entries({ install, test, checks }).filter(([, value]) => value !== undefined);
  const { data, error } = Commands.safeParse(Object.fromEntries(given));
  if (error) throw new InputError(`The commands can't be used: ${describeIssues(error)}.`);
  return given.length > 0 ? data : undefined;
}

/** The command that continues the folder's run. A repository with no graph has nothing to build. */
export function continuingCommand({ folder }: Request): string {
  const last = new Journal(folder).last();
  return last?.backlog || (last?.change && plainRepository(folder)) ? "resume" : "build";
}

export function leftOutNotice(paths: readonly string[]): string {
  const more = paths.length > 5 ? `, and ${paths.length - 5} more` : "";
  return `Left out as secret, too large or oddly named: ${paths.slice(0, 5).join(", ")}${more}`;
}

export function isLastRun({ folder }: Request, run: string): boolean {
  return new Journal(folder).last()?.run === run;
}

/** What a build would do. */
export interface Staleness {
  upToDate: boolean;
  components: { id: string; action: "write" | "test"; reasons: string[] }[];
  /** Files of components that are gone. */
  removed: string[];
}

export function stalenessOf({ assessment: { upToDate, components, obsolete } }: WorkingCopy): Staleness {
  const stale = [...components].flatMap(([id, { rewrite, recheck }]): Staleness["components"] => {
    if (rewrite.length > 0) return [{ id, action: "write", reasons: rewrite }];
    return recheck.length > 0 ? [{ id, action: "test", reasons: recheck }] : [];
  });
  return { upToDate, components: stale, removed: obsolete };
}

export function mergeCommand({ branch, unrelated }: Pick<Delivered, "branch" | "unrelated">): string {
  return `git merge ${unrelated ? "--allow-unrelated-histories " : ""}${branch}`;
}

export function waitingNotice(waiting: Pick<Delivered, "branch" | "unrelated">): string {
  return `The last run's result waits on the branch ${waiting.branch}. Take it with: ${mergeCommand(waiting)}`;
}

/** A report on what the folder holds now. */
export function withScreenshot(folder: string, report: Report): Report {
  return { ...report, screenshotFile: new Journal(folder).screenshot() };
}

export function projectReport({ graph, assessment }: WorkingCopy, spending: Spending = NO_SPENDING): Report {
  return buildReport({ graph, built: assessment.components, verified: assessment.upToDate, spending });
}

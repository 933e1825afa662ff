import { GRAPH_FILE, InputError, type Submission } from "@planmesh/contracts";
import { didYouMean } from "@planmesh/graph";
import {
  checkBranchName,
  enclosingProject,
  hasProject,
  historyOf,
  Journal,
  readRepository,
  type WorkingCopy,
} from "@planmesh/repository";
import { inOwnFolder } from "./folders.ts";
import { firstRun, runOn, runToContinue } from "./new-run.ts";
import type { Outcome } from "./outcome.ts";
import {
  givenCommands,
  leftOutNotice,
  plainRepository,
  projectReport,
  readProject,
  stalenessOf,
  waitingNotice,
} from "./project.ts";
import { commandLine, quoted, type Request } from "./request.ts";
import type { Work } from "./run.ts";
import { withTurn } from "./turns.ts";

/** A build with nothing to do loads none of what a run needs. */
async function execute(request: Request, work: Work): Promise<Outcome> {
  return (await import("./run.ts")).execute(request, work);
}

async function mentionDroppedRun(request: Request, { graph }: WorkingCopy): Promise<void> {
  const journal = new Journal(request.folder);
  const waiting = await journal.waitingBranch();
  if (waiting) return request.notify(waitingNotice(waiting), "warning");
  const { change: text, closed, planOnly } = journal.last() ?? {};
  if (!text || closed || planOnly || graph.changes.includes(text)) return;
  const again = commandLine(request, `change ${quoted(text)}`);
  request.notify(
    `Your last change was not made, and the project has been edited since. Ask again with: ${again}`,
    "warning",
  );
}

async function buildProject(request: Request): Promise<Outcome> {
  const { folder, options } = request;
  const project = await readProject(request);
  const { target } = project.graph;
  if (options.target && options.target !== target)
    throw new InputError(`This project's target is ${target}. For ${options.target}, start a new one with -C.`);
  const continued = await runToContinue(request, { project });
  if (!continued) await mentionDroppedRun(request, project);
  const staleness = stalenessOf(project);
  if (options.dryRun) return { kind: "dry-run", folder, staleness, unfinished: continued?.run };
  if (staleness.upToDate && !continued && !options.input && !options.acceptance)
    return { kind: "up-to-date", folder, report: projectReport(project) };
  const needsModel = !continued && staleness.components.some(({ action }) => action === "write");
  return execute(request, { continued, needsModel, fresh: await runOn(request, project, {}) });
}

async function buildRequirement(request: Request, text: string): Promise<Outcome> {
  const { folder } = request;
  if (hasProject(folder)) {
    const { graph } = await readProject(request);
    if (graph.request.trim() === text.trim() && request.command !== "plan") return buildProject(request);
    throw new InputError(
      `${folder} holds the project ${graph.name} already. Change it with: ${commandLine(request, 'change "…"')}; or start another with -C DIR.`,
    );
  }
  const fresh = await firstRun(request, text);
  return execute(request, { continued: await runToContinue(request, { fresh }), needsModel: true, fresh });
}

async function buildFolder(request: Request): Promise<Outcome> {
  const change = plainRepository(request.folder) && new Journal(request.folder).last();
  if (change?.change && !change.closed && !change.planOnly && !request.options.dryRun)
    return execute(request, { continued: change, needsModel: false });
  if (change?.change) return buildProject(request);
  const last = hasProject(request.folder) || request.options.dryRun ? undefined : new Journal(request.folder).last();
  if (!last || last.closed || last.base[GRAPH_FILE]) return buildProject(request);
  const continued = await runToContinue(request, {});
  if (continued) return execute(request, { continued, needsModel: false });
  throw new InputError(
    "The unfinished run began with another --target, --input or --acceptance. Leave those out to continue it, or give the requirement again to start anew.",
  );
}

/** Builds a requirement, or only plans it if the command is `plan`. Without one, continues or rebuilds what is stale. */
export function build(given: Request, text?: string): Promise<Outcome> {
  if (text !== undefined && given.options.dryRun)
    throw new InputError(
      `--dry-run lists what is stale in a ${GRAPH_FILE}. To see a requirement's plan first, use: planmesh plan`,
    );
  const request = text === undefined ? given : inOwnFolder(given, text);
  return withTurn(request, async () => {
    const outcome = await (text === undefined ? buildFolder(request) : buildRequirement(request, text));
    // The run that it continued had been asked only for a plan.
    return outcome.kind === "planned" && request.command !== "plan" ? buildProject(request) : outcome;
  });
}

type Revision = Pick<Submission, "change" | "regen">;

async function projectToRevise(request: Request, { change, regen }: Revision): Promise<WorkingCopy> {
  const { folder } = request;
  if (change && !hasProject(folder) && !enclosingProject(folder))
    throw new InputError(`${folder} is not in a git repository. Make it one with: git init; or name another with -C.`);
  const project = await readProject(request);
  const [named, ids] = [(change ?? regen)?.component, Object.keys(project.graph.components)];
  if (named !== undefined && !ids.includes(named))
    throw new InputError(`There is no component "${named}".${didYouMean(named, ids)}`);
  return project;
}

/** Changes any git repository, or writes one component of a project again. */
export function revise(request: Request, revision: Revision): Promise<Outcome> {
  const { folder, options } = request;
  const commands = givenCommands(request);
  return withTurn(request, async () => {
    const isPlain = revision.change && plainRepository(folder);
    if (isPlain && (options.input || options.acceptance || revision.change?.component !== undefined)) {
      throw new InputError(
        `--input, --acceptance and --component need a ${GRAPH_FILE} with components. Put your files in the repository, and name them in the request.`,
      );
    }
    const repository = isPlain ? await readRepository(folder) : undefined;
    const project = repository ?? (await projectToRevise(request, revision));
    if (options.branch !== undefined) await checkBranchName(folder, options.branch);
    if (repository?.leftOut.length) request.notify(leftOutNotice(repository.leftOut), "warning");
    const about = { name: repository?.name, history: repository?.history ?? (await historyOf(folder)) };
    const fresh = await runOn(request, project, { ...revision, ...(commands && { commands }) }, about);
    return execute(request, { continued: await runToContinue(request, { project, fresh }), needsModel: true, fresh });
  });
}

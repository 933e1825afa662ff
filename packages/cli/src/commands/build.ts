import { relative } from "node:path";
import { GRAPH_FILE, InputError, type Submission } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { didYouMean, isWithin } from "@planmesh/graph";
import {
  enclosingProject,
  hasProject,
  Journal,
  readGraph,
  readWorkingCopy,
  type WorkingCopy,
} from "@planmesh/repository";
import { profileOf, TARGET_NAMES } from "@planmesh/targets";
import type { Drive } from "../building/drive.ts";
import { firstRun, runOn, unfinishedRun } from "../building/new-run.ts";
import { freeFolder, isVacant, nameFor, requestText } from "../building/request.ts";
import { type Context, commandLine, quoted, shownFolder } from "../context.ts";
import { verifiedLines } from "../display/summary.ts";
import { EXIT } from "../exit.ts";
import { projectReport, staleLines, staleness, waitingLine } from "../standing.ts";

/** A build with nothing to do loads none of what a run needs. */
async function drive(context: Context, plan: Drive): Promise<number> {
  const status = await (await import("../building/drive.ts")).drive(context, plan);
  const onlyPlanned = status === EXIT.done && plan.continued?.planOnly && context.command === "build";
  return onlyPlanned ? buildProject(context) : status;
}

async function mentionDroppedRun(context: Context, { graph }: WorkingCopy): Promise<void> {
  const journal = new Journal(context.folder);
  const waiting = await journal.waitingBranch();
  if (waiting) return context.output.tell(waitingLine(waiting));
  const { change: text, closed } = journal.last() ?? {};
  if (!text || closed || graph.changes.includes(text)) return;
  const again = commandLine(context, `change ${quoted(text)}`);
  context.output.tell([
    ["yellow", "Your last change was not made,"],
    ` and the project has been edited since. Ask again with: ${again}`,
  ]);
}

export async function buildProject(context: Context): Promise<number> {
  const { folder, flags, output } = context;
  const project = await readWorkingCopy(folder);
  if (flags.target && flags.target !== project.graph.target) {
    throw new InputError(
      `This project's target is ${project.graph.target}. For ${flags.target}, start a new one with -C.`,
    );
  }
  const continued = await unfinishedRun(context, project);
  if (!continued) await mentionDroppedRun(context, project);
  const stale = staleness(project);
  if (flags.dryRun) {
    const note = continued ? [`Run ${continued.run} is unfinished, and a build would continue it.`] : [];
    output.answer(stale, () => [...staleLines(stale), ...note]);
    return EXIT.done;
  }
  if (stale.upToDate && !continued && !flags.input && !flags.acceptance) {
    output.say(
      [["green", `✓ ${project.graph.name} is up to date.`]],
      ...verifiedLines(context, projectReport(project)),
    );
    return EXIT.done;
  }
  const needsModel = !continued && stale.components.some(({ action }) => action === "write");
  return drive(context, { continued, needsModel, fresh: () => runOn(context, project, {}) });
}

/** A new project goes into a folder of its own, rather than among other files. Asking again finds that folder again. */
function placed(context: Context, text: string): Context {
  const { flags, cwd, output } = context;
  if (flags.C !== undefined || hasProject(cwd)) return context;
  const above = enclosingProject(cwd);
  const sourceFolders = TARGET_NAMES.flatMap((target) => profileOf(target).sourceFolders);
  if (above && isWithin(relative(above, cwd), sourceFolders)) {
    throw new InputError(
      `This folder is part of the project at ${above}. To change that, go there and use: planmesh change "…". For a new project, name a folder with -C.`,
    );
  }
  if (isVacant(cwd)) return context;
  const isOurs = (folder: string): boolean => new Journal(folder).last()?.asked === fingerprint(text);
  const moved = { ...context, folder: freeFolder(cwd, nameFor(text), isOurs) };
  output.tell(`This folder has other files, so the project goes into ${shownFolder(moved)}.`);
  return moved;
}

export async function buildRequirement(context: Context, text: string, answers?: string[][]): Promise<number> {
  const { folder } = context;
  if (hasProject(folder)) {
    const { graph } = await readWorkingCopy(folder);
    if (graph.request.trim() === text.trim() && context.command !== "plan") return buildProject(context);
    throw new InputError(
      `${folder} holds the project ${graph.name} already. Change it with: ${commandLine(context, 'change "…"')}; or start another with -C DIR.`,
    );
  }
  const fresh = await firstRun(context, text);
  const unfinished = await unfinishedRun(context);
  const continued =
    unfinished?.asked === fresh.asked && (unfinished.planOnly || !fresh.planOnly) ? unfinished : undefined;
  return drive(context, { continued, needsModel: true, fresh: async () => fresh, answers });
}

export async function build(context: Context, words: string[]): Promise<number> {
  const text = await requestText(context, words);
  if (text !== undefined && context.flags.dryRun) {
    throw new InputError(
      `--dry-run lists what is stale in a ${GRAPH_FILE}. To see a requirement's plan first, use: planmesh plan`,
    );
  }
  if (text !== undefined) return buildRequirement(placed(context, text), text);
  const last = hasProject(context.folder) || context.flags.dryRun ? undefined : new Journal(context.folder).last();
  if (!last || last.closed || last.base[GRAPH_FILE]) return buildProject(context);
  const continued = await unfinishedRun(context);
  if (continued) return drive(context, { continued, needsModel: false });
  throw new InputError(
    "The unfinished run began with another --target, --input or --acceptance. Leave those out to continue it, or give the requirement again to start anew.",
  );
}

export async function plan(context: Context, words: string[]): Promise<number> {
  const text = await requestText(context, words);
  if (text === undefined) throw new InputError('Say what to plan: planmesh plan "what you want", or --file PATH.');
  return buildRequirement(placed(context, text), text);
}

/** Tests that a person has edited are frozen first, so that a revision can be held to keeping them. */
async function withTestsFrozen(context: Context): Promise<WorkingCopy> {
  const project = await readWorkingCopy(context.folder);
  const components = [...project.assessment.components.values()];
  const unfrozen = components.some(({ tests, suite }) => tests?.author === "person" && !suite);
  if (!unfrozen || !project.lock || (await unfinishedRun(context, project))) return project;
  context.output.tell("Some tests were edited by hand, so the project is built as it stands first.");
  const plain = { ...context, flags: { ...context.flags, input: undefined, acceptance: undefined } };
  const status = await drive(plain, { needsModel: false, fresh: () => runOn(plain, project, {}) });
  if (status !== EXIT.done)
    throw new InputError(`The ${context.command} was not begun. Get the build to pass, and ask again.`);
  return readWorkingCopy(context.folder);
}

/** Asking for the same thing again continues the run that was begun for it. */
export async function revise(context: Context, submission: Pick<Submission, "change" | "regen">): Promise<number> {
  const ids = Object.keys((await readGraph(context.folder)).graph.components);
  const named = (submission.change ?? submission.regen)?.component;
  if (named !== undefined && !ids.includes(named))
    throw new InputError(`There is no component "${named}".${didYouMean(named, ids)}`);
  const project = await withTestsFrozen(context);
  const fresh = await runOn(context, project, submission);
  const unfinished = await unfinishedRun(context, project);
  const continued = unfinished?.asked === fresh.asked ? unfinished : undefined;
  return drive(context, { continued, needsModel: true, fresh: async () => fresh });
}

export async function change(context: Context, words: string[]): Promise<number> {
  const text = await requestText(context, words);
  if (text === undefined) throw new InputError('Say what to change: planmesh change "what you want", or --file PATH.');
  return revise(context, { change: { text, component: context.flags.component } });
}

export function regen(context: Context, [component = ""]: string[]): Promise<number> {
  return revise(context, { regen: { component, note: context.flags.note } });
}

import { existsSync } from "node:fs";
import { GRAPH_FILE, InputError, type Submission } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { didYouMean, isWithin } from "@planmesh/graph";
import {
  hasProject,
  Journal,
  type LastRun,
  manifestOf,
  type Project,
  readFiles,
  readProject,
  targetPaths,
} from "@planmesh/repository";
import { profileOf, TARGET_NAMES } from "@planmesh/targets";
import type { Drive, NewRun } from "../building/drive.ts";
import { freeFolder, isVacant, nameFor, requestText, userFiles } from "../building/request.ts";
import { type Context, commandLine, shownFolder } from "../context.ts";
import { verifiedLines } from "../display/summary.ts";
import { EXIT } from "../exit.ts";
import { projectReport, staleLines, staleness } from "../standing.ts";

/** A build with nothing to do loads none of what a run needs. */
async function drive(context: Context, plan: Drive): Promise<number> {
  return (await import("../building/drive.ts")).drive(context, plan);
}

/** The folder's unfinished run, unless the project has been edited since it began. */
export async function unfinishedRun(folder: string, project?: Project): Promise<LastRun | undefined> {
  const last = new Journal(folder).last();
  if (!last || last.closed) return undefined;
  if (!project) return last.base[GRAPH_FILE] ? undefined : last;
  return fingerprint(project.manifest) === fingerprint(last.base) ? last : undefined;
}

async function runOn(context: Context, project: Project, submission: Submission): Promise<NewRun> {
  const { files, inputs, acceptance } = await userFiles(context);
  const base = { ...manifestOf(await readFiles(context.folder, files.keys())), ...project.manifest };
  const asked = fingerprint(submission);
  return {
    submission: { ...submission, inputs, acceptance },
    files: new Map([...project.files, ...files]),
    base,
    asked,
  };
}

async function firstRun(context: Context, text: string): Promise<NewRun> {
  const { folder, flags, command } = context;
  const { files, inputs, acceptance } = await userFiles(context);
  const targets = flags.target ? [flags.target] : TARGET_NAMES;
  const candidates = existsSync(folder) ? await Promise.all(targets.map((target) => targetPaths(folder, target))) : [];
  const present = await readFiles(folder, [...candidates.flat(), ...files.keys()]);
  const sources = targets.flatMap((target) => profileOf(target).sourceFolders);
  const foreign = [...present.keys()].find(
    (path) => !isWithin(path, [...sources, ...files.keys(), "README.md", ".gitignore"]),
  );
  if (foreign) {
    throw new InputError(
      `${folder} has a ${foreign} already, and a new build overwrites nothing. Choose another folder with -C; or describe that project in a ${GRAPH_FILE}.`,
    );
  }
  const submission = { text, target: flags.target, inputs, acceptance, planOnly: command === "plan" };
  return { submission, files: new Map([...files, ...present]), base: manifestOf(present), asked: fingerprint(text) };
}

export async function buildProject(context: Context): Promise<number> {
  const { folder, flags, output } = context;
  const project = await readProject(folder);
  if (flags.target && flags.target !== project.graph.target) {
    throw new InputError(
      `This project's target is ${project.graph.target}. For ${flags.target}, start a new one with -C.`,
    );
  }
  const continued = await unfinishedRun(folder, project);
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
  if (flags.C !== undefined || isVacant(cwd) || hasProject(cwd)) return context;
  const isOurs = (folder: string): boolean => new Journal(folder).last()?.asked === fingerprint(text);
  const moved = { ...context, folder: freeFolder(cwd, nameFor(text), isOurs) };
  output.tell(`This folder has other files, so the project goes into ${shownFolder(moved)}.`);
  return moved;
}

export async function buildRequirement(context: Context, text: string, answers?: string[][]): Promise<number> {
  const { folder } = context;
  if (hasProject(folder)) {
    const { graph } = await readProject(folder);
    if (graph.request.trim() === text.trim() && context.command !== "plan") return buildProject(context);
    throw new InputError(
      `${folder} holds the project ${graph.name} already. Change it with: ${commandLine(context, 'change "…"')}; or start another with -C DIR.`,
    );
  }
  const fresh = await firstRun(context, text);
  const unfinished = await unfinishedRun(folder);
  const continued = unfinished?.asked === fresh.asked ? unfinished : undefined;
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
  const continued =
    hasProject(context.folder) || context.flags.dryRun ? undefined : await unfinishedRun(context.folder);
  return continued ? drive(context, { continued, needsModel: false }) : buildProject(context);
}

export async function plan(context: Context, words: string[]): Promise<number> {
  const text = await requestText(context, words);
  if (text === undefined) throw new InputError('Say what to plan: planmesh plan "what you want", or --file PATH.');
  return buildRequirement(placed(context, text), text);
}

/** Asking for the same thing again continues the run that was begun for it. */
export async function revise(context: Context, submission: Pick<Submission, "change" | "regen">): Promise<number> {
  const project = await readProject(context.folder);
  const ids = Object.keys(project.graph.components);
  const named = (submission.change ?? submission.regen)?.component;
  if (named !== undefined && !ids.includes(named))
    throw new InputError(`There is no component "${named}".${didYouMean(named, ids)}`);
  const fresh = await runOn(context, project, submission);
  const unfinished = await unfinishedRun(context.folder, project);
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

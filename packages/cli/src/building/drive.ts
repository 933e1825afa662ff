import { type Client, emptyView, newRunName } from "@planmesh/client";
import {
  DEFAULT_CONCURRENCY,
  InputError,
  LIMITS,
  MODEL_ROLES,
  NotFoundError,
  type RunLimits,
  WorkerRole,
} from "@planmesh/contracts";
import { checkReachable, modelSettings, requireModels } from "@planmesh/model";
import { Journal, type LastRun } from "@planmesh/repository";
import { findOwner } from "@planmesh/servers";
import { numberSetting } from "@planmesh/settings";
import type { Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { withModel } from "../system/local-model.ts";
import { type System, withSystem } from "../system/system.ts";
import { askPerson, canAsk } from "./ask.ts";
import { finish } from "./finish.ts";
import { followRun } from "./follow.ts";
import type { NewRun } from "./new-run.ts";

export interface Drive {
  /** The folder's last run, to continue. */
  continued?: LastRun | undefined;
  /** The run to start if there is none to continue, or if the system no longer has it. */
  fresh?: (() => Promise<NewRun>) | undefined;
  /** A model is sure to be asked, so a missing or unreachable one is reported before anything starts. */
  needsModel: boolean;
  /** A decision to send to the continued run. */
  decide?: (client: Client, run: string) => Promise<unknown>;
  /** Answers that are known beforehand, a list for each round of questions. */
  answers?: string[][] | undefined;
}

export function limitsOf({ environment }: Context): RunLimits {
  const limits = {
    maxTokens: numberSetting(environment, "PLANMESH_MAX_TOKENS", { min: 1, integer: true }),
    maxCost: numberSetting(environment, "PLANMESH_MAX_COST", { min: 1e-9 }),
    concurrency: numberSetting(environment, "PLANMESH_CONCURRENCY", { min: 1, max: LIMITS.concurrency, integer: true }),
  };
  return Object.fromEntries(Object.entries(limits).filter(([, value]) => value !== undefined));
}

async function checkModels(context: Context): Promise<void> {
  const { environment } = context;
  requireModels(environment);
  const unpriced = MODEL_ROLES.map((role) => modelSettings(environment, role)).find(({ price }) => !price);
  if (unpriced && limitsOf(context).maxCost !== undefined) {
    throw new InputError(
      `The price of ${unpriced.model} is unknown, so --max-cost can't be kept. Set PLANMESH_PRICE=INPUT,OUTPUT (US dollars for a million tokens), or use --max-tokens.`,
    );
  }
  await checkReachable(environment);
}

function unlessMissing(error: unknown): undefined {
  if (!(error instanceof NotFoundError)) throw error;
}

async function begin(
  context: Context,
  { client, isOwn }: System,
  journal: Journal,
  plan: Drive,
): Promise<{ last: LastRun; shownUntil: number }> {
  const { flags } = context;
  const limits = { ...(isOwn && { concurrency: DEFAULT_CONCURRENCY }), ...limitsOf(context) };
  const model = isOwn ? undefined : flags.model;
  const earlier = plan.continued ?? journal.last();
  const standing =
    earlier && !earlier.closed ? await client.query("status", { run: earlier.run }).catch(unlessMissing) : undefined;
  if (plan.continued && standing && standing.status !== "cancelled") {
    await plan.decide?.(client, standing.run);
    await client.command(standing.run, "resume", {
      ...limits,
      ...(flags.yes && { yes: true }),
      model,
      workersLost: isOwn,
    });
    return { last: plan.continued, shownUntil: standing.sequence };
  }
  if (!plan.fresh)
    throw new InputError('There is no run to continue here. Start one with: planmesh build "what you want"');
  const { submission, files, ...remembered } = await plan.fresh();
  const last = { ...remembered, run: newRunName(), closed: false };
  // It is remembered first, so that a crash can leave no run that the folder does not know of.
  await journal.remember(last);
  await client
    .submit({ ...submission, ...limits, run: last.run, yes: flags.yes, model }, files)
    .catch(async (error: unknown) => {
      if (error instanceof InputError) await journal.remember(earlier ?? { ...last, closed: true });
      throw error;
    });
  if (standing?.status === "running" || standing?.status === "paused") {
    context.output.tell(`Run ${standing.run} was unfinished, and is cancelled in favour of this one.`);
    await client.command(standing.run, "cancel", {});
  }
  return { last, shownUntil: 0 };
}

async function conduct(context: Context, system: System, plan: Drive): Promise<number> {
  const { client } = system;
  const journal = new Journal(context.folder);
  const { last, shownUntil } = await begin(context, system, journal, plan);
  await system.start(WorkerRole.options);
  const view = emptyView(last.run);
  const record = journal.recorder(last.run);
  const known = [...(plan.answers ?? [])];
  for (;;) {
    await followRun(context, client, view, { shownUntil, record });
    if (context.signal.aborted || (view.questions.length === 0 && !view.proposal)) break;
    if (plan.answers && !view.proposal) await client.command(last.run, "answer", { answers: known.shift() ?? [] });
    else if (!canAsk()) break;
    else if (!(await askPerson(context, client, view))) return EXIT.interrupted;
  }
  return finish(context, client, view, journal, last);
}

/** Starts or continues a run, shows it, puts its questions to the user, and delivers its result. */
export async function drive(given: Context, plan: Drive): Promise<number> {
  const { flags, environment, folder } = given;
  limitsOf(given);
  const elsewhere = Boolean(environment.NATS_URL) || (await findOwner(new Journal(folder).folder))?.command === "up";
  if (elsewhere && (flags.record || flags.replay || flags.sandbox || flags.model?.startsWith("local:"))) {
    throw new InputError(
      "--record, --replay, --sandbox and local models belong to the workers, which run elsewhere. Give them to planmesh serve or planmesh up.",
    );
  }
  const run = async (context: Context): Promise<number> => {
    if (plan.needsModel && !elsewhere) await checkModels(context);
    return withSystem(context, plan.decide ? "joining" : "building", (system) => conduct(context, system, plan));
  };
  return elsewhere ? run(given) : withModel(given, run);
}

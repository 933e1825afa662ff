import type { Client } from "@planmesh/client";
import { InputError } from "@planmesh/contracts";
import { holdingCommand, withSystem } from "@planmesh/host/system";
import { Git, Journal, type WorkingCopy } from "@planmesh/repository";
import { recordRun } from "./follow.ts";
import type { Outcome } from "./outcome.ts";
import { plainRepository, withProject } from "./project.ts";
import { commandLine, type Request } from "./request.ts";
import { execute, limitsOf, unlessMissing } from "./run.ts";
import { withTurn } from "./turns.ts";

/** Sends a decision. If the run is this folder's, and no other command is following it, this one does so to its end. */
async function decide(
  request: Request,
  send: (client: Client, run: string) => Promise<unknown>,
  approves = false,
): Promise<Outcome> {
  const { folder } = request;
  const last = new Journal(folder).last();
  const run = request.options.run ?? (last?.closed ? undefined : last?.run);
  if (!run) throw new InputError("No run here waits for you. Name a project with -C, or a run with --run.");
  const isItem = last?.backlog && !last.closed && run.startsWith(`${last.run}-`);
  if (last && (run === last.run || isItem) && ((await holdingCommand(request)) ?? "up") === "up") {
    const continued = approves ? { ...last, planOnly: false } : last;
    return withTurn(request, () => execute(request, { continued, needsModel: false, decide: send }));
  }
  await withSystem(request, "joining", ({ client }) => send(client, run));
  return { kind: "sent", folder, run };
}

export function answer(request: Request, answers: string[]): Promise<Outcome> {
  const given = answers.length > 0 || request.options.yes;
  if (!given && !request.ask) {
    throw new InputError(
      `Give one answer for each question, or --yes for the suggestions. See them with: ${commandLine(request, "status")}`,
    );
  }
  return decide(request, async (client, run) => given && client.command(run, "answer", { answers }));
}

export function approve(request: Request): Promise<Outcome> {
  return decide(request, (client, run) => client.command(run, "approve", {}), true);
}

export function resume(request: Request): Promise<Outcome> {
  const { model } = request.options;
  const options = { ...limitsOf(request), model: request.environment.NATS_URL ? model : undefined };
  return decide(
    request,
    (client, run) => client.command(run, "resume", { ...options, yes: request.options.yes }),
    request.options.yes,
  );
}

export async function cancel(request: Request, named: string | undefined): Promise<{ run: string }> {
  const journal = new Journal(request.folder);
  const last = journal.last();
  const run = named ?? (last?.closed ? undefined : last?.run);
  if (!run) throw new InputError("No run here is unfinished. Name a project with -C, or a run.");
  await withSystem(request, "joining", async ({ client, isOwn }) => {
    const undelivered =
      run === last?.run && !last.closed && (await client.query("status", { run })).status === "succeeded";
    if (!undelivered) await client.command(run, "cancel", {});
    if (run !== last?.run) return;
    await journal.remember({ ...last, closed: true });
    // A command that is following the run records its end, and then stops the servers.
    if (isOwn || request.environment.NATS_URL || (await holdingCommand(request)) === "up")
      await recordRun(journal, client, run);
  });
  return { run };
}

/** The sign-off is a tag, so that it travels with the repository and leaves the lock alone. */
async function tagAccepted(request: Request, { graph, assessment, manifest }: WorkingCopy): Promise<string> {
  if (!assessment.upToDate)
    throw new InputError(`The project is not verified as it stands. First run: ${commandLine(request, "build")}`);
  const git = new Git(request.folder);
  const [edited] = await git.uncommitted(Object.keys(manifest));
  if (edited) throw new InputError(`${edited} is not committed, and a sign-off is of a commit. Commit it first.`);
  const tag = `accepted/${(await git.head())?.slice(0, 12)}`;
  await git.identity();
  if (!(await git.ask("tag", "--list", tag))) {
    await git.run(["tag", "--annotate", "--file=-", tag], `Accept ${graph.name}\n\n${request.options.note ?? ""}`);
  }
  return tag;
}

export async function accept(request: Request, named: string | undefined): Promise<{ run?: string; tag?: string }> {
  const journal = new Journal(request.folder);
  const isProject = named === undefined && !plainRepository(request.folder);
  const tag = isProject ? await withProject(request, (project) => tagAccepted(request, project)) : undefined;
  const last = journal.last();
  const succeededHere =
    last?.closed && !last.backlog && journal.events(last.run).some(({ type }) => type === "planmesh.run.succeeded");
  const run = named ?? (succeededHere ? last.run : undefined);
  if (!run && !tag) throw new InputError("No change has been delivered here. Name a project with -C, or a run.");
  if (!run) return { tag };
  const accepting = withSystem(request, "joining", async ({ client }) => {
    await client.command(run, "accept", { note: request.options.note });
    if (run === last?.run) await recordRun(journal, client, run);
  });
  // The tag stands, even if the run has expired.
  await (tag ? accepting.catch(unlessMissing) : accepting);
  return { run, tag };
}

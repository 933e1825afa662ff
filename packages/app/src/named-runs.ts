import { basename } from "node:path";
import { type Client, emptyView, type RunView } from "@planmesh/client";
import { InputError, type Manifest, type RunResult } from "@planmesh/contracts";
import { withSystem } from "@planmesh/host/system";
import { type Delivered, hasProject, Journal, readGraph } from "@planmesh/repository";
import { deliverResult } from "./delivery.ts";
import { freeFolder, isVacant, projectFolder } from "./folders.ts";
import { followRun, recordRun } from "./follow.ts";
import { continuingCommand, plainRepository } from "./project.ts";
import { pullProject } from "./projects.ts";
import { commandLine, type Request } from "./request.ts";
import { withTurn } from "./turns.ts";

/** Follows a run from its start, until it pauses or ends. */
export function watch(request: Request, named: string | undefined): Promise<RunView> {
  return withSystem(request, "joining", async ({ client, isOwn }) => {
    const run =
      named ?? new Journal(request.folder).last()?.run ?? (await client.query("runs", { limit: 1 })).runs[0]?.run;
    if (!run) throw new InputError("There are no runs to watch.");
    if (isOwn && (await client.query("status", { run })).status === "running") {
      throw new InputError(
        `Run ${run} was interrupted, and nothing works on it. Continue it with: ${commandLine(request, continuingCommand(request))}`,
      );
    }
    const view = emptyView(run);
    await followRun(request, client, view);
    return view;
  });
}

/** What the run started from, if the folder holds a project that it could have started from. */
async function baseOf(folder: string, client: Client, run: string, { source, evidence }: RunResult): Promise<Manifest> {
  if (!source || !(plainRepository(folder) ? evidence : hasProject(folder))) return {};
  return (await client.snapshot(run, source)).manifest;
}

/** In local mode `-C` names the system's folder, which may hold another project than the run's. */
async function destination(
  { folder, cwd, options, environment }: Request,
  { name, evidence }: RunResult,
): Promise<string> {
  const plain = plainRepository(folder);
  const here = plain
    ? evidence && (plain.name ?? basename(folder))
    : hasProject(folder) && (await readGraph(folder)).graph.name;
  const isSameProject = here === name;
  const isChosen = options.C !== undefined && Boolean(environment.NATS_URL);
  return isSameProject || isChosen || isVacant(folder) ? folder : freeFolder(cwd, name);
}

export function pull(
  given: Request,
  run: string,
): Promise<
  | { folder: string; result: RunResult; succeeded: boolean; delivered: Delivered }
  | Awaited<ReturnType<typeof pullProject>>
> {
  return withSystem(given, "joining", async ({ client }) => {
    const { result, status, kind } = await client.query("status", { run });
    if (kind === "project") return pullProject({ ...given, folder: projectFolder(given.folder) }, client, run);
    if (!result)
      throw new InputError(
        `Run ${run} has no result; its status is: ${status}. See: ${commandLine(given, `watch ${run}`)}`,
      );
    const folder = await destination(given, result);
    const request = { ...given, folder };
    const delivered = await withTurn(request, async () =>
      deliverResult(request, client, { run, result, base: await baseOf(folder, client, run, result) }),
    );
    await recordRun(new Journal(folder), client, run);
    return { folder, result, succeeded: status === "succeeded", delivered };
  });
}

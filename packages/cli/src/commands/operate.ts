import { type Client, emptyView } from "@planmesh/client";
import { InputError, Manifest, type RunResult } from "@planmesh/contracts";
import { hasProject, Journal, readGraph } from "@planmesh/repository";
import { blockedLines, deliverResult } from "../building/finish.ts";
import { exitOf, followRun } from "../building/follow.ts";
import { freeFolder, isVacant } from "../building/request.ts";
import { type Context, commandLine } from "../context.ts";
import { costLine, restLines } from "../display/summary.ts";
import { describeSpending } from "../display/words.ts";
import { EXIT } from "../exit.ts";
import { withSystem } from "../system/system.ts";

export async function runs(context: Context): Promise<number> {
  const listed = await withSystem(context, "joining", ({ client }) => client.query("runs", { limit: 200 }));
  const width = Math.max(0, ...listed.runs.map(({ run }) => run.length));
  context.output.answer(listed, () => {
    const lines = listed.runs.map(({ run, kind, status, pause, components, spending, title }) => {
      const columns = [
        run.padEnd(width),
        (pause?.reason ?? (kind === "plan" && status === "succeeded" ? "planned" : status)).padEnd(13),
        `${components.accepted}/${components.total}`.padStart(7),
      ];
      return `${columns.join("  ")}  ${title.slice(0, 40).padEnd(40)}  ${describeSpending(spending)}`;
    });
    return lines.length > 0 ? lines : ["There are no runs."];
  });
  return EXIT.done;
}

export function watch(context: Context, [named]: string[]): Promise<number> {
  return withSystem(context, "joining", async ({ client, isOwn }) => {
    const run =
      named ?? new Journal(context.folder).last()?.run ?? (await client.query("runs", { limit: 1 })).runs[0]?.run;
    if (!run) throw new InputError("There are no runs to watch.");
    if (isOwn && (await client.query("status", { run })).status === "running") {
      throw new InputError(
        `Run ${run} was interrupted, and nothing works on it. Continue it with: ${commandLine(context, "build")}`,
      );
    }
    const view = emptyView(run);
    await followRun(context, client, view);
    const succeeded = [
      "",
      `Run ${run} succeeded: ${costLine(view)}. Get it with: ${commandLine(context, `pull ${run}`)}`,
    ];
    context.output.say(...(view.status === "succeeded" ? succeeded : restLines(context, view)));
    return exitOf(view);
  });
}

/** What the run started from, if the folder holds a project that it could have started from. */
async function baseOf(folder: string, client: Client, run: string, { source }: RunResult): Promise<Manifest> {
  if (!source || !hasProject(folder)) return {};
  return Manifest.parse(JSON.parse(Buffer.from(await client.file(run, source)).toString()));
}

/** In local mode `-C` names the system's folder, which may hold another project than the run's. */
async function destination({ folder, cwd, flags, environment }: Context, { name }: RunResult): Promise<string> {
  const isSameProject = hasProject(folder) && (await readGraph(folder)).graph.name === name;
  const isChosen = flags.C !== undefined && Boolean(environment.NATS_URL);
  return isSameProject || isChosen || isVacant(folder) ? folder : freeFolder(cwd, name, () => false);
}

export function pull(given: Context, [run = ""]: string[]): Promise<number> {
  return withSystem(given, "joining", async ({ client }) => {
    const { result, status } = await client.query("status", { run });
    if (!result)
      throw new InputError(
        `Run ${run} has no result; its status is: ${status}. See: ${commandLine(given, `watch ${run}`)}`,
      );
    const context = { ...given, folder: await destination(given, result) };
    const { folder, output } = context;
    const delivered = await deliverResult(context, client, run, result, await baseOf(folder, client, run, result));
    output.answer({ run, folder, verified: result.verified, ...delivered }, () =>
      delivered.branch
        ? blockedLines(delivered, [])
        : [`${result.name} is in ${folder}, ${result.verified ? "verified" : "not verified"}.`],
    );
    if (status !== "succeeded") return EXIT.failed;
    return delivered.branch ? EXIT.waiting : EXIT.done;
  });
}

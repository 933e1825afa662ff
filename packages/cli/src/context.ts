import { statSync } from "node:fs";
import { resolve } from "node:path";
import { projectFolder } from "@planmesh/app/folders";
import type { Request } from "@planmesh/app/request";
import { finishInterruptedDelivery } from "@planmesh/app/turns";
import { InputError, messageOf, NotFoundError, PlanmeshError } from "@planmesh/contracts";
import { type Environment, loadEnvironment } from "@planmesh/settings";
import { Output } from "./display/output.ts";
import { EXIT } from "./exit.ts";
import type { Flags } from "./flags.ts";

export { commandLine, quoted, shownFolder } from "@planmesh/app/request";

/** A request from a terminal. Its signal aborts on Ctrl-C and SIGTERM. */
export interface Context extends Request {
  options: Flags;
  output: Output;
}

/** These may start something new in the folder that they are given. The others find the project that it lies in. */
const IN_NAMED_FOLDER = new Set(["build", "plan", "demo", "eval", "pull", "up", "serve", "doctor", "merge-graph"]);

function settingsOf(flags: Flags): Environment {
  const settings = {
    PLANMESH_MODEL: flags.model,
    PLANMESH_CONCURRENCY: flags.concurrency,
    PLANMESH_MAX_TOKENS: flags.maxTokens,
    PLANMESH_MAX_COST: flags.maxCost,
    PLANMESH_SANDBOX: flags.sandbox,
    PLANMESH_RECORD: flags.record && resolve(flags.record),
    PLANMESH_REPLAY: flags.replay && resolve(flags.replay),
  };
  return Object.fromEntries(
    Object.entries(settings).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
  );
}

/** The first signal asks for an orderly stop, and a second one does not wait for it. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => {
      firstAt ??= Date.now();
      // npm passes on a Ctrl-C that the terminal has already sent here.
      if (Date.now() - firstAt > 500) process.exit(EXIT.interrupted);
      controller.abort(name);
    });
  }
  return controller.signal;
}

/** Finds a command's folder and settings, and finishes a delivery that was interrupted there. */
export async function contextFor(command: string, flags: Flags, signal: AbortSignal, output: Output): Promise<Context> {
  const cwd = process.cwd();
  const named = resolve(flags.C ?? ".");
  if (statSync(named, { throwIfNoEntry: false })?.isFile())
    throw new InputError(`${named} is a file. Give -C a folder.`);
  const folder = IN_NAMED_FOLDER.has(command) ? named : projectFolder(named);
  const environment = await loadEnvironment({
    folders: [folder, cwd],
    environment: { ...process.env, ...settingsOf(flags) },
  });
  const ask: Request["ask"] = async (...asked) => (await import("./display/ask.ts")).askPerson(output, ...asked);
  const context: Context = {
    ...{ command, options: flags, cwd, folder, environment, signal, output },
    notify: (message, level) => output.note(level ? [["yellow", message]] : message),
    openProgress: async (view, aside) =>
      (await import("./display/progress.ts")).openProgress(view, output, !flags.dryRun, aside),
    ask: process.stdin.isTTY && process.stderr.isTTY ? ask : undefined,
  };
  await finishInterruptedDelivery(context);
  return context;
}

/** Runs a command, and ends the process with its status. */
export async function perform(
  command: string,
  flags: Flags,
  action: (context: Context) => Promise<unknown>,
): Promise<never> {
  const signal = interruption();
  const output = new Output(flags.json ?? false);
  let status: number;
  try {
    const context = await contextFor(command, flags, signal, output);
    const given = await action(context);
    status = typeof given === "number" ? given : EXIT.done;
  } catch (error) {
    const ofTheSystem = error instanceof Error && "syscall" in error;
    const expected = error instanceof PlanmeshError || ofTheSystem;
    if (!signal.aborted)
      output.note(expected || !(error instanceof Error) ? messageOf(error) : (error.stack ?? error.message));
    const usage = error instanceof InputError || error instanceof NotFoundError || ofTheSystem;
    status = signal.aborted ? EXIT.interrupted : usage ? EXIT.usage : EXIT.failed;
  }
  await output.flush();
  process.exit(status);
}

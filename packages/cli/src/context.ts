import { statSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError, messageOf, NotFoundError, PlanmeshError } from "@planmesh/contracts";
import { type Environment, loadEnvironment } from "@planmesh/settings";
import { Output } from "./display/output.ts";
import { EXIT } from "./exit.ts";
import type { Flags } from "./flags.ts";

export interface Context {
  command: string;
  flags: Flags;
  cwd: string;
  /** The project's folder: `-C`, or the current one. */
  folder: string;
  /** Flags, laid over the environment, `.env` and the configuration file. */
  environment: Environment;
  /** Aborts on Ctrl-C and SIGTERM. */
  signal: AbortSignal;
  output: Output;
}

/** Every part of the bundle lies directly in `dist`. */
export const PACKAGE_ROOT = dirname(dirname(fileURLToPath(import.meta.url)));

/** A word that a shell reads back as it is. */
export function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function shownFolder({ cwd, folder }: Context): string {
  const near = relative(cwd, folder);
  return near.startsWith("..") ? folder : near;
}

/** A command as the user would type it from where they are. One that starts workers gets this one's flags for them. */
export function commandLine(context: Context, words: string): string {
  const { model, sandbox, record, replay } = context.flags;
  const working = /^(build|answer|approve|resume|change)\b/.test(words)
    ? { "--model": model, "--sandbox": sandbox, "--record": record, "--replay": replay }
    : {};
  const flags = Object.entries({ ...working, "-C": shownFolder(context) }).flatMap(([flag, value]) =>
    value ? [flag, quoted(value)] : [],
  );
  return [context.environment.PLANMESH_COMMAND ?? "planmesh", words, ...flags].join(" ");
}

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

/** Runs a command, and ends the process with its status. */
export async function perform(
  command: string,
  flags: Flags,
  action: (context: Context) => Promise<number>,
): Promise<never> {
  const signal = interruption();
  const output = new Output(flags.json ?? false);
  const cwd = process.cwd();
  const folder = resolve(flags.C ?? ".");
  let status: number;
  try {
    if (statSync(folder, { throwIfNoEntry: false })?.isFile())
      throw new InputError(`${folder} is a file. Give -C a folder.`);
    const environment = await loadEnvironment({
      folders: [folder, cwd],
      environment: { ...process.env, ...settingsOf(flags) },
    });
    status = await action({ command, flags, cwd, folder, environment, signal, output });
  } catch (error) {
    const ofTheSystem = error instanceof Error && "syscall" in error;
    const expected = error instanceof PlanmeshError || ofTheSystem;
    if (!signal.aborted)
      output.tell(expected || !(error instanceof Error) ? messageOf(error) : (error.stack ?? error.message));
    const usage = error instanceof InputError || error instanceof NotFoundError || ofTheSystem;
    status = signal.aborted ? EXIT.interrupted : usage ? EXIT.usage : EXIT.failed;
  }
  await output.flush();
  process.exit(status);
}

import { browserFix, type CommandResult, type Files, type Sandbox, shellQuote } from "@planmesh/sandbox";
import { scriptFault, type TargetTools, textOf, type Workspace } from "@planmesh/target-tools";
import { z } from "zod";
import script from "./open-page.mjs?raw";

const START_MS = 30_000;
/** For an entry that first compiles the program. */
const COMPILING_START_MS = 240_000;
export const PAGE_LIMITS = { timeMs: COMPILING_START_MS + 90_000, outputBytes: 8 * 1024 ** 2 };

const Seen = z.object({
  errors: z.array(z.string()),
  output: z.string(),
  screenshot: z.string().optional(),
  browserFault: z.string().optional(),
});

export interface Visit {
  /** Script errors and failed requests, each once. */
  errors: string[];
  /** The errors with a headline and the program's output. Empty if there are none. */
  reasons: string[];
  /** Why it was not opened, with the fix. */
  unchecked: string[];
  screenshot?: Uint8Array | undefined;
}

const NOTHING_SEEN: Visit = { errors: [], reasons: [], unchecked: [] };

/** Starts the entry through `run`, and opens its page in Chromium. */
export async function visitPage(
  sandbox: Sandbox,
  { entry, page }: { entry?: string | undefined; page?: string | undefined },
  run: (command: string) => Promise<CommandResult>,
): Promise<Visit> {
  if (!entry || !page) return NOTHING_SEEN;
  const unopened = (why: string): Visit => ({
    ...NOTHING_SEEN,
    unchecked: [`The page ${page} was not opened. ${why}`],
  });
  const fix = await browserFix(sandbox);
  if (fix) return unopened(fix);
  const startMs = /^(node|python)/.test(entry) ? START_MS : COMPILING_START_MS;
  const words = ["node", "--input-type=module", "-e", script, "--", entry, page, String(startMs)];
  const { stdout, stderr, stoppedBy } = await run(words.map(shellQuote).join(" "));
  const line = /^\{"errors".*\}$/m.exec(stdout)?.[0];
  const cut = stoppedBy ? `It ran out of ${stoppedBy}.` : `It ended early. ${stderr.slice(-500)}`;
  const { errors, output, screenshot, browserFault } = Seen.parse(
    line ? JSON.parse(line) : { errors: [cut], output: "" },
  );
  if (browserFault !== undefined) return unopened(`Chromium ended at once. Mend or replace it: ${browserFault.trim()}`);
  const headline = `With \`${entry}\` started, the page ${page} does not load cleanly in a browser:`;
  const printed = output.trim() ? [`The program printed:\n${output}`] : [];
  return {
    errors,
    reasons: errors.length > 0 ? [headline, ...errors, ...printed] : [],
    unchecked: [],
    screenshot: screenshot ? Buffer.from(screenshot, "base64") : undefined,
  };
}

export function visitBuiltPage(tools: TargetTools, workspace: Workspace): Promise<Visit> {
  return visitPage(workspace.sandbox, workspace.project, (command) =>
    tools.runCommand(workspace, command, PAGE_LIMITS),
  );
}

export function drivesBrowser(files: Files, path: string): boolean {
  return /\bCHROMIUM\b/.test(textOf(files, path) ?? "");
}

/** Those of the test files that drive a browser where there is none, and what to say of each. */
export async function unrunnable(
  { sandbox, project, files }: Workspace,
  paths: readonly string[],
): Promise<Map<string, string>> {
  const driving = project.page ? paths.filter((path) => drivesBrowser(files, path)) : [];
  const fix = driving.length > 0 && (await browserFix(sandbox));
  return new Map(fix ? driving.map((path) => [path, `The tests in ${path} drive a browser, and were not run.`]) : []);
}

export async function scriptFaults(files: Files, paths: readonly string[]): Promise<string[]> {
  const scripts = paths.filter((path) => /\.m?js$/.test(path));
  const faults = await Promise.all(scripts.map((path) => scriptFault(path, textOf(files, path) ?? "")));
  return faults.filter((fault) => fault !== undefined);
}

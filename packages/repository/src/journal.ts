import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GRAPH_FILE, LOCK_FILE, Manifest, RunEvent, RunId } from "@planmesh/contracts";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { readStored, statOf, tolerantJson } from "./disk.ts";
import { Git } from "./git.ts";
import { hasCommittedFiles, locate } from "./location.ts";

const JOURNAL_VERSION = 1;

/** The folder's latest run. */
const LastRun = z.object({
  version: z.literal(JOURNAL_VERSION),
  run: RunId,
  /** The fingerprint of what was asked for, so that asking again continues it. */
  asked: z.string(),
  flags: z.array(z.string()).default([]),
  planOnly: z.boolean().default(false),
  /** The user's words, for a change. */
  change: z.string().optional(),
  /** The files on disk that its snapshot holds, until it is closed. */
  base: Manifest,
  /** The branch that the user named for its commit. */
  onto: z.string().optional(),
  /** Where its verified result went, if not into the working tree. */
  branch: z.string().optional(),
  /** Nothing is left to continue or to deliver. */
  closed: z.boolean(),
});
export type LastRun = Omit<z.infer<typeof LastRun>, "version">;

/** A command asks for the last run several times, and checking a large manifest is slow. */
let lastRead: { text: string; run?: LastRun | undefined } = { text: "" };

function isBuiltByPlanmesh(project: string): boolean {
  const [lock, graph] = [join(project, LOCK_FILE), join(project, GRAPH_FILE)];
  return existsSync(lock) || (existsSync(graph) && /\bcomponents"?:/.test(readFileSync(graph, "utf8")));
}

/** `.planmesh`; but a repository that Planmesh did not build gets no trace in its working tree. It never moves. */
function journalFolder(project: string): string {
  const inTree = join(project, ".planmesh");
  const location = existsSync(join(inTree, "runs")) ? undefined : locate(project);
  if (!location) return inTree;
  const underGit = join(location.state, "journal");
  if (existsSync(underGit)) return underGit;
  return existsSync(join(inTree, "last-run.json")) || isBuiltByPlanmesh(project) || !hasCommittedFiles(project)
    ? inTree
    : underGit;
}

/** What a project remembers of its runs, so that looking back needs no server. */
export class Journal {
  readonly folder: string;

  constructor(private readonly project: string) {
    this.folder = journalFolder(project);
  }

  create(): void {
    mkdirSync(join(this.folder, "runs"), { recursive: true, mode: 0o700 });
    const ignore = join(this.folder, ".gitignore");
    if (!statOf(ignore)?.size) writeFileSync(ignore, "*\n");
  }

  last(): LastRun | undefined {
    const path = join(this.folder, "last-run.json");
    const text = existsSync(path) ? readFileSync(path, "utf8") : "";
    if (text !== lastRead.text) lastRead = { text, run: readStored(path, JOURNAL_VERSION, LastRun) };
    return lastRead.run && { ...lastRead.run };
  }

  /** The branch on which the last run's verified result waits, until it is delivered, merged or deleted. */
  async waitingBranch(): Promise<{ branch: string; unrelated: boolean } | undefined> {
    const { branch, closed } = this.last() ?? {};
    if (!branch || closed) return undefined;
    const git = new Git(this.project);
    if (!(await git.ask("branch", "--no-merged", "HEAD", "--list", "--", branch))) return undefined;
    return { branch, unrelated: !(await git.ask("merge-base", "HEAD", branch)) };
  }

  async remember(last: LastRun): Promise<void> {
    this.create();
    const stored = { version: JOURNAL_VERSION, ...last, ...(last.closed && { base: {} }) };
    // A command that joins a run, such as `cancel`, writes this while another has the turn.
    await writeFileAtomic(join(this.folder, "last-run.json"), JSON.stringify(stored));
  }

  /** A function that appends the run's events, leaving out those that are there already. */
  recorder(run: string): (event: RunEvent) => void {
    this.create();
    const recorded = this.events(run).at(-1)?.sequence ?? 0;
    // The line break comes first, so that a line that a crash cut short spoils no other.
    return (event) => {
      if (event.sequence > recorded) appendFileSync(this.eventsFile(run), `\n${JSON.stringify(event)}`);
    };
  }

  events(run: string): RunEvent[] {
    if (!existsSync(this.eventsFile(run))) return [];
    const lines = readFileSync(this.eventsFile(run), "utf8").split("\n");
    return lines.flatMap((line) => RunEvent.safeParse(tolerantJson(line)).data ?? []);
  }

  /** The events of each run, oldest run first. */
  history(): RunEvent[][] {
    const folder = join(this.folder, "runs");
    const runs = existsSync(folder) ? readdirSync(folder).map((name) => this.events(name.replace(/\.jsonl$/, ""))) : [];
    return runs
      .filter((events) => events.length > 0)
      .sort((a, b) => (a[0] as RunEvent).time.localeCompare((b[0] as RunEvent).time));
  }

  private eventsFile(run: string): string {
    return join(this.folder, "runs", `${run}.jsonl`);
  }
}

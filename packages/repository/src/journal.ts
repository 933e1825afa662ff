import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError, Manifest, RunEvent, RunId } from "@planmesh/contracts";
import { z } from "zod";
import { writeWhole } from "./disk.ts";
import { Git } from "./git.ts";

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
  /** The files on disk that its snapshot holds. */
  base: Manifest,
  /** Where its verified result went, if not into the working tree. */
  branch: z.string().optional(),
  /** Nothing is left to continue or to deliver. */
  closed: z.boolean(),
});
export type LastRun = Omit<z.infer<typeof LastRun>, "version">;

/** What a project's `.planmesh` folder remembers of its runs, so that looking back needs no server. */
export class Journal {
  readonly folder: string;

  constructor(project: string) {
    this.folder = join(project, ".planmesh");
  }

  create(): void {
    mkdirSync(join(this.folder, "runs"), { recursive: true, mode: 0o700 });
    writeFileSync(join(this.folder, ".gitignore"), "*\n");
  }

  last(): LastRun | undefined {
    const path = join(this.folder, "last-run.json");
    if (!existsSync(path)) return undefined;
    const stored = tolerantJson(readFileSync(path, "utf8"));
    if (z.object({ version: z.number().gt(JOURNAL_VERSION) }).safeParse(stored).success) {
      throw new InputError(`${path} comes from a newer Planmesh. Upgrade Planmesh.`);
    }
    return LastRun.safeParse(stored).data;
  }

  /** The branch on which the last run's verified result waits, until it is delivered, merged or deleted. */
  async waitingBranch(): Promise<{ branch: string; unrelated: boolean } | undefined> {
    const { branch, closed } = this.last() ?? {};
    if (!branch || closed) return undefined;
    const git = new Git(dirname(this.folder));
    if (!(await git.ask("branch", "--no-merged", "HEAD", "--list", "--", branch))) return undefined;
    return { branch, unrelated: !(await git.ask("merge-base", "HEAD", branch)) };
  }

  async remember(last: LastRun): Promise<void> {
    this.create();
    await writeWhole(join(this.folder, "last-run.json"), JSON.stringify({ version: JOURNAL_VERSION, ...last }));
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

function tolerantJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

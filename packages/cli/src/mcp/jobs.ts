import { EventEmitter, once } from "node:events";
import type { Outcome } from "@planmesh/app/outcome";
import type { RunView } from "@planmesh/client/view";
import { InputError, isFinished, messageOf } from "@planmesh/contracts";
import type { Context } from "../context.ts";
import { describeEvent } from "../display/events.ts";
import { showOutcome } from "../display/outcome.ts";
import { type Line, Output } from "../display/output.ts";
import { firstLine } from "../display/words.ts";

/** Keeps what a terminal would have been shown, since standard output is the protocol's. */
export class Transcript extends Output {
  readonly lines: string[] = [];

  constructor() {
    super(false);
  }

  override print(...lines: Line[]): void {
    for (const line of lines)
      this.lines.push(
        typeof line === "string" ? line : line.map((it) => (typeof it === "string" ? it : it[1])).join(""),
      );
  }

  override note(...lines: Line[]): void {
    this.print(...lines);
  }

  override answer(_value: unknown, lines: () => Line[]): void {
    this.print(...lines());
  }
}

export function describeView({
  run,
  status,
  pause,
  questions,
  proposal,
  failure,
  result,
  spending,
  queue,
}: RunView): object {
  const { evidence, unmet } = result ?? {};
  const changes = queue.size > 0 ? [...queue.values()] : undefined;
  return { run, status, pause, questions, proposal, failure: failure?.reason, evidence, unmet, changes, spending };
}

/** Work that goes on after its tool has answered. It emits `progress` with a line of text, and then `ended`. */
export class Job extends EventEmitter {
  view: RunView | undefined;
  readonly ended: Promise<void>;
  private result: object | Error | undefined;
  private latest = "";

  constructor(context: Context & { output: Transcript }, work: (context: Context) => Promise<Outcome>) {
    super();
    const openProgress: Context["openProgress"] = async (view, aside) => {
      if (!aside) this.view = view;
      this.emit("begun");
      return {
        show: (event) => {
          const [headline] = describeEvent(event) ?? [];
          if (!headline) return;
          this.latest = firstLine(headline);
          this.emit("progress", this.latest);
        },
        close() {},
      };
    };
    const finish = async (): Promise<object> => {
      const outcome = await work({ ...context, openProgress });
      const exitStatus = showOutcome(context, outcome);
      const { commit, onto, branch = onto } = ("delivered" in outcome && outcome.delivered) || {};
      const ofRun = "view" in outcome && outcome.view ? describeView(outcome.view) : { status: "succeeded" };
      const sent = outcome.kind === "sent" && { run: outcome.run, status: "running" };
      const ofList = outcome.kind === "backlog" && { changes: outcome.rows, status: statusOfList(outcome.rows) };
      const summary = context.output.lines.join("\n").trim();
      return { ...ofRun, ...sent, ...ofList, folder: outcome.folder, commit, branch, exitStatus, summary };
    };
    this.ended = finish()
      .catch((error: unknown) => (error instanceof Error ? error : new Error(messageOf(error))))
      .then((result) => {
        this.result = result;
        this.emit("ended");
      });
  }

  get isOver(): boolean {
    return this.result !== undefined;
  }

  /** Resolves once there is a run to name, or an end. */
  async begun(): Promise<void> {
    if (!this.view) await Promise.race([once(this, "begun"), this.ended]);
  }

  /** A run counts as running until its result is committed, and the folder is free for the next tool. */
  report(): object {
    if (this.result instanceof Error) throw this.result;
    return this.result ?? { ...(this.view && describeView(this.view)), status: "running", latest: this.latest };
  }
}

function statusOfList(rows: Extract<Outcome, { kind: "backlog" }>["rows"]): string {
  if (rows.every(({ state }) => state === "landed")) return "succeeded";
  return rows.every(isFinished) ? "failed" : "paused";
}

/** The latest job of each folder. */
export class Jobs {
  private readonly byFolder = new Map<string, Job>();

  constructor(private readonly onProgress: (run: string | undefined, line: string) => void) {}

  async start(
    context: Context & { output: Transcript },
    work: (context: Context) => Promise<Outcome>,
  ): Promise<object> {
    const earlier = this.byFolder.get(context.folder);
    if (earlier && !earlier.isOver) {
      throw new InputError(
        `Run ${earlier.view?.run ?? "of this server"} is under way in ${context.folder}. Wait for it with status, or cancel it. For several changes at once, give them as "items".`,
      );
    }
    const job = new Job(context, work);
    job.on("progress", (line: string) => this.onProgress(job.view?.run, line));
    this.byFolder.set(context.folder, job);
    await job.begun();
    return job.report();
  }

  find(folder: string, run: string | undefined): Job | undefined {
    return run === undefined
      ? this.byFolder.get(folder)
      : [...this.byFolder.values()].find(({ view }) => view?.run === run);
  }

  forget(job: Job): void {
    for (const [folder, other] of this.byFolder) if (other === job) this.byFolder.delete(folder);
  }

  async allEnded(): Promise<void> {
    await Promise.all([...this.byFolder.values()].map(({ ended }) => ended));
  }
}

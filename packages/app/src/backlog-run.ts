import { applyEvent, type Client, emptyView, type RunView } from "@planmesh/client";
import { InputError, isFinished, isUnderWay, NO_SPENDING, type QueueEntry, type RunEvent } from "@planmesh/contracts";
import { type Delivered, Journal, type LastRun } from "@planmesh/repository";
import { getDecision } from "./follow.ts";
import type { BacklogRow, Outcome } from "./outcome.ts";
import { lastPulled, pullLandings, pushHead, shapeOfLandings, untestedNotice } from "./projects.ts";
import type { Request } from "./request.ts";

export interface Item {
  text: string;
  /** Its latest run. */
  run: string | undefined;
  delivered?: Partial<Delivered>;
}

/** Follows a backlog's project, commits what lands there, and puts its items' questions to the user. */
export class BacklogRun {
  private readonly view: RunView;
  private readonly record: (event: RunEvent) => void;
  private shownUntil = 0;
  private pulled = 0;
  /** A landing waits on a branch, and so do all after it. */
  isBlocked = false;

  constructor(
    private readonly request: Request,
    private readonly client: Client,
    private readonly project: string,
    private readonly items: Item[],
  ) {
    this.view = emptyView(project);
    this.record = new Journal(request.folder).recorder(project);
  }

  static rowsOf(items: readonly Item[], queue: ReadonlyMap<string, QueueEntry>): BacklogRow[] {
    return items.map(({ text, run = "", delivered }, place) => {
      const title = text.slice(0, 240).replaceAll(/\s+/g, " ").slice(0, 120);
      const [state, detail] = delivered
        ? (["landed", "in an earlier run"] as const)
        : (["waiting", "to be begun"] as const);
      const unqueued = { run, title, state, detail, returns: 0, unmet: [], spending: NO_SPENDING };
      return { ...unqueued, ...queue.get(run), ...delivered, number: place + 1 };
    });
  }

  /** For a project that an earlier command began: commits what that one left. */
  async catchUp(): Promise<void> {
    this.shownUntil = (await this.client.query("status", { run: this.project })).sequence;
    const { landings } = await this.client.query("queue", { run: this.project });
    this.pulled = await lastPulled(this.request, landings);
    await this.pull();
  }

  /** Brings in what the user has done since. On a system that keeps working, a change may land at any moment. */
  async pushEdits(): Promise<void> {
    try {
      await pushHead(this.request, this.client, this.project, this.pulled);
    } catch (error) {
      const before = this.pulled;
      if (error instanceof InputError) await this.pull();
      if (this.pulled === before) throw error;
      if (!this.isBlocked) await this.pushEdits();
    }
  }

  private async pull(): Promise<void> {
    if (this.isBlocked) return;
    const { landings } = await this.client.query("queue", { run: this.project });
    const { commits } = await pullLandings(this.request, this.client, this.project, landings, this.pulled);
    for (const { run, subject: _subject, ...delivered } of commits) {
      this.pulled = landings.find((landing) => landing.run === run)?.number ?? this.pulled;
      this.isBlocked = delivered.branch !== undefined;
      for (const item of this.items) if (item.run === run) item.delivered = delivered;
    }
  }

  /** One commit's events arrive one by one, so the view counts only when it has them all. */
  private async isAtRest(): Promise<boolean> {
    const { view, client } = this;
    if (view.sequence < this.shownUntil) return false;
    if (view.status === "running" && [...view.queue.values()].some(isUnderWay)) return false;
    return (await client.query("status", { run: view.run })).sequence <= view.sequence;
  }

  private async followToRest(): Promise<void> {
    const { view, request } = this;
    const failed = new AbortController();
    const signal = AbortSignal.any([request.signal, failed.signal]);
    const progress = await request.openProgress(view);
    let pulling = Promise.resolve();
    try {
      if (await this.isAtRest()) return;
      for await (const event of this.client.follow(view.run, { after: view.sequence, signal })) {
        applyEvent(view, event);
        this.record(event);
        if (event.sequence > this.shownUntil) progress.show(event);
        if (event.type === "planmesh.head.moved") {
          pulling = pulling.then(() => this.pull());
          pulling.catch(() => failed.abort());
        }
        if (await this.isAtRest()) return;
      }
    } finally {
      await pulling.finally(() => progress.close());
    }
  }

  /** Gets each item that waits for a decision one. False if there was none to get, or the user broke off. */
  private async decideItems(): Promise<boolean> {
    const { request, client } = this;
    const { yes, dryRun } = request.options;
    let isDecided = false;
    for (const { run, pause, title } of [...this.view.queue.values()]) {
      if (request.signal.aborted || !(pause === "questions" || (pause === "approval" && !dryRun))) continue;
      // An item that began in a dry run pauses even so.
      if (pause === "approval" && yes) await client.command(run, "approve", {});
      else if (request.ask) {
        const view = emptyView(run);
        for await (const event of client.followToRest(run)) applyEvent(view, event);
        request.notify(`\n${title}`);
        if (view.status === "paused" && !(await getDecision(request, client, view))) return isDecided;
      } else continue;
      isDecided = true;
    }
    return isDecided;
  }

  async follow(): Promise<void> {
    do await this.followToRest();
    while (await this.decideItems());
  }

  /** A project with nothing left to do or to pull is closed. */
  async finish(last: LastRun): Promise<Outcome> {
    const { request, client, project, view } = this;
    const { folder } = request;
    const rows = BacklogRun.rowsOf(this.items, view.queue);
    if (request.signal.aborted) return { kind: "backlog", folder, view, rows, notes: [], isInterrupted: true };
    for (const row of rows.filter(({ pause }) => pause === "questions" || pause === "approval")) {
      const { questions, proposal } = await client.query("status", { run: row.run });
      Object.assign(row, { questions, proposal });
    }
    const queue = await client.query("queue", { run: project });
    const notes = this.pulled > 0 && !this.isBlocked ? await untestedNotice(request, client, project, queue) : [];
    const pulled = queue.landings.filter(({ number }) => number <= this.pulled);
    const shape = await shapeOfLandings(client, project, pulled);
    if (!this.isBlocked && rows.every(isFinished)) {
      await client.command(project, "cancel", {});
      await new Journal(folder).remember({ ...last, closed: true });
      for await (const event of client.followToRest(project, { after: view.sequence })) {
        applyEvent(view, event);
        this.record(event);
      }
    }
    return { kind: "backlog", folder, view, rows, notes, shape };
  }
}

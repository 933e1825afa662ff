import type { Logger } from "@planmesh/bus";
import {
  InputError,
  messageOf,
  NotFoundError,
  type PermitAnswer,
  type PermitRequest,
  type Push,
  type Settlement,
} from "@planmesh/contracts";
import { once } from "../rules/commands.ts";
import { headKey } from "../rules/holds.ts";
import { obey } from "../rules/orders.ts";
import { acquirePermit, renewPermit, settlePermit } from "../rules/permits.ts";
import { acquireSharedPermit, dueOrder, hear, push } from "../rules/project.ts";
import type { Entry, Order, Standing } from "../rules/project-state.ts";
import type { Tables } from "../rules/state.ts";
import { halt } from "../rules/status.ts";
import type { RunFiles } from "./files/run-files.ts";
import { mayActOn } from "./roles.ts";
import type { Runs } from "./runs.ts";
import type { Submissions } from "./submissions.ts";

/** Carries standings, orders and permits between projects and their changes. It keeps no state that a kill could lose. */
export class Projects {
  private readonly underWay = new Set<Promise<void>>();

  constructor(
    private readonly runs: Runs,
    private readonly files: RunFiles,
    private readonly submissions: Submissions,
    private readonly logger: Logger,
  ) {}

  async push(name: string, request: Push, cause: string): Promise<void> {
    const { pulled: _pulled, force: _force, ...submission } = request;
    const head = await this.submissions.read(name, submission);
    await this.runs.activate(
      name,
      cause,
      (draft) => {
        if (!draft.find("run")?.commands.includes(cause)) push(draft, request, head);
        once(draft, () => {});
      },
      { create: true },
    );
  }

  /** Acts at once on a commit that has news for the other side. If that fails, the next sweep does it. */
  onCommit(name: string, changes: Tables): void {
    const ordered = [...(changes.get("entry")?.values() ?? [])].filter((entry) => dueOrder(entry as Entry));
    for (const run of changes.has("standing") ? [name] : ordered.map((entry) => (entry as Entry).run)) {
      const exchanging: Promise<void> = this.exchange(run)
        .catch((error: unknown) => this.logger.warn({ run, error: messageOf(error) }, "a change could not be moved on"))
        .finally(() => this.underWay.delete(exchanging));
      this.underWay.add(exchanging);
    }
  }

  async drain(): Promise<void> {
    while (this.underWay.size > 0) await Promise.all(this.underWay);
  }

  /** Tells a change's project how it stands, and the change what to do. For any other run it does nothing. */
  async exchange(run: string): Promise<void> {
    const [standing, source] = await this.runs.apply(
      run,
      "queue",
      (draft) => [draft.find("standing"), draft.get("source")] as const,
    );
    const order = standing && (await this.orderFor(run, standing));
    if (!order) return;
    const isNewHead = order.kind === "go" && headKey({ submission: order.head }) !== headKey(source);
    const head = isNewHead ? await this.submissions.read(run, order.head) : undefined;
    await this.runs.apply(run, "queue", (draft) => obey(draft, order, head));
  }

  private async orderFor(run: string, standing: Standing): Promise<Order | undefined> {
    const { project, hold } = standing;
    try {
      if (hold?.for === "landing") await this.files.keep(project, Object.values(hold.offer.after));
      return await this.runs.apply(project, run, (draft) => {
        hear(draft, run, standing);
        return dueOrder(draft.get("entry", run));
      });
    } catch (error) {
      if (!(error instanceof NotFoundError || error instanceof InputError)) throw error;
      return { kind: "stop", reason: `Its project, ${project}, can't be used: ${error.message}` };
    }
  }

  /** The project is asked first, since to wait for it then costs no commit. */
  async acquirePermit(request: PermitRequest, role: string, cause: string): Promise<PermitAnswer> {
    const { run, permit } = request;
    const own = await this.runs.apply(run, cause, (draft) => {
      if (!mayActOn(draft, role, request)) return { answer: "withdrawn" as const };
      const { project } = draft.run;
      return project ? { project, kind: draft.get("task", request.task).kind } : acquirePermit(draft, request);
    });
    if ("answer" in own) return own;
    const shared = await this.runs.apply(own.project, cause, (draft) => acquireSharedPermit(draft, request, own.kind));
    if ("answer" in shared && shared.answer !== "granted") return shared;
    const answer = await this.runs.apply(run, cause, (draft) => {
      if (!("answer" in shared)) halt(draft, shared);
      return acquirePermit(draft, "answer" in shared ? { ...request, outputTokens: shared.outputTokens } : request);
    });
    if (answer.answer !== "granted")
      await this.runs.apply(own.project, cause, (draft) => settlePermit(draft, { run, permit }));
    return answer;
  }

  async renewPermit(run: string, permit: string, cause: string): Promise<boolean> {
    const [wanted, project] = await this.runs.apply(
      run,
      cause,
      (draft) => [renewPermit(draft, permit), draft.run.project] as const,
    );
    if (project) await this.runs.apply(project, cause, (draft) => renewPermit(draft, permit));
    return wanted;
  }

  async settlePermit(settlement: Settlement, cause: string): Promise<void> {
    const project = await this.runs.apply(settlement.run, cause, (draft) => {
      settlePermit(draft, settlement);
      return draft.run.project;
    });
    if (project) await this.runs.apply(project, cause, (draft) => settlePermit(draft, settlement));
  }
}

import { NO_SPENDING, type Report, type Spending } from "@planmesh/contracts";
import { buildReport } from "@planmesh/graph";
import { type Delivered, Journal, readWorkingCopy, type WorkingCopy } from "@planmesh/repository";
import type { Request } from "./request.ts";
import { withTurn } from "./turns.ts";

export function withProject<Value>(request: Request, use: (project: WorkingCopy) => Promise<Value>): Promise<Value> {
  return withTurn(request, async () => use(await readWorkingCopy(request.folder)));
}

export function isLastRun({ folder }: Request, run: string): boolean {
  return new Journal(folder).last()?.run === run;
}

/** What a build would do. */
export interface Staleness {
  upToDate: boolean;
  components: { id: string; action: "write" | "test"; reasons: string[] }[];
  /** Files of components that are gone. */
  removed: string[];
}

export function stalenessOf({ assessment: { upToDate, components, obsolete } }: WorkingCopy): Staleness {
  const stale = [...components].flatMap(([id, { rewrite, recheck }]): Staleness["components"] => {
    if (rewrite.length > 0) return [{ id, action: "write", reasons: rewrite }];
    return recheck.length > 0 ? [{ id, action: "test", reasons: recheck }] : [];
  });
  return { upToDate, components: stale, removed: obsolete };
}

export function mergeCommand({ branch, unrelated }: Pick<Delivered, "branch" | "unrelated">): string {
  return `git merge ${unrelated ? "--allow-unrelated-histories " : ""}${branch}`;
}

export function waitingNotice(waiting: Pick<Delivered, "branch" | "unrelated">): string {
  return `The last run's result waits on the branch ${waiting.branch}. Take it with: ${mergeCommand(waiting)}`;
}

export function projectReport({ graph, assessment }: WorkingCopy, spending: Spending = NO_SPENDING): Report {
  return buildReport({ graph, built: assessment.components, verified: assessment.upToDate, spending });
}

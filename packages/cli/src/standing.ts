import { NO_SPENDING, type Report, type Spending } from "@planmesh/contracts";
import { buildReport } from "@planmesh/graph";
import type { Delivered, WorkingCopy } from "@planmesh/repository";
import type { Line } from "./display/output.ts";
import { counted } from "./display/words.ts";

/** What a build would do. */
export interface Staleness {
  upToDate: boolean;
  components: { id: string; action: "write" | "test"; reasons: string[] }[];
  /** Files of components that are gone. */
  removed: string[];
}

export function staleness({ assessment: { upToDate, components, obsolete } }: WorkingCopy): Staleness {
  const stale = [...components].flatMap(([id, { rewrite, recheck }]): Staleness["components"] => {
    if (rewrite.length > 0) return [{ id, action: "write", reasons: rewrite }];
    return recheck.length > 0 ? [{ id, action: "test", reasons: recheck }] : [];
  });
  return { upToDate, components: stale, removed: obsolete };
}

export function staleLines({ upToDate, components, removed }: Staleness): Line[] {
  if (upToDate) return ["Everything is up to date."];
  const written = components.filter(({ action }) => action === "write").length;
  return [
    ...components.map(({ id, action, reasons }) => `${action.padEnd(6)} ${id}: ${reasons.join(", ")}`),
    ...removed.map((path) => `remove ${path}`),
    `A build would write ${counted(written, "component")}, test ${components.length - written} again, and run the whole suite.`,
  ];
}

type OnBranch = Pick<Delivered, "branch" | "unrelated">;

export function mergeCommand({ branch, unrelated }: OnBranch): string {
  return `git merge ${unrelated ? "--allow-unrelated-histories " : ""}${branch}`;
}

export function waitingLine(waiting: OnBranch): Line {
  return [
    ["yellow", `The last run's result waits on the branch ${waiting.branch}.`],
    ` Take it with: ${mergeCommand(waiting)}`,
  ];
}

export function projectReport({ graph, assessment }: WorkingCopy, spending: Spending = NO_SPENDING): Report {
  return buildReport({ graph, built: assessment.components, verified: assessment.upToDate, spending });
}

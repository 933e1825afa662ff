import type { BugReport, Fixes, Replan, State } from "./lifecycle.ts";
import type { Attempts, Rollup, Schedule, Shown, Tables, Work, Workflow } from "./state.ts";

type Scheduled = Omit<Schedule, "open"> & { jobs: Schedule["open"] };

/** In version 1, one record held all that was known of a component. */
interface ProgressV1 extends Scheduled, Work, Attempts, Rollup, Shown {
  split: boolean;
  fixes: Fixes;
  accusation?: BugReport;
  replan?: Replan;
  failed?: string;
  failure?: Omit<Extract<State, { name: "diagnosing" }>["failure"], "details"> & { account: string };
}

function stateOf({ jobs, state: shown, split, fixes, accusation: bug, replan, failed, failure }: ProgressV1): State {
  let state: State = {
    name: shown === "accepted" ? shown : jobs.verify ? "testing" : jobs.review ? "reviewing" : "waiting",
  };
  if (bug) state = { name: "reproducing", fixes, bug };
  else if (fixes.code || fixes.tests || jobs.code || jobs.tests || jobs.docs) state = { name: "writing", fixes };
  else if (failure && jobs.diagnose) state = { name: "diagnosing", failure: { ...failure, details: failure.account } };
  if (split) state = { name: "splitting", next: state };
  if (replan) state = { name: "replanning", replan, next: state };
  return failed ? { name: "failed", reason: failed, next: state } : state;
}

/** The changes that bring a run's records from version 1 to the present one. */
export function migrate(stored: ReadonlyMap<string, ReadonlyMap<string, unknown>>): Tables {
  const changes = new Map<string, Map<string, unknown>>();
  const put = (id: string, records: object): void => {
    for (const [table, value] of Object.entries(records))
      changes.set(table, (changes.get(table) ?? new Map()).set(id, value));
  };
  for (const record of stored.get("steering")?.values() ?? []) {
    const { jobs: open, rounds, refusal, ...workflow } = record as Workflow & Scheduled;
    put("", { steering: undefined, workflow, schedule: { open, rounds, refusal } });
  }
  for (const [id, old] of (stored.get("progress") ?? []) as Iterable<[string, ProgressV1]>) {
    const take = (...keys: (keyof ProgressV1)[]): object => Object.fromEntries(keys.map((key) => [key, old[key]]));
    put(id, {
      progress: undefined,
      state: stateOf(old),
      work: take("depth", "code", "tests", "suite", "baseline", "passedKey", "reviewedKey", "warnings"),
      attempts: take("repairs", "replans", "unusableReviews", "diagnoses", "best"),
      schedule: { open: old.jobs, ...take("rounds", "refusal") },
      rollup: take("closure", "sound", "stopped"),
      shown: take("state", "detail"),
    });
  }
  return changes as Tables;
}

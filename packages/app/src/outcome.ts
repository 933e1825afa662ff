import type { RunView } from "@planmesh/client/view";
import type { Evidence, Proposal, Question, QueueEntry, Report, Spending, Tidy } from "@planmesh/contracts";
import type { Delivered } from "@planmesh/repository";
import type { ShapeChange } from "./health.ts";
import type { Staleness } from "./project.ts";

/** A run that split or simplified a module; or, with `failure`, left it as it was. */
export interface Tidied {
  action: Tidy["action"];
  path: string;
  run: string;
  spending: Spending;
  commit?: string | undefined;
  subject?: string | undefined;
  shape?: ShapeChange | undefined;
  evidence?: Evidence | undefined;
  failure?: string;
}

/** An item of a backlog. `number` is its place in the list. */
export type BacklogRow = QueueEntry & Partial<Delivered> & { questions?: Question[]; proposal?: Proposal | undefined };

/** How a request to build, change or decide came out. `folder` is where the project is, which a new one may choose. */
export type Outcome = { folder: string } & (
  | { kind: "up-to-date"; report: Report }
  | { kind: "dry-run"; staleness: Staleness; unfinished: string | undefined }
  | {
      kind: "backlog";
      rows: BacklogRow[];
      view?: RunView;
      notes: string[];
      isInterrupted?: boolean;
      shape?: ShapeChange | undefined;
      splits?: Tidied[];
    }
  | { kind: "sent"; run: string }
  | { kind: "interrupted" | "paused" | "cancelled" | "planned" | "proposed"; view: RunView }
  | { kind: "failed"; view: RunView; delivered: Delivered | undefined }
  | { kind: "blocked"; view: RunView; delivered: Delivered }
  | {
      kind: "delivered";
      view: RunView;
      delivered: Delivered;
      report: Report;
      shape?: ShapeChange | undefined;
      splits?: Tidied[];
    }
);

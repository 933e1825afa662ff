import type {
  EarlierChange,
  Overlay,
  Pause,
  QueueEntry,
  RunResult,
  RunStatus,
  Spending,
  Submission,
} from "@planmesh/contracts";

// A project is a run with a head and a queue in place of components. Each change to it is a run of its own, and no
// commit spans two runs. So a change states its standing, the project answers with an order, and the shell carries both
// for as long as they differ. Either may arrive twice, or late.

/** The head, and how it is tested. */
export type Head = Pick<Submission, "files" | "commands" | "history" | "name">;

/** A finished change. `base` is the key of the head that it was proven on. */
export interface Offer {
  base: string;
  before: Overlay;
  after: Overlay;
  message: string;
  retires: string[];
  newTests: string[];
  unmet: string[];
}

/** What a change waits for its project to allow. `mentions` is a text that may name files of other changes. */
export type Hold =
  | { for: "planning"; key: string; needs: number[] }
  | { for: "writing"; key: string; mentions: string }
  | { for: "landing"; offer: Offer };

/** In the run of a change. */
export interface Membership {
  project: string;
  /** The keys of the holds that it has been released from. */
  granted: string[];
  /** Counts its holds, so that an order answers only one. */
  holds: number;
  hold?: Hold | undefined;
  /** The numbers of the changes that must land first. Absent until the planner has named any. */
  needs?: number[] | undefined;
  earlier: EarlierChange[];
  /** It was sent back, so it goes on from the newest head in any case. */
  wasReturned?: boolean | undefined;
  /** What the run ends with once it has landed. */
  result?: RunResult | undefined;
}

/** All that a project knows of one of its changes. */
export interface Standing {
  /** With `startedAt`, tells the newer of two. */
  serial: number;
  startedAt: string;
  project: string;
  text: string;
  status: RunStatus;
  pause?: Pause | undefined;
  /** Its failure, its first question, or the summary of its plan. */
  detail: string;
  /** Why one of its tasks is being retried. */
  fault?: string | undefined;
  holds: number;
  hold?: Hold | undefined;
  isPlanned: boolean;
  /** The files that its steps write, and those of them that are not tests. */
  paths: string[];
  code: string[];
  spending: Spending;
}

/** `hold` is the one that it answers. */
export type Order =
  | { kind: "go"; hold: number; head: Head; earlier: EarlierChange[] }
  | { kind: "return"; hold: number; reason: string }
  | { kind: "landed" }
  | { kind: "stop"; reason?: string | undefined };

/** In a project, for each change. */
export interface Entry {
  run: string;
  number: number;
  standing: Standing;
  heardAt: number;
  /** Until the standing shows that it was obeyed. `landed` stays for good. */
  order?: Order | undefined;
  returns: number;
  landed?: Pick<Offer, "message" | "unmet"> | undefined;
  /** What the events last said of it. */
  shown?: QueueEntry | undefined;
}

export interface Project {
  entries: number;
  /** The runs of the unfinished changes, oldest first. */
  open: string[];
  landings: number;
  /** How many of those came before the last push. */
  pushedAfter: number;
  /** The changes that are being tested together. */
  batch: string[];
  /** The rest of a batch that failed. */
  suspects: string[];
}

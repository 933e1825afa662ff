import type { Manifest } from "@planmesh/contracts";
import type { Files } from "./disk.ts";
import type { Entry } from "./git.ts";
import type { Location } from "./location.ts";
import type { Comparison } from "./revisions.ts";
import type { Snapshot } from "./snapshot.ts";

export interface Delivery {
  folder: string;
  /** The run whose result this is. Its commit is remembered, and the journal closes it. */
  run?: string | undefined;
  /** The files on disk as the run found them. */
  base: Manifest;
  /** The content of one of those, by its hash. */
  readFound(hash: string): Promise<Uint8Array>;
  result: Snapshot | Files;
  message: string;
  /** The branch that the user named for the commit. The working tree is then left alone. */
  onto?: string | undefined;
  /** `base` is what earlier results have left on `onto`, so the files on disk say nothing of it. */
  followsBranch?: boolean;
  /** Where the result waits if it can't go where it is meant to. */
  branch: string;
  /** Let it wait there in any case. */
  branchOnly?: boolean;
  /** Which of the files that changed during the run are tied to those that it revised, as by an import. */
  related?(changed: readonly string[], revised: readonly string[]): Promise<readonly string[]>;
}

export interface Delivered {
  /** Absent when nothing had to be committed. */
  commit?: string | undefined;
  /** Present when the commit went to the branch that the user named, and the working tree was left alone. */
  onto?: string;
  /** Present when the result waits on this branch, and the working tree was left alone. */
  branch?: string;
  /** The branch shares no history with the repository, which never held what the run started from. */
  unrelated?: boolean;
  /** The files are no longer those that the run found, so only a merge can bring the result in. */
  overtaken?: boolean;
  /** What stood in the way. */
  obstacles: string[];
  /** Files of the project that hold a person's uncommitted edits. */
  uncommitted: string[];
  /** What else the user should know, as sentences. */
  notes: string[];
}

/** A delivery, with what has been read of its repository. */
export interface Work extends Delivery, Comparison {
  result: Snapshot;
  location: Location;
  scratch: string;
  index: Map<string, Entry>;
  /** The ids that `git add` would give the revised files as they are on disk. */
  onDisk: Map<string, string>;
  head: string | undefined;
  notes: string[];
}

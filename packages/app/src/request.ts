import type { RunView } from "@planmesh/client/view";
import type { RunEvent } from "@planmesh/contracts";
import type { HostRequest } from "@planmesh/host/request";

export { commandLine, quoted, shownFolder } from "@planmesh/host/request";

export type Options = HostRequest["options"] & {
  /** The folder, if the user named one. */
  C?: string;
  file?: string;
  input?: string[];
  acceptance?: string[];
  yes?: boolean;
  target?: string;
  dryRun?: boolean;
  branch?: string;
  each?: string;
  force?: boolean;
  install?: string;
  test?: string;
  check?: string[];
  note?: string;
  run?: string;
};

export interface Progress {
  /** Called once the event is in the view. */
  show(event: RunEvent): void;
  close(): void;
}

export type Decision = { approved: boolean } | { answers: string[] };

/** What a front end gives to every operation. The application prints nothing: it calls these, and returns a value. */
export interface Request extends HostRequest {
  options: Options;
  /** Called each time that a run is followed, until it pauses or ends. A run that is `aside` is not the command's result. */
  openProgress(view: RunView, aside?: boolean): Promise<Progress>;
  /** Puts a run's questions or its proposal to the user, who may break off. Without this, the run stays paused. */
  ask?: ((view: RunView, signal: AbortSignal) => Promise<Decision | undefined>) | undefined;
}

import type { Commands } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";
import type { Claim } from "../results.ts";

/** All that a side is told of a step. It leads to no hidden test. */
export interface StepRequest {
  name: string;
  target: string;
  /** The requirement and each change so far. The last is this step's. */
  requests: readonly string[];
  /** Present for a real commit: those that its task gives. */
  commands?: Commands | undefined;
  /** Empty for a first build, a repository for a real commit, and otherwise as this side left it after the step before. */
  folder: string;
  /** The entry that this side declared in the step before. */
  entry: string | undefined;
  /** Where the side's logs are kept. */
  logFolder: string;
  environment: Environment;
  signal: AbortSignal;
}

/** Does one step in its folder. It throws for a fault that says nothing of the side's skill, such as a wrong key. */
export type Contestant = (stepRequest: StepRequest) => Promise<Claim>;

/** The requirement with its changes, for a side that has to start again from nothing. */
export function wholeRequest(requests: readonly string[]): string {
  return requests.map((text, index) => (index === 0 ? text : `A later change, which wins:\n${text}`)).join("\n\n");
}

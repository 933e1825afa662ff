import type { ReplanTask } from "@planmesh/contracts";
import type { Side } from "@planmesh/graph";
import type { Repairs } from "./ladder.ts";

/** Why code or tests must be written again, though their contract stands. */
export interface Fix {
  reasons: string[];
  failure: string;
  docs: string;
  fresh: boolean;
  stronger: boolean;
}

export type Fixes = Partial<Record<Side, Fix | undefined>>;

/** A failed test run. `key` is the fingerprint of what ran, and `repairs` takes effect with the diagnosis. */
export interface Failure {
  key: string;
  details: string;
  docs: string;
  failedFiles: string[];
  /** For a change in steps: what fails is an old test, as it was written. */
  oldTestsFail?: boolean | undefined;
  repairs: Repairs;
}

/** A claim that code breaks its contract. `keep` names the tests that must stay while one is added for it. */
export interface BugReport {
  by: "user" | "dependents";
  reports: string[];
  keep: string[];
}

/** The states that hold nothing, since a component's files and results say which of them it is in. */
export type Checking = "waiting" | "testing" | "reviewing" | "accepted";
export type Replan = Pick<ReplanTask, "cause" | "findings">;

/** A state with `next` interrupts that one. What is asked of the component meanwhile is asked of `next`. */
export type State =
  | { [Name in Checking]: { name: Name } }[Checking]
  | { name: "writing"; fixes: Fixes }
  | { name: "reproducing"; fixes: Fixes; bug: BugReport }
  | { name: "diagnosing"; failure: Failure }
  | { name: "splitting"; next: State }
  | { name: "replanning"; replan: Replan; next: State }
  | { name: "failed"; reason: string; next: State };

export type StateEvent =
  | { type: "assessed"; needs: Checking | "writing"; key: string }
  | { type: "fixRequested"; side: Side; fix: Fix }
  | { type: "written"; side: Side }
  | { type: "testsFailed"; failure: Failure }
  | { type: "bugReported"; bug: BugReport }
  | { type: "replanRequested"; replan: Replan }
  | { type: "gaveUp"; reason: string }
  | { type: "diagnosed" | "bugTested" | "splitRequested" | "splitEnded" | "replanned" | "resumed" };

type Transitions<From extends State> = {
  [Event in StateEvent as Event["type"]]?: (state: From, event: Event) => State;
};

export const WAITING: State = { name: "waiting" };

/** The state to come back to. A failure is not kept, since its tests run again. */
const resumable = (state: State): State => (state.name === "diagnosing" ? WAITING : state);
const stay = (state: State): State => state;
const resume = ({ next }: { next: State }): State => next;
const defer = (state: Extract<State, { next: State }>, event: StateEvent): State => ({
  ...state,
  next: nextState(state.next, event),
});

export function fixesOf(state: State): Fixes {
  return "next" in state ? fixesOf(state.next) : "fixes" in state ? state.fixes : {};
}

export function bugOf(state: State): BugReport | undefined {
  return "next" in state ? bugOf(state.next) : "bug" in state ? state.bug : undefined;
}

const ACTIVE = {
  assessed: (state, { needs }) =>
    needs === state.name ? state : needs === "writing" ? { name: needs, fixes: {} } : { name: needs },
  fixRequested: (state, { side, fix }) => ({ name: "writing", fixes: { ...fixesOf(state), [side]: fix } }),
  bugReported: (state, { bug }) => ({ name: "reproducing", fixes: fixesOf(state), bug }),
  splitRequested: (state) => ({ name: "splitting", next: resumable(state) }),
  replanRequested: (state, { replan }) => ({ name: "replanning", replan, next: resumable(state) }),
  gaveUp: (state, { reason }) => ({ name: "failed", reason, next: resumable(state) }),
} satisfies Transitions<State>;

const TESTED: Transitions<State> = { ...ACTIVE, testsFailed: (_, { failure }) => ({ name: "diagnosing", failure }) };
const INTERRUPTED = { assessed: stay, fixRequested: defer, bugReported: defer, splitRequested: defer };

/** For each state, the events that can happen in it, and the state that each leads to. */
export const TRANSITIONS: { [From in State as From["name"]]: Transitions<From> } = {
  waiting: ACTIVE,
  writing: { ...ACTIVE, written: (state, { side }) => ({ ...state, fixes: { ...state.fixes, [side]: undefined } }) },
  testing: TESTED,
  reviewing: ACTIVE,
  accepted: TESTED,
  diagnosing: {
    ...ACTIVE,
    assessed: (state, event) =>
      event.needs !== "writing" && event.key === state.failure.key ? state : ACTIVE.assessed(state, event),
    diagnosed: () => WAITING,
  },
  reproducing: {
    ...ACTIVE,
    assessed: stay,
    fixRequested: (state, { side, fix }) => ({ ...state, fixes: { ...state.fixes, [side]: fix } }),
    written: (state, { side }) => ({ ...state, fixes: { ...state.fixes, [side]: undefined } }),
    bugTested: ({ fixes }) => ({ name: "writing", fixes }),
    // A user's report is still owed if the run is resumed. Dependents report theirs again.
    gaveUp: (state, event) =>
      ACTIVE.gaveUp(state.bug.by === "user" ? state : { name: "writing", fixes: state.fixes }, event),
  },
  splitting: { ...INTERRUPTED, splitRequested: stay, splitEnded: resume },
  replanning: {
    ...INTERRUPTED,
    replanned: resume,
    replanRequested: stay,
    gaveUp: ({ next }, { reason }) => ({ name: "failed", reason, next }),
  },
  failed: { ...INTERRUPTED, resumed: resume, replanRequested: stay, gaveUp: stay },
};

export function nextState(state: State, event: StateEvent): State {
  const transition = TRANSITIONS[state.name][event.type] as ((from: State, on: StateEvent) => State) | undefined;
  if (!transition) throw new Error(`A component that is ${state.name} can't take the event ${event.type}.`);
  return transition(state, event);
}

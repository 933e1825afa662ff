import type { Strategy } from "@planmesh/contracts";

/** Where a component stands on the ladder of strategies. Testing again resets none of it. */
export interface Repairs {
  rung: number;
  triesOnRung: number;
  total: number;
  /** Fingerprints of the failures and files that a repair was already tried on. */
  seen: string[];
}

export const NO_REPAIRS: Repairs = { rung: 0, triesOnRung: 0, total: 0, seen: [] };

interface Rung {
  strategy: Strategy | "stop";
  tries: number;
}

const STOP: Rung = { strategy: "stop", tries: 0 };

const LADDER: readonly Rung[] = [
  { strategy: "repair", tries: 3 },
  { strategy: "fresh", tries: 2 },
  { strategy: "stronger", tries: 2 },
  { strategy: "replan", tries: 1 },
  { strategy: "repair", tries: 2 },
];

export function rungOf(repairs: Repairs): Rung {
  return LADDER[repairs.rung] ?? STOP;
}

/** Counts one more repair. A failure or a file that was seen before moves to the next strategy at once. */
export function climb(repairs: Repairs, signatures: readonly string[], strongerAvailable: boolean): Repairs {
  const repeated = signatures.some((signature) => repairs.seen.includes(signature));
  let { rung, triesOnRung } = repairs;
  if (repeated || triesOnRung >= rungOf(repairs).tries) {
    rung += LADDER[rung + 1]?.strategy === "stronger" && !strongerAvailable ? 2 : 1;
    triesOnRung = 0;
  }
  return {
    rung,
    triesOnRung: triesOnRung + 1,
    total: repairs.total + 1,
    seen: [...new Set([...repairs.seen, ...signatures])],
  };
}

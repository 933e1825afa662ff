import { LIMITS } from "@planmesh/contracts";
import type { LookUp, LookUps } from "./asking.ts";
import { shorten } from "./prompt.ts";

/** For one result, and for all those of a turn. */
const RESULT_BYTES = 24_000;
const TURN_BYTES = 64_000;
const CUT_MARK = "\n[… cut here: ask for less at once …]\n";
/** After this many turns that ask for nothing new, there are no more. */
const IDLE_TURNS = 2;

/** Serves the look-ups of one query, and holds them to their bounds. */
export class LookUpTurns {
  private readonly served = new Set<string>();
  private turns = 0;
  private idleTurns = 0;

  constructor(private readonly lookUps: LookUps | undefined) {}

  /** Why there are no more turns, once that is so. */
  get spent(): string | undefined {
    if (this.idleTurns >= IDLE_TURNS) return "it kept asking for the same look-ups";
    return this.turns >= LIMITS.lookUpTurns ? `it used all ${LIMITS.lookUpTurns} turns of look-ups` : undefined;
  }

  /** The message that answers the look-ups of reply number `call`. */
  async serve(asked: readonly LookUp[], call: number): Promise<string> {
    const { size } = this.served;
    const taken = asked.slice(0, LIMITS.lookUpsPerTurn);
    const results = await Promise.all(taken.map((lookUp, index) => this.serveOne(lookUp, `look-${call}-${index}`)));
    const tooMuch = Buffer.byteLength(results.join("")) > TURN_BYTES;
    const bytes = tooMuch ? Math.min(RESULT_BYTES, TURN_BYTES / taken.length) : RESULT_BYTES;
    const parts = taken.map(
      ({ verb, argument }, index) =>
        `## ${verb} ${argument.slice(0, 200)}\n\n${shorten(results[index]?.trimEnd() || "Nothing.", bytes, CUT_MARK)}`,
    );
    this.turns++;
    if (this.served.size === size) this.idleTurns++;
    if (asked.length > taken.length) parts.push(`Only the first ${taken.length} look-ups of a reply are done.`);
    if (this.spent) parts.push("You can look up no more. Answer now.");
    return parts.join("\n\n");
  }

  private async serveOne(lookUp: LookUp, key: string): Promise<string | undefined> {
    const name = `${lookUp.verb} ${lookUp.argument}`;
    if (this.served.has(name)) return "You asked for this before: see above.";
    this.served.add(name);
    return this.lookUps?.serve(lookUp, key);
  }
}

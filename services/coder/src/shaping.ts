import { isDeepStrictEqual } from "node:util";
import { functionsAbove, type Measures, measure, type Worsening, worsening } from "@planmesh/code-map/measures";
import type { ShapeLimits } from "@planmesh/contracts";
import { BadReply, type FollowUp, type ReplyFormat } from "@planmesh/model";
import { bullets } from "@planmesh/prompts";
import type { ModelTaskContext } from "@planmesh/worker";
import type { Writing } from "./saving.ts";

const RETURNS = 2;
const FINDINGS_SHOWN = 12;
const FUNCTIONS_NAMED = 8;
const MEND =
  "Send only the edits, on top of it, that mend this and keep its behaviour: extract helpers, or use a table.";

type Texts = ReadonlyMap<string, string>;

/** What the coder's draft is held to. */
export interface Standard {
  limits: ShapeLimits;
  /** Other files that it could call, and so need not copy from. */
  neighbours: Texts;
  /** Those and its own, before it wrote. */
  before: Measures;
}

export async function standardFor(limits: ShapeLimits, own: Texts, neighbours: Texts = new Map()): Promise<Standard> {
  return { limits, neighbours, before: await measure([...neighbours, ...own]) };
}

/** Said ahead of the first draft, since a second one costs far more. With `inView`, it names no function that is not in that text. */
export function limitsAdvice({ limits, before, neighbours }: Standard, inView?: string): string {
  const full = functionsAbove(before, limits.complexity - 1)
    .filter(({ path, name }) => !neighbours.has(path) && (inView?.includes(name.replace(/.*\./, "")) ?? true))
    .slice(0, FUNCTIONS_NAMED);
  const rule = `Code checks that you paste no block twice, and that no function has over ${limits.complexity - 1} branches: each if, loop, comprehension, catch, and, or and ternary counts, in nested functions too. Keep a new class well under ${limits.lines} lines.`;
  return full.length > 0 ? `${rule} These have no room for another: ${full.map(({ name }) => name).join(", ")}.` : rule;
}

function read(format: ReplyFormat<Writing>, reply: string | undefined): Writing | undefined {
  try {
    return reply === undefined ? undefined : format.parse(reply);
  } catch (error) {
    if (error instanceof BadReply) return undefined;
    throw error;
  }
}

/** Only what the later reply edits is taken from it, so that a file which the first one moved keeps its bytes. */
function laidOver(earlier: Writing, { texts, contents }: Writing, first: Writing): Writing {
  const same = [...earlier.contents].filter(([path]) => texts.get(path) === earlier.texts.get(path));
  return { texts, contents: new Map([...contents, ...same]), first: first.contents };
}

/**
 * Sends a draft back while it is over the limits and gets better. A reply that is no better is dropped, and what is
 * left is only a warning. `formatOver` reads a reply whose edits go on top of the given texts.
 */
export function refinement(
  context: ModelTaskContext,
  { limits, neighbours, before }: Standard,
  formatOver: (existing: Texts) => ReplyFormat<Writing>,
): (first: Writing, followUp: FollowUp) => Promise<Writing> {
  const judged = async (writing: Writing): Promise<Worsening & { writing: Writing }> => {
    const { findings, excess } = worsening(before, await measure([...neighbours, ...writing.texts]), limits);
    return { writing, findings: findings.slice(0, FINDINGS_SHOWN), excess };
  };
  return async (first, followUp) => {
    let best = await judged(first);
    for (let returns = 0; returns < RETURNS && best.excess > 0; returns++) {
      const reply = await followUp(`That is applied, and is over the limits:\n${bullets(best.findings)}\n\n${MEND}`);
      const revised = read(formatOver(best.writing.texts), reply);
      const hasSameFiles = revised && isDeepStrictEqual(new Set(revised.texts.keys()), new Set(first.texts.keys()));
      const next = hasSameFiles && (await judged(laidOver(best.writing, revised, first)));
      if (!next || next.excess >= best.excess) break;
      best = next;
    }
    for (const finding of best.findings) context.warn(finding);
    return best.writing;
  };
}

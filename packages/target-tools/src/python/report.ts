import { TestResult } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import type { CommandResult } from "@planmesh/sandbox";
import { z } from "zod";
import { textOf } from "../files.ts";
import type { TestRun, VariantRuns } from "../tools.ts";

const REPORT = ".planmesh/report";

const Event = z
  .object({
    running: z.string(),
    test: TestResult,
    error: z.string(),
    hollowFault: z.string(),
    end: z.object({ exitCode: z.number(), timedOut: z.boolean(), entryStarted: z.boolean(), finished: z.boolean() }),
    seal: z.string(),
  })
  .partial();
type Event = z.infer<typeof Event>;

function eventIn(line: string): Event {
  try {
    return Event.parse(JSON.parse(line));
  } catch {
    return {};
  }
}

/** Reads what `run.py` wrote. Only a report that is sealed with the run's secret counts as one. */
export function readReport(result: CommandResult, secret: string, path = REPORT): TestRun {
  const lines = (textOf(result.collected, path) ?? "").split(/(?<=\n)/);
  const events = lines.map(eventIn);
  const isSealed = events.at(-1)?.seal === hashOf(secret + hashOf(lines.slice(0, -1).join("")));
  const end = isSealed ? events.at(-2)?.end : undefined;
  return {
    exitCode: end?.exitCode || result.exitCode,
    stoppedBy: end?.timedOut ? "time" : result.stoppedBy,
    reported: end?.finished ?? false,
    tests: events.flatMap((event) => event.test ?? []),
    errors: events.flatMap((event) => event.error ?? []),
    hollowFault: events.find((event) => event.hollowFault)?.hollowFault,
    running: events.findLast((event) => event.running ?? event.test)?.running,
    entryStarted: end?.entryStarted ?? false,
    output: `${result.stdout}\n${result.stderr}`,
  };
}

const VARIANTS_MS = ".planmesh/variants-ms";
const variantReports = (count: number): string[] => Array.from({ length: count }, (_, place) => `${REPORT}-${place}`);

/** All that a run with so many variants writes. */
export const reportFiles = (variants: number): string[] => [REPORT, VARIANTS_MS, ...variantReports(variants)];

/** A variant can fill the memory, or kill the process that forked it, or remove the report. None starts unless the run ended well. */
export function mayBeSpoilt(run: TestRun, { stoppedBy, exitCode, collected }: CommandResult): boolean {
  return stoppedBy === "memory" || (exitCode === 0 ? !run.reported : collected.has(`${REPORT}-0`));
}

export function readVariants(result: CommandResult, secret: string, count: number): VariantRuns {
  const runs = variantReports(count).map((path) => readReport(result, secret, path));
  return {
    runs: runs.map((run) => (run.reported ? run : undefined)),
    tookMs: Number(textOf(result.collected, VARIANTS_MS)) || 0,
  };
}

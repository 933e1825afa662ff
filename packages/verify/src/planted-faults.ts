import { type Mutation, mutationsOf } from "@planmesh/code-map";
import type { PlantedFaults, TestResult } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";
import type { Variant } from "@planmesh/target-tools";
import { diffLines } from "diff";

/** So many are tried, one a line. More follow only while none has been caught. */
const USUAL_FAULTS = 7;
const MOST_FAULTS = 40;
const BUDGET_MS = 60_000;
const LEAST_RUN_MS = 5_000;
/** A run with a fault may take this many times as long as the one without. */
const SLOWDOWN = 4;

export const CATCHES_NONE =
  "Small faults, such as a changed operator, number or text, were planted in the code, and these tests noticed none. " +
  "Assert exact results, for inputs that reach each rule, and not only that there is a result or what its type is.";

const ASSERTION = /assert|expected|DID NOT (RAISE|WARN)|did not (panic|match)|_test\.go:\d+:|Failed:/i;
const CRASH =
  /^\s*(E +)?(Type|Name|Attribute|Key|Index|Syntax|Reference|Recursion|ZeroDivision|UnboundLocal)Error\b|panic: |timed ?out|timeout(Error|Expired| of | >| \d+ms exceeded)/im;
const OTHER_TYPE =
  /is not None|isinstance|assertIsNotNone|unexpectedly None|to be defined|to not be (undefined|null)|to be an? (instance|type)/i;

/**
 * Runs the tests on files with a fault in them. Undefined where the run was cut short, or the code did not load.
 * `place` counts the faults from 0.
 */
export type FaultyRun = (files: Files, timeMs: number, place: number) => Promise<readonly TestResult[] | undefined>;

export interface Planting {
  /** How long the same tests took without a fault. */
  tookMs: number;
  run: FaultyRun;
}

interface Fault extends Mutation {
  path: string;
  source: string;
}

/** The faults that can be planted in `files`, in the order to try them. The first `usual` are tried whatever their results. */
export interface Plantable {
  files: Files;
  faults: Fault[];
  usual: number;
}

/** One character for each byte, so that a file in any encoding keeps its bytes around a fault. */
const textOf = (bytes: Uint8Array = new Uint8Array()): string => Buffer.from(bytes).toString("latin1");

function changedLines(before: string, after: string): Set<number> {
  const lines = new Set<number>();
  let line = 0;
  for (const { added, removed, count } of diffLines(before, after, { ignoreWhitespace: true })) {
    for (let index = 0; !removed && index < count; index++) if (++line && added) lines.add(line);
  }
  return lines;
}

/**
 * `written` is the code that was written, each path with its earlier content, if it had any.
 * The first faults are spread evenly over the lines. Each line's best comes before any line's second.
 */
export async function findFaults(
  files: Files,
  written: ReadonlyMap<string, Uint8Array | undefined>,
): Promise<Plantable> {
  const byLine: Fault[][] = [];
  for (const [path, earlier] of written) {
    const source = textOf(files.get(path));
    const found = await mutationsOf(path, source, changedLines(textOf(earlier), source));
    byLine.push(...found.map((mutations) => mutations.map((mutation) => ({ ...mutation, path, source }))));
  }
  const stride = Math.ceil(byLine.length / USUAL_FAULTS);
  // From the middle of each stretch, since a file opens with declarations.
  const offset = Math.floor(stride / 2);
  const faults = byLine
    .flatMap((ofLine, place) =>
      ofLine.map((fault, turn) => ({ fault, order: turn * stride + ((place + offset) % stride) })),
    )
    .sort((a, b) => a.order - b.order)
    .map(({ fault }) => fault);
  return { files, faults: faults.slice(0, MOST_FAULTS), usual: Math.min(byLine.length, USUAL_FAULTS) };
}

function variantOf({ path, source, start, end, text }: Fault): Variant {
  return { path, bytes: Buffer.from(source.slice(0, start) + text + source.slice(end), "latin1") };
}

export const usualVariants = ({ faults, usual }: Plantable): Variant[] => faults.slice(0, usual).map(variantOf);

/** A crash shows only that the code ran, and a result of another type only that there is one. Neither is a catch. */
export function verdictOn(results: readonly TestResult[] | undefined): "caught" | "survived" | "void" {
  const failures = results?.filter(({ status }) => status === "failed").map(({ message = "" }) => message);
  if (failures?.length === 0) return "survived";
  return failures?.some((text) => ASSERTION.test(text) && !CRASH.test(text) && !OTHER_TYPE.test(text))
    ? "caught"
    : "void";
}

function describe({ path, line, source, start, end, text }: Fault): string {
  // A fault lies at one end of what it replaces.
  const ends = (part: string): string => (part.length > 80 ? `${part.slice(0, 40)}...${part.slice(-40)}` : part);
  const shown = (part: string): string => Buffer.from(ends(part), "latin1").toString().replaceAll(/\s+/g, " ");
  return `${path}:${line}: \`${shown(source.slice(start, end))}\` made \`${shown(text)}\``;
}

/**
 * Plants faults in the written lines, one at a time, and runs the tests on each. `catchesNone` needs a fault that
 * the tests let pass, and enough of a search: all that can be planted, or as many as time allows beyond the usual number.
 */
export async function plantFaults(
  { files: untouched, faults, usual }: Plantable,
  planting: Planting,
): Promise<{ faults?: PlantedFaults; catchesNone: boolean }> {
  const deadline = Date.now() + BUDGET_MS;
  const survivors: string[] = [];
  let [caught, tried] = [0, 0];
  for (const fault of faults) {
    if ((caught > 0 && tried >= usual) || (tried > 0 && Date.now() + planting.tookMs > deadline)) break;
    const { path, bytes } = variantOf(fault);
    const files = new Map(untouched).set(path, bytes);
    const verdict = verdictOn(await planting.run(files, Math.max(LEAST_RUN_MS, SLOWDOWN * planting.tookMs), tried));
    tried++;
    if (verdict === "caught") caught++;
    if (verdict === "survived") survivors.push(describe(fault));
  }
  const planted = caught + survivors.length;
  const searched = tried === faults.length || survivors.length >= USUAL_FAULTS;
  return {
    faults: planted > 0 ? { planted, caught, survivors: survivors.slice(0, USUAL_FAULTS) } : undefined,
    catchesNone: planted > 0 && caught === 0 && searched,
  };
}

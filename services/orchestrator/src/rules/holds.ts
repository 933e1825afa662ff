import { GRAPH_FILE, type Manifest, type Overlay, type RunResult } from "@planmesh/contracts";
import { canonical, fingerprint } from "@planmesh/contracts/hash";
import type { Draft } from "./draft.ts";
import type { Hold, Standing } from "./project-state.ts";
import type { Source } from "./state.ts";
import { hasEnded } from "./status.ts";
import { hasGraph, stepsOf } from "./steps.ts";

const DETAIL_CHARACTERS = 2_000;

export function headKey({ submission }: Pick<Source, "submission">): string {
  return fingerprint([submission.files, submission.commands]);
}

export function differingPaths(a: Manifest, b: Manifest): string[] {
  return Object.keys({ ...a, ...b }).filter((path) => a[path] !== b[path]);
}

export function overlayOf(files: Manifest, paths: readonly string[]): Overlay {
  return Object.fromEntries(paths.map((path) => [path, files[path] ?? null]));
}

export function writtenPaths(draft: Draft): string[] {
  return [...new Set(stepsOf(draft).flatMap(({ files, tests }) => [...files, ...tests]))].sort();
}

export function isHeld(draft: Draft): boolean {
  return draft.find("membership")?.hold !== undefined;
}

function hold(draft: Draft, held: Hold): void {
  draft.patch("membership", "", { hold: held, holds: draft.get("membership").holds + 1 });
}

/** A failure may only mean that an earlier change has not landed yet, so it is put to the project before it is paid for. */
function nextHold(draft: Draft): Extract<Hold, { key: string }> {
  const steps = hasGraph(draft) ? [] : stepsOf(draft);
  const { needs = [] } = draft.get("membership");
  if (!steps[0]) return { for: "planning", key: fingerprint([draft.workflow.answers, needs]), needs };
  const state = draft.get("state", steps[0].id);
  if (state.name === "diagnosing") {
    const { key, details } = state.failure;
    return { for: "writing", key: fingerprint([key, headKey(draft.get("source"))]), mentions: details };
  }
  return {
    for: "writing",
    key: fingerprint(writtenPaths(draft)),
    mentions: steps.map(({ intent }) => intent).join("\n"),
  };
}

/** Whether a change to a project must wait. It asks before it plans, before it writes, and before it is repaired. */
export function awaitsTurn(draft: Draft): boolean {
  const membership = draft.find("membership");
  if (!membership || membership.hold) return membership !== undefined;
  const next = nextHold(draft);
  if (membership.granted.includes(next.key)) return false;
  hold(draft, next);
  return true;
}

/** Hands a finished change to the merge queue. The project itself adds the request to a short planmesh.yaml. */
export function offer(draft: Draft, result: RunResult, files: Manifest): void {
  const source = draft.get("source");
  const paths = differingPaths(source.files, files).filter((path) => path !== GRAPH_FILE || hasGraph(draft));
  const { commitMessage: message, evidence, unmet = [], unchecked = [] } = result;
  draft.patch("membership", "", { result });
  hold(draft, {
    for: "landing",
    offer: {
      base: headKey(source),
      before: overlayOf(source.files, paths),
      after: overlayOf(files, paths),
      message,
      retires: draft.find("change")?.plan.retires ?? [],
      newTests: evidence?.newTests ?? [],
      unmet: [...unmet, ...unchecked, ...(evidence?.unchecked ?? [])],
    },
  });
}

/** Brings up to date what the project is told. Spending alone is no news. */
export function updateStanding(draft: Draft): void {
  const membership = draft.find("membership");
  if (!membership) return;
  const { startedAt, status, pause, failure, fault, questions, proposal, spending } = draft.run;
  const detail = failure ?? questions[0]?.question ?? proposal?.summary ?? pause?.message ?? "";
  const news: Omit<Standing, "serial" | "spending"> = {
    startedAt,
    project: membership.project,
    text: draft.get("source").submission.change?.text ?? "",
    status,
    pause,
    detail: detail.slice(0, DETAIL_CHARACTERS),
    fault,
    holds: membership.holds,
    hold: hasEnded(draft.run) ? undefined : membership.hold,
    isPlanned: draft.workflow.phase !== "changing",
    paths: writtenPaths(draft),
    code: stepsOf(draft).flatMap(({ files }) => files),
  };
  const { serial = 0, spending: _spending, ...known } = draft.find("standing") ?? {};
  if (canonical(known) !== canonical(news)) draft.set("standing", "", { ...news, serial: serial + 1, spending });
}

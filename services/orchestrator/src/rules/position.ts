import type { ComponentState } from "@planmesh/contracts";
import type { Draft } from "./draft.ts";
import { hasReview } from "./freshness.ts";
import { dependencies } from "./reconcile.ts";
import { count } from "./status.ts";

function position(draft: Draft, id: string): { state: ComponentState; detail: string } {
  const { jobs, failed, sound, stopped, fixes, replan, accusation } = draft.get("progress", id);
  const at = (state: ComponentState, detail = ""): { state: ComponentState; detail: string } => ({ state, detail });
  const writing = [jobs.code && "code", jobs.tests && "tests"].filter(Boolean).join(" and ");
  const open = Object.values(jobs).map(({ task }) => draft.get("task", task));
  if (failed) return at("failed");
  if (open.length > 0 && open.every(({ status }) => status === "queued")) return at("waiting", "for its turn");
  if (jobs.decompose || jobs.replan) return at("planning", replan ? "re-planning" : "splitting");
  if (jobs.docs) return at("writing", "reading documentation");
  if (jobs.tests && accusation) return at("repairing", "a test for a reported fault");
  if (writing) return at(fixes.code || fixes.tests ? "repairing" : "writing", writing);
  if (jobs.diagnose) return at("diagnosing");
  if (jobs.verify) return at("testing");
  if (jobs.review) return at("reviewing");
  if (sound && hasReview(draft, id)) return at("accepted");
  const awaited = dependencies(draft, id).find(([, below]) => (stopped ? below.stopped : !below.sound))?.[0];
  if (stopped) return at("blocked", `by ${awaited}`);
  return at("waiting", awaited && draft.run.kind !== "plan" ? `for ${awaited}` : "");
}

/** Tells whoever follows the run where a component now stands, if that has changed. */
export function announce(draft: Draft, component: string): void {
  const before = draft.get("progress", component);
  const { state, detail } = position(draft, component);
  if (state === before.state && detail === before.detail) return;
  draft.patch("progress", component, { state, detail });
  count(draft, before.state, state);
  if (state === "accepted") draft.emit("component.accepted", { component, evidence: before.suite?.evidence ?? [] });
  else if (state === "failed") draft.emit("component.failed", { component, account: before.failed ?? "" });
  else draft.emit("component.moved", { component, state, detail });
}

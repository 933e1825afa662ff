import { type ComponentState, dependenciesOf } from "@planmesh/contracts";
import type { Draft } from "./draft.ts";
import { currentFiles } from "./graph-state.ts";
import { fixesOf } from "./lifecycle.ts";
import { count } from "./status.ts";
import { stepOf } from "./steps.ts";

/** A component's state in the words of the events, which tell what is being done to it now. */
function shownStateOf(draft: Draft, id: string): [state: ComponentState, detail?: string] {
  const state = draft.get("state", id);
  const { open } = draft.get("schedule", id);
  const tasks = Object.values(open).map(({ task }) => draft.get("task", task));
  const writing = [open.code && "code", open.tests && "tests"].filter(Boolean).join(" and ");
  if (state.name === "failed" || state.name === "accepted") return [state.name];
  if (tasks.length > 0 && tasks.every(({ status }) => status === "queued")) return ["waiting", "for its turn"];
  if (open.decompose || open.replan || open.change) return ["planning", open.decompose ? "splitting" : "re-planning"];
  if (open.tests && state.name === "reproducing") return ["repairing", "a test for a reported fault"];
  if (writing) return [Object.values(fixesOf(state)).some(Boolean) ? "repairing" : "writing", writing];
  if (tasks.length > 0) return [open.diagnose ? "diagnosing" : open.verify || open.prove ? "testing" : "reviewing"];

  if (stepOf(draft, id))
    return ["waiting", draft.workflow.baseline ? "for the other steps" : "for the old tests to run"];
  const { stopped } = draft.get("rollup", id);
  const awaited = dependenciesOf(draft.get("contract", id)).find((other) =>
    stopped ? draft.get("rollup", other).stopped : !draft.get("rollup", other).sound,
  );
  if (stopped) return ["blocked", `by ${awaited}`];
  return ["waiting", awaited && draft.run.kind !== "plan" ? `for ${awaited}` : ""];
}

/** Tells whoever follows the run where a component now stands, if that has changed. */
export function announce(draft: Draft, component: string): void {
  const before = draft.get("shown", component);
  const [state, detail = ""] = shownStateOf(draft, component);
  if (state === before.state && detail === before.detail) return;
  draft.set("shown", component, { state, detail });
  count(draft, before.state, state);
  if (state === "accepted")
    draft.emit("component.accepted", { component, evidence: draft.get("work", component).suite?.evidence ?? [] });
  else if (state === "failed") {
    const files = stepOf(draft, component) ? undefined : currentFiles(draft, component, "code", "tests");
    draft.emit("component.failed", { component, account: draft.stateOf(component, "failed").reason, files });
  } else draft.emit("component.moved", { component, state, detail });
}

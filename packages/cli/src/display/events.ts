import type { RunEvent } from "@planmesh/contracts";
import { counted, duration } from "./words.ts";

export interface Description {
  headline: string;
  /** What `show` prints below the headline. */
  detail?: string;
}

/** An event in words. Bookkeeping events have none. */
export function describeEvent(event: RunEvent): Description | undefined {
  switch (event.type) {
    case "planmesh.run.started":
      return { headline: `run ${event.correlationid} started` };
    case "planmesh.run.resumed":
      return { headline: `run ${event.correlationid} resumed` };
    case "planmesh.questions.asked":
      return { headline: `the planner asks: ${event.data.questions.map(({ question }) => question).join(" ")}` };
    case "planmesh.questions.answered":
      return { headline: `answered: ${event.data.answers.map(({ answer }) => answer).join(" | ")}` };
    case "planmesh.plan.written":
      return {
        headline: `plan: ${event.data.plan.name}, with ${counted(Object.keys(event.data.plan.requirements).length, "requirement")}`,
      };
    case "planmesh.plan.proposed":
      return { headline: `change: ${event.data.summary}` };
    case "planmesh.plan.refused":
      return {
        headline: `a planning step was refused: ${event.data.reasons[0]}`,
        detail: event.data.reasons.slice(1).join("\n"),
      };
    case "planmesh.task.issued":
      return ["plan", "change", "prepare", "decompose", "replan", "final"].includes(event.data.kind)
        ? { headline: `${event.data.kind} started` }
        : undefined;
    case "planmesh.component.loaded":
      return event.data.reasons.length > 0 ? { headline: `stale: ${event.data.reasons.join(", ")}` } : undefined;
    case "planmesh.component.removed":
      return { headline: "removed" };
    case "planmesh.code.written":
    case "planmesh.tests.written": {
      const attempt = event.data.round > 1 ? `, attempt ${event.data.round}` : "";
      return { headline: `${event.type.split(".")[1]} written${attempt}`, detail: event.data.diff };
    }
    case "planmesh.tests.ran": {
      const { outcome, tests, account, warnings } = event.data;
      const passed = tests.filter(({ status }) => status === "passed").length;
      const score = tests.length > 0 ? `, ${passed} of ${counted(tests.length, "test")} passing` : "";
      return { headline: outcome.replace("-", " ") + score, detail: [account, ...warnings].join("\n") };
    }
    case "planmesh.failure.diagnosed": {
      const { blame, component, diagnosis } = event.data.diagnosis;
      return {
        headline: `the debugger blames ${blame === "dependency" ? component : `the ${blame}`}`,
        detail: diagnosis,
      };
    }
    case "planmesh.strategy.changed":
      return { headline: `new strategy, ${event.data.strategy}: ${event.data.why}` };
    case "planmesh.code.reviewed":
      return { headline: `the reviewer ${event.data.verdict}s it`, detail: event.data.findings.join("\n") };
    case "planmesh.component.replanned":
      return { headline: `re-planned: ${event.data.summary}` };
    case "planmesh.component.failed":
      return { headline: "failed", detail: event.data.account };
    case "planmesh.suite.ran":
      return {
        headline: `whole suite: ${event.data.passed ? `${counted(event.data.testsPassed, "test")} passed` : "failed"}`,
      };
    case "planmesh.task.retried":
      return { headline: `${event.data.kind} is retried in ${duration(event.data.delayMs)}: ${event.data.error}` };
    case "planmesh.task.died":
      return { headline: `${event.data.kind} became dead letter ${event.data.letter}: ${event.data.error}` };
    case "planmesh.warning.raised":
      return { headline: `warning: ${event.data.message}` };
    default:
      return undefined;
  }
}

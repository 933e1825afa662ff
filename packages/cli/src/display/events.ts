import type { RunEvent, TaskKind } from "@planmesh/contracts";
import { stateWords } from "./queue.ts";
import { counted, duration } from "./words.ts";

/** `show` prints the detail below the headline. */
type Description = [headline: string, detail?: string];

const ANNOUNCED: Partial<Record<TaskKind, string>> = {
  ...Object.fromEntries(
    ["plan", "change", "prepare", "decompose", "replan", "final"].map((it) => [it, `${it} started`]),
  ),
  split: "naming the parts to split it into",
  survey: "reading the repository",
  baseline: "installing, and running the tests as they are",
  prove: "proving the change against the old code and the old tests",
  "look-up": "the runner looks something up",
};

/** An event in words. Bookkeeping events have none. */
export function describeEvent({ type, data, correlationid: run }: RunEvent): Description | undefined {
  switch (type) {
    case "planmesh.run.started":
      return [`run ${run} started`];
    case "planmesh.run.resumed":
      return [`run ${run} resumed`];
    case "planmesh.questions.asked":
      return [`the planner asks: ${data.questions.map(({ question }) => question).join(" ")}`];
    case "planmesh.questions.answered":
      return [`answered: ${data.answers.map(({ answer }) => answer).join(" | ")}`];
    case "planmesh.plan.written": {
      const { length } = Object.keys(data.plan.requirements);
      return length > 0 ? [`plan: ${data.plan.name}, with ${counted(length, "requirement")}`] : undefined;
    }
    case "planmesh.plan.proposed":
      return [`change: ${data.summary}`];
    case "planmesh.plan.refused":
      return [`a planning step was refused: ${data.reasons[0]}`, data.reasons.slice(1).join("\n")];
    case "planmesh.task.issued":
      return ANNOUNCED[data.kind] ? [ANNOUNCED[data.kind] as string] : undefined;
    case "planmesh.task.finished":
      return (
        data.lookUps && [
          `${counted(data.lookUps.length, "look-up")} for the ${data.kind} task`,
          data.lookUps.map(({ verb, argument }) => `${verb} ${argument}`).join("\n"),
        ]
      );
    case "planmesh.baseline.ran":
      return [`before the change: ${counted(data.passed, "test")} passing, ${data.failed} failing`];
    case "planmesh.component.loaded":
      return data.reasons.length > 0 ? [`stale: ${data.reasons.join(", ")}`] : undefined;
    case "planmesh.component.removed":
      return ["removed"];
    case "planmesh.code.written":
    case "planmesh.tests.written": {
      const attempt = data.round > 1 ? `, attempt ${data.round}` : "";
      return [`${type.split(".")[1]} written${attempt}`, data.diff];
    }
    case "planmesh.tests.ran": {
      const { outcome, tests, account, warnings } = data;
      const passed = tests.filter(({ status }) => status === "passed").length;
      const score = tests.length > 0 ? `, ${passed} of ${counted(tests.length, "test")} passing` : "";
      return [outcome.replace("-", " ") + score, [account, ...warnings].join("\n")];
    }
    case "planmesh.failure.diagnosed": {
      const { blame, component, diagnosis } = data.diagnosis;
      return [`the debugger blames ${blame === "dependency" ? component : `the ${blame}`}`, diagnosis];
    }
    case "planmesh.strategy.changed":
      return [`new strategy, ${data.strategy}: ${data.why}`];
    case "planmesh.code.reviewed":
      return [`the reviewer ${data.verdict}s it`, data.findings.join("\n")];
    case "planmesh.component.replanned":
      return [`re-planned: ${data.summary}`];
    case "planmesh.component.failed":
      return ["failed", data.account];
    case "planmesh.suite.ran":
      return [`whole suite: ${data.passed ? `${counted(data.testsPassed, "test")} passed` : "failed"}`];
    case "planmesh.change.moved":
      return [`${data.title.slice(0, 60)}: ${stateWords(data)}${data.detail && `, ${data.detail}`}`];
    case "planmesh.batch.tested":
      return [
        `${counted(data.runs.length, "change")} tested on the head: ${data.passed ? "passed" : "failed"}`,
        data.account,
      ];
    case "planmesh.change.returned":
      return [`sent back by the merge queue: ${data.reason}`];
    case "planmesh.task.retried":
      return [`${data.kind} is retried in ${duration(data.delayMs)}: ${data.error}`];
    case "planmesh.task.died":
      return [`${data.kind} became dead letter ${data.letter}: ${data.error}`];
    case "planmesh.warning.raised":
      return [`warning: ${data.message}`];
    default:
      return undefined;
  }
}

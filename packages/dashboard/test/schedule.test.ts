import { applyEvent, emptyView } from "@planmesh/client/view";
import { expect, test } from "vitest";
import { parallelism, scheduleOf } from "../src/timeline/schedule.ts";

const at = (seconds) => new Date(1e12 + seconds * 1_000).toISOString();
const issued = (seconds, task, component) => [seconds, "task.issued", { task, kind: "code", component }];
const finished = (seconds, task, started) => [seconds, "task.finished", { task, worker: "w", startedAt: at(started) }];

test("a pause is left out, overlapping tasks get lanes, and the slower one is on the critical path", () => {
  const events = [
    [0, "run.started", { kind: "build", text: "", limits: {} }],
    issued(0, "plan"),
    finished(2, "plan", 0),
    [2, "run.paused", { reason: "questions" }],
    [602, "run.resumed", { limits: {} }],
    issued(602, "code", "a"),
    issued(602, "tests", "a"),
    finished(605, "code", 602),
    finished(608, "tests", 603),
    [608, "run.succeeded", {}],
  ].map(([seconds, type, data], index) => ({ sequence: index + 1, time: at(seconds), type: `planmesh.${type}`, data }));
  const { spans, totalMs, pausedMs } = scheduleOf(
    events.reduce(applyEvent, emptyView("run")),
    events,
    Date.parse(at(9_999)),
  );
  expect({ totalMs, pausedMs }).toEqual({ totalMs: 8_000, pausedMs: 600_000 });
  expect(
    spans.map(({ task, startedMs, endedMs, lane, critical }) => [task.id, startedMs, endedMs, lane, critical]),
  ).toEqual([
    ["plan", 0, 2_000, 0, true],
    ["code", 2_000, 5_000, 0, false],
    ["tests", 3_000, 8_000, 1, true],
  ]);
  expect(parallelism(spans).map(([, tasks]) => tasks)).toEqual([1, 1, 2, 1, 0]);
});

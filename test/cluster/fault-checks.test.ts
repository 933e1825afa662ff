import { expect, test } from "vitest";
import { eventFaults, fileFaults, lateRequests } from "../faults/checks.ts";
import { useCluster } from "./cluster.ts";

test("the fault run's checks pass a real history, and notice each thing that they look for", async () => {
  const { start, submit, until } = await useCluster();
  await Promise.all([start("orchestrator"), start("coder")]);
  const events = await until(await submit(1, { concurrency: 1 }), "code.written");
  const history = [...events, { ...events[0], type: "planmesh.run.succeeded", sequence: events.length + 1 }];

  const askedAt = (atMs: number) => lateRequests(history, [{ task: "code", component: "c0", atMs }]).faults;
  const settledMs = Date.parse(history.find(({ type }) => type === "planmesh.call.settled").time);
  expect(askedAt(settledMs - 1)).toEqual([]);
  expect(askedAt(settledMs + 1)).toEqual(["the settled reply to code c0 was asked for again"]);

  expect(eventFaults(history, history, history)).toEqual([]);
  expect(eventFaults(history.toSpliced(2, 1), history, [])).toEqual(["its events have a gap"]);
  expect(eventFaults(history, history, [{ ...history[1], sequence: 3 }])).toHaveLength(1);
  expect(fileFaults({ same: "1", other: "2" }, { same: "1", other: "3", absent: "4" })).toHaveLength(2);
});

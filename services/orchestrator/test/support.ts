import { ROLE_OF } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import { parseGraph } from "@planmesh/graph";
import { tallyProject } from "../../../test/support/projects.ts";
import { decide } from "../src/rules/decide.ts";
import { Draft, overlay } from "../src/rules/draft.ts";
import { acquirePermit } from "../src/rules/permits.ts";
import { onReport } from "../src/rules/results.ts";
import { start } from "../src/rules/start.ts";

/** Applies the pure rules in turn, and gives what each decided. */
export function given(submission, size = 3) {
  const tables = new Map();
  const tasks = [];
  const when = (rule, circumstances = {}) => {
    const draft = new Draft([tables], {
      run: "r",
      now: 0,
      cause: "m",
      generation: "g",
      leaseMs: 1_000,
      ...circumstances,
    });
    const reply = decide(draft, rule);
    overlay(tables, draft.changes);
    const issued = draft.outgoing
      .filter(({ subject }) => subject.startsWith("planmesh.task."))
      .map(({ envelope }) => envelope.data);
    tasks.push(...issued);
    return { reply, issued, changed: draft.changes.size > 0, run: draft.run };
  };
  const { yaml } = tallyProject({ size });
  const source = submission.text || submission.files ? {} : { graphText: yaml, graph: parseGraph(yaml) };
  when((draft) => start(draft, { submission, files: {}, ...source }));
  const finish = (task, result, role = ROLE_OF[task.input.kind]) =>
    when((draft) =>
      onReport(draft, role, { ...task, status: "finished", result, warnings: [], worker: "w", startedAt: "t" }),
    );
  const ask = (task, permit, fields = {}) =>
    when((draft) =>
      acquirePermit(draft, {
        ...task,
        permit,
        call: 0,
        model: "m",
        inputTokensAtMost: 1_000,
        outputTokens: 4_000,
        ...fields,
      }),
    );
  const stateOf = (id) => tables.get("state").get(id).name;
  return { tables, tasks, when, finish, ask, stateOf };
}

export function written({ input }, text = "text") {
  const path = input.kind === "code" ? input.component.files[0] : input.component.tests;
  return { kind: input.kind, files: { [path]: hashOf(text) }, diff: "", strongerAvailable: false };
}

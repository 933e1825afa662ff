import { type Fault, type RunView, standingFault } from "@planmesh/client/view";
import type { RequestOf } from "@planmesh/contracts";
import type { ReactElement, ReactNode } from "react";
import { command, post } from "../data/api.ts";
import { runLink } from "../data/route.ts";
import { useRun } from "../data/run-store.ts";
import { counted } from "../format.ts";
import { missingFrom } from "../parts/badges.tsx";
import { BudgetFields, ModelField, typedBudget } from "../parts/fields.tsx";
import { Field, Form, type Typed } from "../parts/forms.tsx";
import { Notice, Points } from "../parts/notes.tsx";
import { budgetText } from "./budget.ts";
import { Approval, Questions } from "./decisions.tsx";

function Reason({ message }: { message: string }): ReactElement {
  const [headline, ...rest] = message.trim().split("\n");
  if (rest.length === 0) return <p className="prose">{headline}</p>;
  return (
    <details>
      <summary>{headline}</summary>
      <pre className="output">{rest.join("\n")}</pre>
    </details>
  );
}

function DeadLetters({ run, title, message }: { run: string; title: string; message: string }): ReactElement {
  return (
    <Notice title={title} tone="warn">
      <Form
        verb="Replay them"
        send={() => post<"replay">(`runs/${run}/replay`, {})}
        beside={<a href="#/letters">See the letters</a>}
      >
        <Reason message={message} />
      </Form>
    </Notice>
  );
}

function Faulty({ view: { run, faults }, fault }: { view: RunView; fault: Fault }): ReactElement {
  const { kind, component, error, isDead } = fault;
  const task = `The ${kind} task${component ? ` of ${component}` : ""}`;
  if (isDead) return <DeadLetters run={run} title={`${task} became a dead letter`} message={error} />;
  return (
    <Notice title={`${task} met a fault, and is being tried again`} tone="warn">
      <Reason message={error} />
      {faults.size > 1 && <p className="muted">So did {counted(faults.size - 1, "other task")}.</p>}
    </Notice>
  );
}

/** The later lines of a fault of configuration are its fix. */
function Misconfigured({ view: { run, pause, model, limits } }: { view: RunView }): ReactElement {
  const corrected = (typed: Typed): RequestOf<"resume"> => ({
    model: typed("model")?.trim() ?? null,
    ...typedBudget(typed),
    ...(typed("noCost") && { maxCost: null }),
  });
  return (
    <Notice title="The run is paused" tone="warn">
      <Form verb="Resume" send={(typed) => command(run, "resume", corrected(typed))}>
        <p className="prose">{pause?.message.trim()}</p>
        <div className="fields">
          <ModelField model={model} />
          <BudgetFields limits={limits} />
        </div>
        {limits.maxCost !== undefined && (
          <Field label="Go on without this run's cost budget" name="noCost" type="checkbox" />
        )}
      </Form>
    </Notice>
  );
}

function Spent({ view }: { view: RunView }): ReactElement {
  const { run, limits, project, pause } = view;
  if (project && limits.maxTokens === undefined && limits.maxCost === undefined) {
    return (
      <Notice title="The project's budget is spent" tone="warn">
        <p className="prose">{pause?.message}</p>
        <a href={runLink(project)}>Raise it on the project's page</a>
      </Notice>
    );
  }
  return (
    <Notice title="The budget is spent" tone="warn">
      <Form verb="Resume" send={(typed) => command(run, "resume", typedBudget(typed))}>
        <p>{budgetText(view)} What is left may not cover another call, so give a larger budget.</p>
        <div className="fields">
          <BudgetFields limits={limits} />
        </div>
      </Form>
    </Notice>
  );
}

/** One budget holds for all of a project's changes, so all that it has stopped go on together. */
function ProjectSpent({ view, runs }: { view: RunView; runs: string[] }): ReactElement {
  async function raise(typed: Typed): Promise<void> {
    await command(view.run, "resume", typedBudget(typed));
    for (const run of runs) await command(run, "resume", {});
  }
  return (
    <Notice title={`The budget has stopped ${counted(runs.length, "change")}`} tone="warn">
      <Form verb="Resume" send={raise}>
        <p>{budgetText(view)}</p>
        <div className="fields">
          <BudgetFields limits={view.limits} />
        </div>
      </Form>
    </Notice>
  );
}

function Paused({ view }: { view: RunView }): ReactNode {
  const { run, pause, proposal, questions } = view;
  if (questions.length > 0) return <Questions view={view} />;
  if (proposal) return <Approval view={view} proposal={proposal} />;
  if (pause?.reason === "budget") return <Spent view={view} />;
  if (pause?.reason === "configuration") return <Misconfigured view={view} />;
  return (
    pause?.reason === "dead-letters" && (
      <DeadLetters run={run} title="The run waits on dead letters" message={pause.message} />
    )
  );
}

/** Whatever the run needs from a person now, or is held up by. */
export function Attention(): ReactNode {
  const { view } = useRun();
  const { run, status, failure, limits } = view;
  if (status === "paused") return <Paused view={view} />;
  if (failure) {
    return (
      <Notice title="The run failed" tone="bad">
        <Form verb="Try again" send={() => command(run, "resume", {})}>
          <Reason message={failure.reason} />
        </Form>
      </Notice>
    );
  }
  const fault = standingFault(view);
  if (fault) return <Faulty view={view} fault={fault} />;
  const stopped = [...view.queue.values()].filter(({ pause }) => pause === "budget").map((entry) => entry.run);
  if (stopped.length > 0 && (limits.maxTokens ?? limits.maxCost)) return <ProjectSpent view={view} runs={stopped} />;
  // A change's own page has these, after its request.
  const missing = view.kind === "change" ? [] : missingFrom(view.result);
  return (
    missing.length > 0 && (
      <Notice title="Part of the request is unmet or unchecked" tone="warn">
        <Points title="Not done, or not shown" items={missing} />
      </Notice>
    )
  );
}

import type { RunView } from "@planmesh/client/view";
import type { Proposal, Question } from "@planmesh/contracts";
import type { ReactElement, ReactNode } from "react";
import { Related } from "../component/contract.tsx";
import { command, post } from "../data/api.ts";
import { useRun } from "../data/run-store.ts";
import type { Tone } from "../parts/badges.tsx";
import { BudgetFields, Field, Form, typedBudget } from "../parts/forms.tsx";
import { Points } from "../parts/notes.tsx";

function Notice({ title, tone, children }: { title: string; tone: Tone; children: ReactNode }): ReactElement {
  return (
    <section className={`notice ${tone}${tone === "busy" ? "" : " brief"}`} aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function Questions({ run, questions }: { run: string; questions: Question[] }): ReactElement {
  return (
    <Notice title="The planner has questions" tone="busy">
      <Form
        verb="Send answers"
        send={(typed) =>
          command(run, "answer", { answers: questions.map((_, index) => typed(`answer${index}`) ?? "") })
        }
        beside={<span className="muted">A blank answer takes the suggestion.</span>}
      >
        {questions.map(({ question, suggestion }, index) => (
          <div key={question}>
            <Field label={question} name={`answer${index}`} maxLength={10_000} />
            <p className="muted small">Suggestion: {suggestion}</p>
          </div>
        ))}
      </Form>
    </Notice>
  );
}

function Approval({ run, proposal }: { run: string; proposal: Proposal }): ReactElement {
  return (
    <Notice title="The plan of this change needs your approval" tone="busy">
      <Form
        verb="Approve"
        send={() => command(run, "approve", {})}
        beside={<span className="muted">To turn it down, cancel the run.</span>}
      >
        <p>{proposal.summary}</p>
        <Points title="Asked for, and not in this plan" items={proposal.unmet ?? []} />
        <div className="fields">
          <Points
            title="Steps"
            items={
              proposal.steps?.map(({ intent, files, tests }) => `${intent} (${[...files, ...tests].join(", ")})`) ?? []
            }
          />
          <Points title="Old tests that it retires" items={proposal.retires ?? []} />
          <Points title="Assumptions" items={proposal.assumptions ?? []} />
          <Points title="Edits to the plan" items={proposal.edits} />
          <Related
            title="To be written again"
            entries={proposal.rewrites.map(({ id, reasons }) => [id, reasons.join("; ")])}
          />
        </div>
      </Form>
    </Notice>
  );
}

function Stopped({ view: { run, pause, failure, limits } }: { view: RunView }): ReactElement {
  const message = (pause?.message ?? failure?.reason ?? "").trim();
  const [headline, ...rest] = message.split("\n");
  // The later lines of a fault of configuration are its fix.
  const text =
    rest.length === 0 || pause?.reason === "configuration" ? (
      <p className="prose">{message}</p>
    ) : (
      <details>
        <summary>{headline}</summary>
        <pre className="output">{rest.join("\n")}</pre>
      </details>
    );
  if (pause?.reason === "dead-letters") {
    return (
      <Notice title="The run waits on dead letters" tone="warn">
        <Form
          verb="Replay them"
          send={() => post<"replay">(`runs/${run}/replay`, {})}
          beside={<a href="#/letters">See the letters</a>}
        >
          {text}
        </Form>
      </Notice>
    );
  }
  const spent = pause?.reason === "budget";
  return (
    <Notice
      title={failure ? "The run failed" : spent ? "The budget is spent" : "The run is paused"}
      tone={failure ? "bad" : "warn"}
    >
      <Form verb={failure ? "Try again" : "Resume"} send={(typed) => command(run, "resume", typedBudget(typed))}>
        {text}
        {spent && (
          <div className="fields">
            <BudgetFields limits={limits} />
          </div>
        )}
      </Form>
    </Notice>
  );
}

/** Whatever the run needs from a person now. */
export function Attention(): ReactNode {
  const { view } = useRun();
  if (view.questions.length > 0) return <Questions run={view.run} questions={view.questions} />;
  if (view.proposal && view.status === "paused") return <Approval run={view.run} proposal={view.proposal} />;
  const missing = [
    ...(view.result?.unmet ?? []),
    ...(view.result?.unchecked ?? []),
    ...(view.result?.evidence?.unchecked ?? []),
  ];
  if (view.status === "succeeded" && missing.length > 0) {
    return (
      <Notice title="Part of the request is unmet or unchecked" tone="warn">
        <Points title="Not done, or not shown" items={missing} />
      </Notice>
    );
  }
  const answered = view.pause?.reason === "questions" || view.pause?.reason === "approval";
  return (view.failure || (view.pause && !answered)) && <Stopped view={view} />;
}

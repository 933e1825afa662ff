import type { RunView } from "@planmesh/client/view";
import type { Proposal } from "@planmesh/contracts";
import type { ReactElement } from "react";
import { Related } from "../component/contract.tsx";
import { command } from "../data/api.ts";
import { runLink } from "../data/route.ts";
import { diffLine, formatNumber, formatUsd, tokensOf } from "../format.ts";
import { DiffLines } from "../parts/code.tsx";
import { Form, TextField } from "../parts/forms.tsx";
import { Notice, Points } from "../parts/notes.tsx";

export function Questions({ view: { run, questions, questionRound: round } }: { view: RunView }): ReactElement {
  return (
    <Notice title="The planner has questions" tone="busy">
      <Form
        key={round}
        verb="Send answers"
        draft={`answers ${run} ${round}`}
        send={(typed) =>
          command(run, "answer", { answers: questions.map((_, index) => typed(`answer${index}`) ?? ""), round })
        }
        beside={<span className="muted">A blank answer takes the suggestion.</span>}
      >
        {questions.map(({ question, suggestion }, index) => (
          <div key={question}>
            <TextField label={question} name={`answer${index}`} rows={1} maxLength={10_000} />
            <p className="prose muted small">Suggestion: {suggestion}</p>
          </div>
        ))}
      </Form>
    </Notice>
  );
}

function stepLines({ steps = [] }: Proposal): string[] {
  return steps.map(({ intent, files, tests, refactoring }) => {
    const shown = tests.join(", ") || (refactoring ? "none new; it changes no behaviour" : "none new");
    return `${intent}\nFiles: ${files.join(", ")}\nTests: ${shown}`;
  });
}

function costText({ spending }: RunView, { estimate }: Proposal): string {
  const amount = (tokens: number, usd: number | null): string =>
    `${formatNumber(tokens)} tokens${usd === null ? "" : ` (${formatUsd(usd)})`}`;
  const spent = `Planning took ${amount(tokensOf(spending), spending.costUsd)}.`;
  if (!estimate) return spent;
  return `${spent} The rest should take about ${amount(estimate.inputTokens + estimate.outputTokens, estimate.costUsd)}, if nothing needs repair.`;
}

export function Approval({ view, proposal }: { view: RunView; proposal: Proposal }): ReactElement {
  const { run, earlier } = view;
  const { summary, contracts, unmet = [], retires = [], assumptions = [], rewrites } = proposal;
  const edits = proposal.edits.filter((line) => !(contracts && line.startsWith("~ component ")));
  return (
    <Notice title="The plan of this change needs your approval" tone="busy">
      <Form
        verb="Approve"
        send={() => command(run, "approve", {})}
        beside={<span className="muted">To turn it down, cancel the run.</span>}
      >
        <p className="prose strong">{summary}</p>
        <Points title="Asked for, and not in this plan" items={unmet} />
        <Points title="Steps" items={stepLines(proposal)} />
        <Points title="Edits to the plan" items={edits} />
        {contracts?.map(({ id, lines }) => (
          <section key={id} className="wrapped">
            <h3>The contract of {id}</h3>
            <DiffLines lines={lines.map(diffLine)} />
          </section>
        ))}
        <Related title="To be written again" entries={rewrites.map(({ id, reasons }) => [id, reasons.join("; ")])} />
        <Points title="Old tests that it retires" items={retires} />
        <Points title="Assumptions" items={assumptions} />
        <p>
          {costText(view, proposal)} {earlier && <a href={runLink(earlier)}>See the run before</a>}
        </p>
      </Form>
    </Notice>
  );
}

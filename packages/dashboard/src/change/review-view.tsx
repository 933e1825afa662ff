import { type RunView, shownDetail } from "@planmesh/client/view";
import type { RunEvent } from "@planmesh/contracts";
import type { ReactElement, ReactNode } from "react";
import { Related } from "../component/contract.tsx";
import { Attempt, LookUps } from "../component/history.tsx";
import { useRun } from "../data/run-store.ts";
import { firstLine } from "../format.ts";
import { ChangeDelivery } from "../home/delivery.tsx";
import { missingFrom } from "../parts/badges.tsx";
import { ComponentLink } from "../parts/links.tsx";
import { Points } from "../parts/notes.tsx";
import { Screenshot } from "../run/screenshot.tsx";
import { EvidenceList } from "./evidence.tsx";
import { FileDiffs } from "./file-diffs.tsx";

const SHOWN_ATTEMPTS = 20;
const SHOWN_COMPONENTS = 30;

function Part({ title, children }: { title: string; children: ReactNode }): ReactElement {
  return (
    <section className="stack part" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** Until there is a result, the writers' own diffs are all that there is. */
function WrittenSoFar({ view, events }: { view: RunView; events: readonly RunEvent[] }): ReactElement {
  const written = events.filter(
    (event) => event.type === "planmesh.code.written" || event.type === "planmesh.tests.written",
  );
  if (written.length === 0) return <p className="muted">Nothing {view.endedAt ? "was" : "has been"} written.</p>;
  return (
    <>
      <p className="muted">{view.endedAt ? "The last attempts. None of this was kept." : "The attempts so far."}</p>
      {written.slice(-SHOWN_ATTEMPTS).map(({ sequence, type, data }) => (
        <div key={sequence} className="stack">
          <p>
            <ComponentLink id={data.component} /> {type.split(".")[1]}, attempt {data.round}
          </p>
          <Attempt diff={data.diff} />
        </div>
      ))}
    </>
  );
}

/** The steps, and the components of a built project that the change has touched. */
function workOf(view: RunView): [id: string, why: string][] {
  return [...view.components.values()]
    .filter(({ state, spending }) => state !== "accepted" || spending.calls > 0)
    .slice(0, SHOWN_COMPONENTS)
    .map((it) => [it.id, [it.contract.purpose, firstLine(shownDetail(view, it))].filter(Boolean).join(" · ")]);
}

/** What a reviewer needs, in that order: the request, what is unmet, the diff and the evidence. */
export function ReviewView(): ReactElement {
  const { view, events } = useRun();
  const { run, text, result, approved, project } = view;
  const missing = result ? missingFrom(result) : (approved?.unmet ?? []);
  const lookUps = events.flatMap(
    ({ type, data }) => (type === "planmesh.task.finished" && !data.component && data.lookUps) || [],
  );
  const returns = events.flatMap(({ type, data }) => (type === "planmesh.change.returned" ? data.reason : []));
  return (
    <div className="scroll">
      <div className="sheet review">
        <Part title="Request">
          <blockquote className="prose">{text}</blockquote>
        </Part>
        {missing.length > 0 && (
          <div className="notice warn">
            <Part title="Unmet or unchecked">
              <Points title="Asked for and not done, or not shown" items={missing} />
            </Part>
          </div>
        )}
        {project && result && <ChangeDelivery run={run} project={project} />}
        <div className="review-columns">
          <Part title="Diff">
            {result ? <FileDiffs run={run} result={result} /> : <WrittenSoFar view={view} events={events} />}
          </Part>
          <Part title="Evidence">
            {result ? (
              <EvidenceList view={view} result={result} />
            ) : (
              <p className="muted">
                {view.endedAt
                  ? "The change was not proven."
                  : `It comes once the change ${project ? "has landed" : "is proven"}.`}
              </p>
            )}
            {result?.screenshot && <Screenshot run={run} hash={result.screenshot} />}
            <Related title="The work" entries={workOf(view)} />
            <Points title="Assumptions" items={approved?.assumptions ?? []} />
            <Points title="Sent back by the merge queue" items={returns} />
            <Points title="Warnings" items={view.warnings} />
            {lookUps.length > 0 && (
              <section>
                <h3>What the planner looked up</h3>
                <LookUps lookUps={lookUps} />
              </section>
            )}
          </Part>
        </div>
      </div>
    </div>
  );
}

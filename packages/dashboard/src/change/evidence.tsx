import type { RunView } from "@planmesh/client/view";
import type { Evidence, PlantedFaults, RunResult } from "@planmesh/contracts";
import type { ReactElement, ReactNode } from "react";
import { counted } from "../format.ts";
import { Mark, type Status } from "../parts/badges.tsx";
import { ComponentLink } from "../parts/links.tsx";

/** The evidence lists at most this many of each kind. */
const LISTED = 50;

function Fact({
  status,
  title,
  names = [],
}: {
  status: Status;
  title: ReactNode;
  names?: readonly string[];
}): ReactElement {
  return (
    <li>
      <Mark status={status} />
      <div className="stack">
        <span className="strong">{title}</span>
        {[...new Set(names)].map((name) => (
          <code key={name} className="prose muted">
            {name}
          </code>
        ))}
      </div>
    </li>
  );
}

function many(names: readonly string[], noun: string): string {
  return `${names.length === LISTED ? "At least " : ""}${counted(names.length, noun)}`;
}

function Faults({ faults }: { faults: PlantedFaults | undefined }): ReactElement {
  if (!faults?.planted) return <Fact status="skipped" title="No fault could be planted" />;
  const { planted, caught, survivors } = faults;
  const title = `${caught} of ${counted(planted, "planted fault")} caught${survivors.length > 0 ? ". These were not:" : ""}`;
  return <Fact status={caught > 0 ? "passed" : "unverified"} title={title} names={survivors} />;
}

/** Each kind of evidence is named, also where there is none of it. */
function OfSteps({ evidence }: { evidence: Evidence }): ReactElement {
  const { newTests, oldTests, faults, checks, failingBefore, retired } = evidence;
  return (
    <>
      {newTests.length > 0 ? (
        <Fact
          status="passed"
          title={`${many(newTests, "new test")} failed before, and now ${newTests.length === 1 ? "passes" : "pass"}`}
          names={newTests}
        />
      ) : (
        <Fact status="skipped" title="No new test" />
      )}
      <Fact
        status={oldTests > 0 ? "passed" : "skipped"}
        title={`${counted(oldTests, "old test")} still ${oldTests === 1 ? "passes" : "pass"}, as written before`}
      />
      <Faults faults={faults} />
      {checks.length > 0 ? (
        <Fact status="passed" title="The project's checks find nothing new" names={checks} />
      ) : (
        <Fact status="skipped" title="No lint or type check was run" />
      )}
      {retired.length > 0 && (
        <Fact status="unverified" title={`${many(retired, "old test")} retired`} names={retired} />
      )}
      {failingBefore.length > 0 && (
        <Fact
          status="unverified"
          title={`${many(failingBefore, "test")} failing before, and not required`}
          names={failingBefore}
        />
      )}
    </>
  );
}

/** For a change that was made through the contracts of a built project. */
function OfComponents({ view, result }: { view: RunView; result: RunResult }): ReactElement {
  const written = [...view.components.values()].filter(({ story }) =>
    story.some(({ type }) => type.endsWith(".written")),
  );
  const planted = written.flatMap(
    ({ story }) => story.findLast((event) => event.type === "planmesh.tests.ran")?.data.faults ?? [],
  );
  const sum = (name: "planted" | "caught"): number => planted.reduce((total, faults) => total + faults[name], 0);
  return (
    <>
      {written.map(({ id, state, evidence }) => (
        <Fact
          key={id}
          status={state === "accepted" ? "passed" : "unverified"}
          title={
            <>
              <ComponentLink id={id} />: {counted(evidence.length, "test")} that a module which does nothing would fail
            </>
          }
          names={evidence}
        />
      ))}
      {result.verified && (
        <Fact status="passed" title={`The whole suite passes, with ${counted(result.testsPassed, "test")}`} />
      )}
      <Faults
        faults={{
          planted: sum("planted"),
          caught: sum("caught"),
          survivors: planted.flatMap(({ survivors }) => survivors),
        }}
      />
    </>
  );
}

export function EvidenceList({ view, result }: { view: RunView; result: RunResult }): ReactElement {
  return (
    <ul className="facts">
      {result.evidence ? <OfSteps evidence={result.evidence} /> : <OfComponents view={view} result={result} />}
    </ul>
  );
}

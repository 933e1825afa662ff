import { countStates } from "@planmesh/client/view";
import type { Report, RequirementEvidence } from "@planmesh/contracts";
import { memo, type ReactElement, useState } from "react";
import { useStaged } from "../data/queries.ts";
import { useRun } from "../data/run-store.ts";
import { counted } from "../format.ts";
import { Badge, Mark } from "../parts/badges.tsx";
import { Button } from "../parts/buttons.tsx";
import { ComponentLink } from "../parts/links.tsx";
import { Loaded, Points } from "../parts/notes.tsx";
import { matches, Search } from "../parts/search.tsx";
import { Table } from "../parts/table.tsx";
import { Screenshot } from "./screenshot.tsx";

/** A report costs work in proportion to the graph, so a running build asks for this many at most. */
const REPORTS_PER_RUN = 25;
const ROWS_AT_FIRST = 200;

function RequirementRow({ requirement }: { requirement: RequirementEvidence }): ReactElement {
  return (
    <tr>
      <th scope="row">
        <code>{requirement.id}</code>
      </th>
      <td className="prose half">{requirement.text}</td>
      <td>
        <Badge status={requirement.status} />
      </td>
      <td className="half">
        {requirement.owners.map(({ component, tests }) => (
          <div key={component} className="evidence">
            <ComponentLink id={component} />
            <ul className="tests">
              {tests.map(({ name, passed }) => (
                <li key={name}>
                  <Mark status={passed ? "passed" : "unverified"} />
                  <code>{name}</code>
                </li>
              ))}
              {tests.length === 0 && (
                <li className="muted">{requirement.status === "reviewed" ? "Shown by review alone" : "No test yet"}</li>
              )}
            </ul>
          </div>
        ))}
      </td>
    </tr>
  );
}

const Evidence = memo(({ report }: { report: Report }): ReactElement => {
  const [rows, setRows] = useState(ROWS_AT_FIRST);
  const [search, setSearch] = useState("");
  const { requirements, commands } = report;
  const tested = requirements.filter(({ status }) => status === "tested").length;
  const shown = requirements.filter(({ id, text, status, owners }) =>
    matches(search, id, text, status, ...owners.map(({ component }) => component)),
  );
  return (
    <>
      <header className="sheet-head">
        <h2>
          {tested} of {counted(requirements.length, "requirement")} shown by a passing test
        </h2>
        <Search label="Find a requirement" value={search} onChange={setSearch} />
      </header>
      <Table className="topped requirements" columns={["Id", "Requirement", "Status", "Evidence"]}>
        {shown.slice(0, rows).map((requirement) => (
          <RequirementRow key={requirement.id} requirement={requirement} />
        ))}
      </Table>
      {shown.length > rows && (
        <p>
          <Button onClick={() => setRows(rows * 2)}>Show more of the {shown.length}</Button>
        </p>
      )}
      <Points title="Assumptions" items={report.assumptions} />
      <Points title="Your acceptance tests" items={report.acceptance} />
      <section>
        <h3>To try it</h3>
        <pre className="output">{[...commands.install, commands.test, commands.run].filter(Boolean).join("\n")}</pre>
      </section>
    </>
  );
});

function LiveReport(): ReactElement {
  const { view } = useRun();
  const share = (countStates(view).get("accepted") ?? 0) / (view.components.size || 1);
  const query = useStaged<"report">(`runs/${view.run}/report`, `${view.status} ${Math.floor(share * REPORTS_PER_RUN)}`);
  return (
    <Loaded query={query}>
      {(report) => (
        <>
          <Evidence report={report} />
          {report.screenshot && <Screenshot run={view.run} hash={report.screenshot} />}
          <Points title="Warnings" items={[...report.warnings, ...view.warnings]} />
        </>
      )}
    </Loaded>
  );
}

export function RequirementsView(): ReactElement {
  const { plan, text } = useRun(({ view }) => view.plan).view;
  const request = plan?.request || text;
  return (
    <div className="scroll">
      <div className="sheet">
        {request && (
          <section>
            <h3>The request</h3>
            <blockquote className="prose">{request}</blockquote>
          </section>
        )}
        <Points title="Later changes" items={plan?.changes ?? []} />
        {plan ? <LiveReport /> : <p className="muted">The requirements appear once the plan is written.</p>}
      </div>
    </div>
  );
}

import type { Pause, RunSummary } from "@planmesh/contracts";
import { type ReactElement, useState } from "react";
import { usePolled } from "../data/queries.ts";
import { runLink } from "../data/route.ts";
import { firstLine, formatDate, formatDuration, formatTokens, formatUsd } from "../format.ts";
import { Badge, Bar, verdictOf } from "../parts/badges.tsx";
import { Button } from "../parts/buttons.tsx";
import { Empty, Loaded } from "../parts/notes.tsx";
import { numeric, Table } from "../parts/table.tsx";
import { Page } from "./page.tsx";

const PAGE_SIZE = 50;
const WAITS: Record<Pause["reason"], string> = {
  questions: "for your answers",
  approval: "for your approval",
  budget: "for a larger budget",
  configuration: "for a fix to its configuration",
  "dead-letters": "on dead letters",
};

function RunRow({ summary }: { summary: RunSummary }): ReactElement {
  const { run, title, kind, status, accepted, pause, fault, components, spending, startedAt, endedAt } = summary;
  return (
    <tr>
      <td className="wide">
        <a className="clip strong" href={runLink(run)}>
          {title || run}
        </a>
        <span className="clip muted small">
          {pause && <span className="toned warn">Waits {WAITS[pause.reason]} · </span>}
          {fault && status === "running" && <span className="toned warn">{firstLine(fault)} · </span>}
          {kind} · {run}
        </span>
      </td>
      <td>
        <Badge status={accepted ? "signed off" : (verdictOf(summary) ?? status)} />
      </td>
      <td>
        <span className="gauge">
          <Bar
            parts={[
              ["good", components.accepted],
              ["bad", components.failed],
            ]}
            total={components.total}
          />
          {components.accepted} of {components.total}
          {components.failed > 0 && `, ${components.failed} failed`}
        </span>
      </td>
      <td className="number" data-unit="tokens">
        {formatTokens(spending)}
      </td>
      <td className="number">{formatUsd(spending.costUsd)}</td>
      <td className="number">{formatDuration((endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt))}</td>
      <td className="number muted">{formatDate(startedAt)}</td>
    </tr>
  );
}

export function RunsPage(): ReactElement {
  const [offset, setOffset] = useState(0);
  const query = usePolled<"runs">(`runs?limit=${PAGE_SIZE}&offset=${offset}`);
  return (
    <Page title="Runs">
      <Loaded query={query}>
        {({ runs }) =>
          runs.length === 0 ? (
            <Empty title={offset > 0 ? "No older runs" : "Nothing has been built yet"}>
              <a className="button primary" href="#/new">
                Describe what you want
              </a>
            </Empty>
          ) : (
            <Table
              className="runs"
              columns={["Run", "Status", "Accepted", ...numeric("Tokens", "Cost", "Time", "Started")]}
            >
              {runs.map((summary) => (
                <RunRow key={summary.run} summary={summary} />
              ))}
            </Table>
          )
        }
      </Loaded>
      <div className="buttons">
        {offset > 0 && <Button onClick={() => setOffset(offset - PAGE_SIZE)}>Newer</Button>}
        {query.data?.runs.length === PAGE_SIZE && <Button onClick={() => setOffset(offset + PAGE_SIZE)}>Older</Button>}
      </div>
    </Page>
  );
}

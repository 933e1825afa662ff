import type { FolderState, Pause, QueueEntry } from "@planmesh/contracts";
import type { ReactElement } from "react";
import { runLink } from "../data/route.ts";
import { useRun } from "../data/run-store.ts";
import { counted, firstLine, formatTokens, formatUsd } from "../format.ts";
import { Badge } from "../parts/badges.tsx";
import { Empty } from "../parts/notes.tsx";
import { Table } from "../parts/table.tsx";

const SHOWN = 500;

const NEEDS: Record<Pause["reason"], string> = {
  questions: "Answer its questions",
  approval: "Approve its plan",
  budget: "Raise the budget",
  configuration: "Correct its settings",
  "dead-letters": "Replay its dead letters",
};

function ChangeRow({ entry, commit }: { entry: QueueEntry; commit: string | undefined }): ReactElement {
  const { run, number, title, state, detail, pause, returns, unmet, spending } = entry;
  const remarks = [firstLine(detail), returns > 0 && `sent back ${counted(returns, "time")}`];
  return (
    <tr>
      <td className="wide">
        <a className="clip strong" href={runLink(run)}>
          {number}. {title}
        </a>
        <span className="clip muted small" title={detail}>
          {pause && (
            <>
              <a href={runLink(run)}>{NEEDS[pause]}</a> ·{" "}
            </>
          )}
          {unmet.length > 0 && <span className="toned warn">{unmet.length} unmet or unchecked · </span>}
          {commit && <code>{commit.slice(0, 7)} </code>}
          {remarks.filter(Boolean).join(" · ") || run}
        </span>
      </td>
      <td>
        <Badge status={commit ? "delivered" : state} />
      </td>
      <td className="number spent">{formatTokens(spending)}</td>
      <td className="number spent">{formatUsd(spending.costUsd)}</td>
    </tr>
  );
}

/** A project's changes, newest first. Each leads to its own run, where its questions are answered. */
export function Queue({ commits = {} }: { commits?: FolderState["commits"] }): ReactElement {
  const { queue } = useRun().view;
  const spent = ["Tokens", "Cost"].map((children) => ({ children, className: "number spent" }));
  return (
    <Table className="queue" aria-label="Changes" columns={["Change", "State", ...spent]}>
      {[...queue.values()]
        .slice(-SHOWN)
        .toReversed()
        .map((entry) => (
          <ChangeRow key={entry.run} entry={entry} commit={commits[entry.run]} />
        ))}
    </Table>
  );
}

export function QueueView(): ReactElement {
  const { run: project, queue } = useRun().view;
  if (queue.size === 0)
    return <Empty title="Nothing is queued">A submission with "project": "{project}" is a change to its head.</Empty>;
  return (
    <div className="scroll">
      <div className="sheet">
        <Queue />
      </div>
    </div>
  );
}

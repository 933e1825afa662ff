import type { ReactElement } from "react";
import { runLink } from "../data/route.ts";
import { useRun } from "../data/run-store.ts";
import { firstLine, formatTokens, formatUsd } from "../format.ts";
import { Badge } from "../parts/badges.tsx";
import { Empty } from "../parts/notes.tsx";
import { numeric, Table } from "../parts/table.tsx";

const SHOWN = 500;

/** A project's changes, newest first. Each leads to its own run, where its questions are answered. */
export function QueueView(): ReactElement {
  const { run: project, queue } = useRun().view;
  if (queue.size === 0)
    return <Empty title="Nothing is queued">A submission with "project": "{project}" is a change to its head.</Empty>;
  return (
    <div className="scroll">
      <Table aria-label="Changes" columns={["Change", "State", ...numeric("Sent back", "Tokens", "Cost")]}>
        {[...queue.values()]
          .slice(-SHOWN)
          .toReversed()
          .map(({ run, number, title, state, detail, returns, spending }) => (
            <tr key={run}>
              <td className="wide">
                <a className="clip strong" href={runLink(run)}>
                  {number}. {title}
                </a>
                <span className="clip muted small">{firstLine(detail) || run}</span>
              </td>
              <td>
                <Badge status={state} />
              </td>
              <td className="number">{returns}</td>
              <td className="number">{formatTokens(spending)}</td>
              <td className="number">{formatUsd(spending.costUsd)}</td>
            </tr>
          ))}
      </Table>
    </div>
  );
}

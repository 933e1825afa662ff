import { addSpending, NO_SPENDING, type RunEvent, type Spending } from "@planmesh/contracts";
import { type ReactElement, type ReactNode, useState } from "react";
import { useRun } from "../data/run-store.ts";
import { counted, formatNumber, formatUsd, tokensOf } from "../format.ts";
import { Bar } from "../parts/badges.tsx";
import { Button } from "../parts/buttons.tsx";
import { ComponentLink } from "../parts/links.tsx";
import { numeric, Table } from "../parts/table.tsx";

const ROWS_AT_FIRST = 20;

function byKind(events: readonly RunEvent[]): [string, Spending][] {
  const sums = new Map<string, Spending>();
  for (const { type, data } of events) {
    if (type === "planmesh.call.settled")
      sums.set(data.kind, addSpending(sums.get(data.kind) ?? NO_SPENDING, data.spending));
  }
  return [...sums];
}

interface BudgetProps {
  label: string;
  used: number | null;
  limit: number | undefined;
  format(value: number): string;
  children: ReactNode;
}

function Budget({ label, used, limit, format, children }: BudgetProps): ReactElement {
  return (
    <section className="card budget">
      <h3>{label}</h3>
      <p>
        <strong>{used === null ? "Unknown" : format(used)}</strong>{" "}
        <span className="muted">
          {limit === undefined ? "with no budget" : `of ${format(limit)}`}
          {limit !== undefined && used !== null && ` (${Math.round((100 * used) / limit)}%)`}
        </span>
      </p>
      {limit !== undefined && used !== null && (
        <Bar parts={[[used > limit * 0.9 ? "warn" : "busy", used]]} total={limit} />
      )}
      <p className="muted small">{children}</p>
    </section>
  );
}

function Breakdown(props: { title: string; rows: [string, Spending][]; name(key: string): ReactNode }): ReactElement {
  const [all, setAll] = useState(false);
  const rows = props.rows.filter(([, { calls }]) => calls > 0).sort(([, a], [, b]) => tokensOf(b) - tokensOf(a));
  const most = rows[0] ? tokensOf(rows[0][1]) : 0;
  return (
    <section>
      <Table
        className="dense"
        columns={[{ children: props.title, colSpan: 2 }, ...numeric("Calls", "In", "Out", "Cost")]}
      >
        {rows.slice(0, all ? undefined : ROWS_AT_FIRST).map(([key, spending]) => (
          <tr key={key}>
            <th scope="row">{props.name(key)}</th>
            <td className="wide">
              <Bar parts={[["busy", tokensOf(spending)]]} total={most} />
            </td>
            <td className="number">{formatNumber(spending.calls)}</td>
            <td className="number">{formatNumber(spending.inputTokens)}</td>
            <td className="number">{formatNumber(spending.outputTokens)}</td>
            <td className="number">{formatUsd(spending.costUsd)}</td>
          </tr>
        ))}
      </Table>
      {!all && rows.length > ROWS_AT_FIRST && <Button onClick={() => setAll(true)}>Show all {rows.length}</Button>}
    </section>
  );
}

export function CostView(): ReactElement {
  const { view, events } = useRun();
  const { spending, limits } = view;
  return (
    <div className="scroll">
      <div className="sheet">
        <div className="columns">
          <Budget
            label={spending.estimated ? "Tokens, partly estimated" : "Tokens"}
            used={tokensOf(spending)}
            limit={limits.maxTokens}
            format={formatNumber}
          >
            {formatNumber(spending.inputTokens)} in ({formatNumber(spending.cachedTokens)} cached) and{" "}
            {formatNumber(spending.outputTokens)} out
          </Budget>
          <Budget label="Cost" used={spending.costUsd} limit={limits.maxCost} format={formatUsd}>
            {counted(spending.calls, "call")}
            {spending.models.length > 0 && ` to ${spending.models.join(", ")}`}
            {spending.costUsd === null && ". Set PLANMESH_PRICE to see what they cost."}
          </Budget>
        </div>
        <div className="columns">
          <Breakdown title="By kind of task" rows={byKind(events)} name={(kind) => kind} />
          <Breakdown
            title="By component"
            rows={[...view.components].map(([id, component]) => [id, component.spending])}
            name={(id) => <ComponentLink id={id} />}
          />
        </div>
      </div>
    </div>
  );
}

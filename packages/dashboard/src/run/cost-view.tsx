import { addSpending, type EventData, NO_SPENDING, type RunEvent, type Spending } from "@planmesh/contracts";
import type { ReactElement, ReactNode } from "react";
import { useRun } from "../data/run-store.ts";
import { counted, formatNumber, formatUsd, tokensOf } from "../format.ts";
import { Bar } from "../parts/badges.tsx";
import { ComponentLink } from "../parts/links.tsx";
import { Breakdown } from "./breakdown.tsx";
import { assumedOf, assumedText } from "./budget.ts";

/** Every call is in exactly one row, so the rows add up to the run's spending. */
function spendingBy(
  events: readonly RunEvent[],
  keyOf: (call: EventData<"call.settled">) => string,
): [string, Spending][] {
  const sums = new Map<string, Spending>();
  for (const { type, data } of events) {
    if (type === "planmesh.call.settled")
      sums.set(keyOf(data), addSpending(sums.get(keyOf(data)) ?? NO_SPENDING, data.spending));
  }
  return [...sums];
}

interface BudgetProps {
  label: string;
  used: number | null;
  assumed: number;
  limit: number | undefined;
  format(value: number): string;
  children: ReactNode;
}

function Budget({ label, used, assumed, limit, format, children }: BudgetProps): ReactElement {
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
        <Bar
          parts={[
            ["busy", used],
            ["warn", assumed],
          ]}
          total={limit}
        />
      )}
      <p className="muted small">{children}</p>
    </section>
  );
}

export function CostView(): ReactElement {
  const { view, events } = useRun();
  const { spending, limits } = view;
  const assumed = assumedOf(view);
  const hasBudget = (limits.maxTokens ?? limits.maxCost) !== undefined;
  const componentName = (id: string): ReactNode => {
    if (view.components.has(id)) return <ComponentLink id={id} />;
    return id ? `${id} (removed)` : "Planning";
  };
  return (
    <div className="scroll">
      <div className="sheet">
        <div className="columns">
          <Budget
            label={spending.estimated ? "Tokens, partly estimated" : "Tokens"}
            used={tokensOf(spending)}
            assumed={assumed.tokens}
            limit={limits.maxTokens}
            format={formatNumber}
          >
            {formatNumber(spending.inputTokens)} in ({formatNumber(spending.cachedTokens)} cached) and{" "}
            {formatNumber(spending.outputTokens)} out
          </Budget>
          <Budget
            label="Cost"
            used={spending.costUsd}
            assumed={assumed.costUsd}
            limit={limits.maxCost}
            format={formatUsd}
          >
            {counted(spending.calls, "call")}
            {spending.models.length > 0 && ` to ${spending.models.join(", ")}`}
            {spending.costUsd === null && ". Set PLANMESH_PRICE to see what they cost."}
          </Budget>
        </div>
        {hasBudget && (
          <p className="muted">
            {assumedText(view)} A call in flight holds the most that it could take, until it ends.
          </p>
        )}
        <div className="columns">
          <Breakdown title="By kind of task" rows={spendingBy(events, ({ kind }) => kind)} name={(kind) => kind} />
          <Breakdown
            title="By component"
            rows={spendingBy(events, ({ component = "" }) => component)}
            name={componentName}
          />
        </div>
      </div>
    </div>
  );
}

import { addSpending, NO_SPENDING, type Spending } from "@planmesh/contracts";
import { ArrowDown } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { formatNumber, tokensOf } from "../format.ts";
import { Bar } from "../parts/badges.tsx";
import { Button } from "../parts/buttons.tsx";
import { type Column, Table } from "../parts/table.tsx";

const ROWS_AT_FIRST = 20;

/** With no price, tokens stand in for the cost. */
const MEASURES = {
  Calls: ({ calls }) => calls,
  In: ({ inputTokens }) => inputTokens,
  Out: ({ outputTokens }) => outputTokens,
  Cost: (spending, isPriced) => (isPriced ? (spending.costUsd ?? 0) : tokensOf(spending)),
} satisfies Record<string, (spending: Spending, isPriced: boolean) => number>;
type Measure = keyof typeof MEASURES;

type Row = [key: string, spending: Spending];

function sumOf(rows: readonly Row[]): Spending {
  return rows.reduce((sum, [, spending]) => addSpending(sum, spending), NO_SPENDING);
}

/** Every cost has four decimals, so that a column can be added up. */
function SpendingRow({ name, spending, bar }: { name: ReactNode; spending: Spending; bar?: ReactNode }): ReactElement {
  const { calls, inputTokens, outputTokens, costUsd } = spending;
  return (
    <tr>
      <th scope="row">{name}</th>
      <td className="wide share">{bar}</td>
      <td className="number">{formatNumber(calls)}</td>
      <td className="number">{formatNumber(inputTokens)}</td>
      <td className="number">{formatNumber(outputTokens)}</td>
      <td className="number">{costUsd === null ? "no price" : `$${costUsd.toFixed(4)}`}</td>
    </tr>
  );
}

export function Breakdown(props: { title: string; rows: readonly Row[]; name(key: string): ReactNode }): ReactElement {
  const [all, setAll] = useState(false);
  const [measure, setMeasure] = useState<Measure>("Cost");
  const total = sumOf(props.rows);
  const sizeOf = (spending: Spending): number => MEASURES[measure](spending, total.costUsd !== null);
  const rows = props.rows.toSorted(([, a], [, b]) => sizeOf(b) - sizeOf(a));
  const rest = all ? [] : rows.slice(ROWS_AT_FIRST);
  const most = sizeOf(rows[0]?.[1] ?? NO_SPENDING);
  const sortable = (Object.keys(MEASURES) as Measure[]).map(
    (name): Column => ({
      className: "number",
      "aria-sort": name === measure ? "descending" : undefined,
      children: (
        <button type="button" className="sort" onClick={() => setMeasure(name)}>
          {name === measure && <ArrowDown aria-hidden />}
          {name}
        </button>
      ),
    }),
  );
  return (
    <section>
      <Table
        className="dense totalled"
        aria-label={props.title}
        columns={[props.title, { className: "share" }, ...sortable]}
      >
        {rows.slice(0, rows.length - rest.length).map(([key, spending]) => (
          <SpendingRow
            key={key}
            name={props.name(key)}
            spending={spending}
            bar={<Bar parts={[["busy", sizeOf(spending)]]} total={most} />}
          />
        ))}
        {rest.length > 0 && <SpendingRow name={`${formatNumber(rest.length)} more`} spending={sumOf(rest)} />}
        <SpendingRow name="Total" spending={total} />
      </Table>
      {rest.length > 0 && <Button onClick={() => setAll(true)}>Show all {rows.length}</Button>}
    </section>
  );
}

import { type ComponentProps, createElement, type ReactElement } from "react";

/** A column's heading, alone or with the attributes of its cell. */
export type Column = string | ComponentProps<"th">;

export const numeric = (...headings: string[]): Column[] =>
  headings.map((children) => ({ children, className: "number" }));

export function Table({ columns, children, ...rest }: ComponentProps<"table"> & { columns: Column[] }): ReactElement {
  const cells = columns.map((column) => (typeof column === "string" ? { children: column } : column));
  return (
    <table {...rest}>
      <thead>{createElement("tr", null, ...cells.map((cell) => createElement("th", cell)))}</thead>
      <tbody>{children}</tbody>
    </table>
  );
}

import type { ComponentProps, ReactElement } from "react";

/** A column's heading, alone or with the attributes of its cell. */
type Column = string | (ComponentProps<"th"> & { children: string });

export const numeric = (...headings: string[]): Column[] =>
  headings.map((children) => ({ children, className: "number" }));

export function Table({ columns, children, ...rest }: ComponentProps<"table"> & { columns: Column[] }): ReactElement {
  const cells = columns.map((column) => (typeof column === "string" ? { children: column } : column));
  return (
    <table {...rest}>
      <thead>
        <tr>
          {cells.map((cell) => (
            <th key={cell.children} {...cell} />
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

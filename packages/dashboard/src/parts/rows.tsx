import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactElement, type ReactNode, useRef } from "react";

interface RowsProps<Item> {
  label: string;
  items: readonly Item[];
  heightOf(item: Item): number;
  children(item: Item): ReactNode;
}

/** A scrolling list that draws only the rows in sight, so its length costs nothing. */
export function Rows<Item>({ label, items, heightOf, children }: RowsProps<Item>): ReactElement {
  const scroller = useRef<HTMLElement>(null);
  const rows = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => heightOf(items[index] as Item),
    // A key that holds the height makes the list lay itself out again when a row grows.
    getItemKey: (index) => `${index} ${heightOf(items[index] as Item)}`,
    overscan: 12,
  });
  return (
    <section className="rows" ref={scroller} aria-label={label}>
      <ol style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index, start, size }) => (
          <li key={index} style={{ top: start, height: size }}>
            {children(items[index] as Item)}
          </li>
        ))}
      </ol>
    </section>
  );
}

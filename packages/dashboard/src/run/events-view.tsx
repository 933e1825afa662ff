import type { RunEvent } from "@planmesh/contracts";
import { type ReactElement, useState } from "react";
import { useRun } from "../data/run-store.ts";
import { counted, formatClock, formatNumber } from "../format.ts";
import { Toggle } from "../parts/buttons.tsx";
import { Code } from "../parts/code.tsx";
import { ComponentLink } from "../parts/links.tsx";
import { Rows } from "../parts/rows.tsx";
import { matches, Search } from "../parts/search.tsx";

const componentOf = ({ data }: RunEvent): string => ("component" in data && data.component) || "";

/** The event's plain fields on one line. */
function gist({ data }: RunEvent): string {
  return Object.entries(data)
    .filter(([name, value]) => typeof value !== "object" && value !== "" && !["component", "diff"].includes(name))
    .map(([name, value]) => `${name}: ${String(value).slice(0, 200)}`)
    .join(" · ");
}

export function EventsView(): ReactElement {
  const { events: all } = useRun();
  // The newest come first, so a list that took each as it came would slide away under its reader.
  const [held, setHeld] = useState<number | undefined>(all.length);
  const events = all.slice(0, held);
  const newer = all.length - events.length;
  const [search, setSearch] = useState("");
  const [open, setOpen] = useState<RunEvent>();
  const shown = search
    ? events.filter((event) => matches(search, event.type.slice("planmesh.".length), componentOf(event)))
    : events;
  return (
    <>
      <div className="toolbar">
        <Search label="Type or component" value={search} onChange={setSearch} />
        <span className="muted">
          {search && `${shown.length} of `}
          {counted(events.length, "event")}, newest first
        </span>
        <Toggle pressed={held === undefined} onClick={() => setHeld(held === undefined ? all.length : undefined)}>
          Follow
        </Toggle>
        {newer > 0 && (
          <button type="button" className="chip toned busy" onClick={() => setHeld(all.length)}>
            Show {formatNumber(newer)} newer
          </button>
        )}
      </div>
      <div className="events">
        <Rows label="Events" items={shown.toReversed()} heightOf={() => 28}>
          {(event) => (
            <div className="event">
              <span className="number muted">{event.sequence}</span>
              <time className="muted">{formatClock(event.time)}</time>
              <button
                type="button"
                aria-pressed={event === open}
                onClick={() => setOpen(event === open ? undefined : event)}
              >
                {event.type.slice("planmesh.".length)}
              </button>
              {componentOf(event) ? <ComponentLink id={componentOf(event)} /> : <span />}
              <span className="clip muted">{gist(event)}</span>
            </div>
          )}
        </Rows>
        {open && (
          <div className="scroll">
            <Code text={JSON.stringify(open, null, 2)} path="event.json" />
          </div>
        )}
      </div>
    </>
  );
}

import type { RunView } from "@planmesh/client/view";
import type { Node, NodeProps } from "@xyflow/react";
import { clsx } from "clsx";
import { ChevronDown, ChevronRight } from "lucide-react";
import { memo, type ReactElement, type ReactNode } from "react";
import { openComponent } from "../data/route.ts";
import { useRun, useShownState } from "../data/run-store.ts";
import { firstLine } from "../format.ts";
import { LOOKS, Mark } from "../parts/badges.tsx";

export type ComponentNode = Node<{
  compact: boolean;
  /** All that it delegates to, at any depth, while it is collapsed. */
  hidden: string[];
  foldable: boolean;
  chosen: boolean;
  /** It uses the selected component, or is used by it. */
  linked: boolean;
  /** Shown only as the way to a component that matches the search. */
  faded: boolean;
  /** The one component that the Tab key stops at. The arrow keys reach the others. */
  entry: boolean;
  toggle(id: string, open: boolean): void;
}>;

function tally(view: RunView, ids: string[], state: string): number {
  return ids.filter((id) => view.components.get(id)?.state === state).length;
}

/** A collapsed component must not hide a failure. */
function Hidden({ ids }: { ids: string[] }): ReactElement {
  const { view } = useRun((store) => `${tally(store.view, ids, "accepted")} ${tally(store.view, ids, "failed")}`);
  return (
    <>
      {tally(view, ids, "failed") > 0 && <Mark status="failed" />}
      {tally(view, ids, "accepted")}/{ids.length}
      <ChevronRight aria-hidden />
    </>
  );
}

export const NodeCard = memo(({ id, data }: NodeProps<ComponentNode>): ReactNode => {
  const component = useRun(({ view }) => view.components.get(id)).view.components.get(id);
  const state = useShownState(id);
  if (!component || !state) return null;
  const { compact, hidden, foldable, chosen, linked, faded, entry, toggle } = data;
  const { detail, contract, story } = component;
  const collapsed = hidden.length > 0;
  const attempts = story.findLast((event) => event.type === "planmesh.code.written")?.data.round ?? 0;
  const remark = firstLine(detail) || (attempts > 1 ? `${attempts} attempts` : (contract.kind ?? ""));
  return (
    <div className={clsx("node", LOOKS[state].tone, { compact, chosen, linked, faded, collapsed })}>
      <button
        type="button"
        className="stack node-body"
        data-component={id}
        tabIndex={entry ? 0 : -1}
        aria-label={`${id}: ${state}`}
        aria-pressed={chosen}
        title={[`${id}: ${state}`, contract.purpose, remark].filter(Boolean).join("\n")}
        onClick={() => openComponent(chosen ? undefined : id)}
      >
        <span className="row node-name">
          <Mark status={state} />
          <span className="clip">{id}</span>
        </span>
        {!compact && (
          <>
            <span className="clip muted">{contract.purpose}</span>
            <span className="clip muted">
              <span className="toned">{state}</span>
              {remark && `${state === "waiting" || state === "blocked" ? "" : " ·"} ${remark}`}
            </span>
          </>
        )}
      </button>
      {foldable && (
        <button
          type="button"
          className="row node-fold"
          tabIndex={-1}
          aria-label={`${collapsed ? "Expand" : "Collapse"} ${id}`}
          onClick={() => toggle(id, collapsed)}
        >
          {collapsed ? <Hidden ids={hidden} /> : <ChevronDown aria-hidden />}
        </button>
      )}
    </div>
  );
});

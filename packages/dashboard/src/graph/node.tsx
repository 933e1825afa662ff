import type { Node } from "@xyflow/react";
import { clsx } from "clsx";
import { ChevronDown, ChevronRight } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { openComponent } from "../data/route.ts";
import type { Tone } from "../parts/badges.tsx";
import { nameOf } from "./tree.ts";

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

interface NodeCardProps {
  id: string;
  data: ComponentNode["data"];
  tone: Tone | "plain";
  /** How it stands, in a word or two, and as an icon. */
  state: string;
  mark: ReactNode;
  /** A second icon, after its name. */
  flag?: ReactNode;
  purpose: string;
  remark: string;
  /** Stands for what is below it while it is collapsed. */
  summary: ReactNode;
}

export function NodeCard({ id, data, tone, state, mark, flag, purpose, remark, summary }: NodeCardProps): ReactElement {
  const { compact, hidden, foldable, chosen, linked, faded, entry, toggle } = data;
  const collapsed = hidden.length > 0;
  return (
    <div className={clsx("node", tone, { compact, chosen, linked, faded, collapsed })}>
      <button
        type="button"
        className="stack node-body"
        data-component={id}
        tabIndex={entry ? 0 : -1}
        aria-label={`${id}: ${state}`}
        aria-pressed={chosen}
        title={[`${id}: ${state}`, purpose, remark].filter(Boolean).join("\n")}
        onClick={() => openComponent(chosen ? undefined : id)}
      >
        <span className="row node-name">
          {mark}
          <span className="clip">{nameOf(id)}</span>
          {flag}
        </span>
        {!compact && (
          <>
            <span className="clip muted">{purpose}</span>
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
          {collapsed && summary}
          {collapsed ? <ChevronRight aria-hidden /> : <ChevronDown aria-hidden />}
        </button>
      )}
    </div>
  );
}

import {
  type ComponentView,
  countShownStates,
  type RunView,
  shownState,
  standingFault,
  wasRepaired,
} from "@planmesh/client/view";
import { Wrench } from "lucide-react";
import type { ReactElement } from "react";
import { useRun } from "../data/run-store.ts";
import { Mark, STATE_ORDER } from "../parts/badges.tsx";
import { Empty } from "../parts/notes.tsx";
import { Explorer, type Filter } from "./explorer.tsx";
import { RunNode } from "./run-node.tsx";

const NODE_TYPES = { component: RunNode };

function NoGraph({ view }: { view: RunView }): ReactElement {
  if (view.status !== "running")
    return <Empty title={view.status === "paused" ? "The graph comes next" : "This run has no graph"} />;
  if (standingFault(view)) return <Empty title="The graph comes once the fault above has passed" />;
  return (
    <Empty title="Planning…">The planner is reading the request. Components appear as their contracts are fixed.</Empty>
  );
}

function filtersOf(view: RunView): Filter[] {
  const counts = countShownStates(view);
  const component = (id: string): ComponentView => view.components.get(id) as ComponentView;
  return [
    ...STATE_ORDER.map((name) => ({
      name,
      icon: <Mark status={name} />,
      count: counts.get(name) ?? 0,
      fits: (id: string) => shownState(view, component(id)) === name,
    })),
    {
      name: "repaired",
      icon: <Wrench className="mark warn" />,
      count: [...view.components.values()].filter(wasRepaired).length,
      fits: (id) => wasRepaired(component(id)),
    },
  ];
}

export function GraphView(): ReactElement {
  const { view, shape } = useRun();
  if (view.components.size === 0) return <NoGraph view={view} />;
  return <Explorer components={view.components} shape={shape} nodeTypes={NODE_TYPES} filters={filtersOf(view)} />;
}

import { type RunView, shownDetail, wasRepaired } from "@planmesh/client/view";
import type { NodeProps } from "@xyflow/react";
import { Wrench } from "lucide-react";
import { memo, type ReactElement, type ReactNode } from "react";
import { useRun, useShownState } from "../data/run-store.ts";
import { counted, firstLine } from "../format.ts";
import { LOOKS, Mark } from "../parts/badges.tsx";
import { type ComponentNode, NodeCard } from "./node.tsx";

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
    </>
  );
}

export const RunNode = memo(({ id, data }: NodeProps<ComponentNode>): ReactNode => {
  const { view } = useRun((store) => store.view.components.get(id));
  const component = view.components.get(id);
  const state = useShownState(id);
  if (!component || !state) return null;
  const { contract, setbacks } = component;
  const repaired = wasRepaired(component);
  return (
    <NodeCard
      id={id}
      data={data}
      tone={LOOKS[state].tone}
      state={state}
      mark={<Mark status={state} />}
      flag={repaired && <Wrench className="mark warn" role="img" aria-label="repaired" />}
      purpose={contract.purpose}
      remark={
        firstLine(shownDetail(view, component)) || (repaired ? counted(setbacks, "repair") : (contract.kind ?? ""))
      }
      summary={<Hidden ids={data.hidden} />}
    />
  );
});

import type { Finding, FolderReply, FolderState } from "@planmesh/contracts";
import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { memo, type ReactElement, useMemo } from "react";
import { askFolder } from "../data/api.ts";
import { useRoute } from "../data/route.ts";
import { counted } from "../format.ts";
import { Explorer, type Filter } from "../graph/explorer.tsx";
import { Empty, Loaded, Problem } from "../parts/notes.tsx";
import { componentsOf, FINDING_NAMES, type FolderMap, MapContext, mapOf } from "./map.ts";
import { ModuleNode } from "./module-node.tsx";
import { ModulePanel } from "./module-panel.tsx";

const NODE_TYPES = { component: ModuleNode };

/** It is read again after each commit, and when the window is returned to, as from an editor. */
function useRead<Name extends "graph" | "health">(
  name: Name,
  head: string | undefined,
  enabled: boolean,
): UseQueryResult<FolderReply<Name>> {
  return useQuery({
    queryKey: ["folder", name, head],
    queryFn: () => askFolder<"graph" | "health">(name, {}) as Promise<FolderReply<Name>>,
    placeholderData: keepPreviousData,
    enabled,
    gcTime: 0,
  });
}

function filtersOf({ health = new Map() }: FolderMap): Filter[] {
  return Object.entries(FINDING_NAMES).map(([kind, name]) => {
    const fits = (id: string): boolean => health.get(id)?.findings.some((it: Finding) => it.kind === kind) ?? false;
    return { name, icon: <TriangleAlert className="mark warn" />, count: [...health.keys()].filter(fits).length, fits };
  });
}

function summaryOf({ modules, findings }: FolderReply<"health">): string {
  const lines = modules.reduce((sum, module) => sum + module.lines, 0);
  const verdict = findings.length === 0 ? " Nothing is over the limits, untested or in a cycle." : "";
  return `${counted(modules.length, "module")} of source, with ${counted(lines, "line")}.${verdict}`;
}

export const FolderGraph = memo(({ head }: Pick<FolderState, "head">): ReactElement => {
  const graph = useRead("graph", head, true);
  // Measuring takes longer than reading, and the two would share a processor.
  const health = useRead("health", head, graph.data !== undefined);
  const components = useMemo(() => componentsOf(graph.data ?? { components: {} }), [graph.data]);
  const map = useMemo(() => mapOf(components, health.data), [components, health.data]);
  const filters = useMemo(() => filtersOf(map), [map]);
  const selected = useRoute().query.get("component");
  return (
    <MapContext value={map}>
      <section className="stage" aria-label="Graph and health">
        <div className="column view">
          <Loaded query={graph}>
            {() => (
              <>
                <div className="toolbar muted">
                  {health.data ? (
                    summaryOf(health.data)
                  ) : health.error ? (
                    <Problem error={health.error} />
                  ) : (
                    "Measuring its health…"
                  )}
                </div>
                {components.size > 1 || !components.has("./") ? (
                  <Explorer components={components} nodeTypes={NODE_TYPES} filters={filters} />
                ) : (
                  <Empty title="There is no source code here yet" />
                )}
              </>
            )}
          </Loaded>
        </div>
        {selected && graph.data && <ModulePanel key={selected} id={selected} />}
      </section>
    </MapContext>
  );
});

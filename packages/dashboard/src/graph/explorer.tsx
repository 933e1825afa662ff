import { type NodeTypes, ReactFlowProvider } from "@xyflow/react";
import { FoldVertical, UnfoldVertical } from "lucide-react";
import { type ReactElement, useCallback, useDeferredValue, useMemo, useState } from "react";
import { openComponent, useRoute } from "../data/route.ts";
import { formatNumber } from "../format.ts";
import { IconButton, Toggle } from "../parts/buttons.tsx";
import { Empty } from "../parts/notes.tsx";
import { Search } from "../parts/search.tsx";
import { Canvas } from "./canvas.tsx";
import { findComponents } from "./find.ts";
import { type Components, forestOf, readableDepth, shownBranches } from "./tree.ts";

/** With more edges of use than this, only those of the component in focus are drawn at first. */
const USES_AT_FIRST = 24;

/** A count above the graph. A press on it leaves only the components that it counts. */
export interface Filter {
  name: string;
  icon: ReactElement;
  count: number;
  fits(id: string): boolean;
}

interface ExplorerProps {
  components: Components;
  /** The components may change in place. This says when one or an edge has come or gone. */
  shape?: number;
  nodeTypes: NodeTypes;
  filters: readonly Filter[];
}

/** A graph with its search, its filters and its folding. */
export function Explorer({ components, shape, nodeTypes, filters }: ExplorerProps): ReactElement {
  const selected = useRoute().query.get("component") ?? undefined;
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState<string>();
  const [folding, setFolding] = useState<{ depth?: number; toggled: Map<string, boolean> }>({ toggled: new Map() });
  const [usesChosen, setUsesChosen] = useState<boolean>();
  const wanted = useDeferredValue(search.trim());
  const filter = filters.find(({ name }) => name === chosen);
  const find = (text: string): string[] => findComponents(components, text).filter((id) => filter?.fits(id) ?? true);

  const forest = useMemo(() => forestOf(components), [components, shape]);
  const foundIds = wanted || filter ? find(wanted).join("\n") : undefined;
  const found = useMemo(() => foundIds?.split("\n").filter(Boolean), [foundIds]);
  const branches = useMemo(
    () =>
      shownBranches(forest, {
        toggled: folding.toggled,
        openDepth: folding.depth ?? readableDepth(forest),
        selected,
        only: found,
      }),
    [forest, folding, selected, found],
  );
  const toggle = useCallback((id: string, open: boolean): void => {
    setFolding((before) => ({ ...before, toggled: new Map(before.toggled).set(id, open) }));
  }, []);

  const uses = [...components.values()].reduce((sum, { contract }) => sum + contract.uses.length, 0);
  const allUses = usesChosen ?? uses <= USES_AT_FIRST;
  const openTo = (depth: number): void => setFolding({ depth, toggled: new Map() });
  return (
    <>
      <div className="toolbar">
        <Search
          label="Find a component"
          value={search}
          onChange={setSearch}
          onEnter={() => openComponent(find(search)[0])}
        />
        {filters
          .filter(({ name, count }) => count > 0 || name === chosen)
          .map(({ name, icon, count }) => (
            <Toggle key={name} pressed={name === chosen} onClick={() => setChosen(name === chosen ? undefined : name)}>
              <span aria-hidden>{icon}</span>
              <strong>{formatNumber(count)}</strong> {name}
            </Toggle>
          ))}
      </div>
      {branches.length === 0 ? (
        <Empty title="No component matches" />
      ) : (
        <ReactFlowProvider key={`${wanted} ${chosen} ${folding.depth}`}>
          <Canvas
            components={components}
            nodeTypes={nodeTypes}
            forest={forest}
            branches={branches}
            found={found}
            selected={selected}
            allUses={allUses}
            toggle={toggle}
          />
          <div className="row graph-key">
            <span className="legend muted small">delegates</span>
            <Toggle
              className="legend use muted small"
              pressed={allUses}
              title="Draw every use, or only those of the component in focus"
              onClick={() => setUsesChosen(!allUses)}
            >
              uses
            </Toggle>
            <IconButton Icon={FoldVertical} label="Collapse all" title="Collapse all" onClick={() => openTo(1)} />
            <IconButton Icon={UnfoldVertical} label="Expand all" title="Expand all" onClick={() => openTo(Infinity)} />
          </div>
        </ReactFlowProvider>
      )}
    </>
  );
}

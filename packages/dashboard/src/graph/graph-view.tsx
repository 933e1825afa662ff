import { type ComponentView, countShownStates, type RunView, type ShownState, shownState } from "@planmesh/client/view";
import { ReactFlowProvider } from "@xyflow/react";
import { FoldVertical, UnfoldVertical } from "lucide-react";
import { type ReactElement, useCallback, useDeferredValue, useMemo, useState } from "react";
import { openComponent, useRoute } from "../data/route.ts";
import { useRun } from "../data/run-store.ts";
import { Mark, STATE_ORDER } from "../parts/badges.tsx";
import { IconButton, Toggle } from "../parts/buttons.tsx";
import { Empty } from "../parts/notes.tsx";
import { matches, Search } from "../parts/search.tsx";
import { Canvas } from "./canvas.tsx";
import { forestOf, readableDepth, shownBranches } from "./tree.ts";

/** With more edges of use than this, only those of the component in focus are drawn at first. */
const USES_AT_FIRST = 24;

function find(view: RunView, search: string, state: ShownState | undefined): string[] {
  const fits = (component: ComponentView): boolean => {
    const { id, contract } = component;
    if (state && shownState(view, component) !== state) return false;
    return matches(search, id, contract.purpose, ...contract.files, ...contract.covers);
  };
  return [...view.components.values()].filter(fits).map(({ id }) => id);
}

function NoGraph({ view }: { view: RunView }): ReactElement {
  if (view.status !== "running")
    return <Empty title={view.status === "paused" ? "The graph comes next" : "This run has no graph"} />;
  return (
    <Empty title="Planning…">
      The planner is reading the requirement. Components appear as their contracts are fixed.
    </Empty>
  );
}

export function GraphView(): ReactElement {
  const { view, shape } = useRun();
  const selected = useRoute().query.get("component") ?? undefined;
  const [search, setSearch] = useState("");
  const [state, setState] = useState<ShownState>();
  const [folding, setFolding] = useState<{ depth?: number; toggled: Map<string, boolean> }>({ toggled: new Map() });
  const [usesChosen, setUsesChosen] = useState<boolean>();
  const wanted = useDeferredValue(search.trim());

  // The view changes in place, and `shape` says when.
  const forest = useMemo(() => forestOf(view.components), [view, shape]);
  const foundIds = wanted || state ? find(view, wanted, state).join(" ") : undefined;
  const found = useMemo(() => foundIds?.split(" ").filter(Boolean), [foundIds]);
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

  if (view.components.size === 0) return <NoGraph view={view} />;
  const counts = countShownStates(view);
  const uses = [...view.components.values()].reduce((sum, { contract }) => sum + contract.uses.length, 0);
  const allUses = usesChosen ?? uses <= USES_AT_FIRST;
  const openTo = (depth: number): void => setFolding({ depth, toggled: new Map() });
  const openFirst = (): void => {
    const ids = find(view, search, state);
    openComponent(ids.find((id) => id === search.trim()) ?? ids[0]);
  };
  return (
    <>
      <div className="toolbar">
        <Search label="Find a component" value={search} onChange={setSearch} onEnter={openFirst} />
        {STATE_ORDER.filter((name) => counts.has(name) || name === state).map((name) => (
          <Toggle key={name} pressed={name === state} onClick={() => setState(name === state ? undefined : name)}>
            <span aria-hidden>
              <Mark status={name} />
            </span>
            <strong>{counts.get(name) ?? 0}</strong> {name}
          </Toggle>
        ))}
      </div>
      {branches.length === 0 ? (
        <Empty title="No component matches" />
      ) : (
        <ReactFlowProvider key={`${wanted} ${state} ${folding.depth}`}>
          <Canvas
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

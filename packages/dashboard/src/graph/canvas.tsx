import { Background, type NodeTypes, Panel, ReactFlow, useReactFlow } from "@xyflow/react";
import { Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { type KeyboardEvent, memo, type ReactElement, useLayoutEffect, useMemo, useRef, useState } from "react";
import { IconButton } from "../parts/buttons.tsx";
import { MARGIN, useCamera } from "./camera.ts";
import { Edges } from "./edges.tsx";
import { layOut, type Size } from "./layout.ts";
import type { ComponentNode } from "./node.tsx";
import { type Branch, type Components, descendantsOf, type Forest } from "./tree.ts";

/** Beyond this many, only the components in the window are drawn. */
const ALWAYS_DRAWN = 300;
/** Kept free at the bottom, beyond the margin, for the buttons there. */
const CONTROLS_PIXELS = 16;

/** `wholeWidth` is with that of an open panel. */
type Room = Size & { wholeWidth: number };

interface CanvasProps {
  components: Components;
  /** Draws a component, under the name `component`. */
  nodeTypes: NodeTypes;
  forest: Forest;
  branches: Branch[];
  found: readonly string[] | undefined;
  selected: string | undefined;
  allUses: boolean;
  toggle(id: string, open: boolean): void;
}

function Drawing({
  components,
  nodeTypes,
  forest,
  branches,
  found,
  selected,
  allUses,
  toggle,
  size,
}: CanvasProps & { size: Room }): ReactElement {
  const flow = useReactFlow();
  const [hovered, setHovered] = useState<string>();
  const [walked, setWalked] = useState<{ id: string; selected: string | undefined }>();
  // The layout aims at the room with no panel open, so that opening one moves no component.
  const [width, height] = [size.wholeWidth - 2 * MARGIN, Math.max(240, size.height - 2 * MARGIN)];
  const layout = useMemo(() => layOut(branches, { width, height }), [branches, width, height]);
  const cursor = walked && walked.selected === selected && layout.places.has(walked.id) ? walked.id : selected;
  const camera = useCamera(layout, size, cursor);

  const nodes = useMemo(() => {
    const uses = (user: string, used: string): boolean => components.get(user)?.contract.uses.includes(used) ?? false;
    const matching = found && new Set(found);
    const entry = cursor && layout.places.has(cursor) ? cursor : branches[0]?.id;
    const card = { width: layout.node.width, height: layout.node.height };
    return [...layout.places].map(([id, { x, y, collapsed }]): ComponentNode => {
      const data = {
        compact: layout.compact,
        hidden: collapsed ? descendantsOf(forest, id) : [],
        foldable: !matching && (forest.children.get(id)?.length ?? 0) > 0,
        chosen: id === selected,
        linked: selected !== undefined && (uses(id, selected) || uses(selected, id)),
        faded: matching?.has(id) === false,
        entry: id === entry,
        toggle,
      };
      return { id, type: "component", position: { x, y }, ...card, measured: card, handles: [], data };
    });
  }, [components, layout, forest, branches, found, selected, cursor, toggle]);

  /** The keys of a tree: up and down go through it, left closes or climbs, right opens. */
  function walk(event: KeyboardEvent<HTMLElement>): void {
    const { component: id } = (event.target as HTMLElement).dataset;
    if (!id || !event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const order = [...layout.places.keys()];
    const collapsed = layout.places.get(id)?.collapsed;
    const open = !collapsed && !found && (forest.children.get(id)?.length ?? 0) > 0;
    const folds = event.key === "ArrowRight" ? collapsed : event.key === "ArrowLeft" && open;
    if (folds) toggle(id, !open);
    const step = event.key === "ArrowUp" ? -1 : 1;
    const next = folds ? id : event.key === "ArrowLeft" ? forest.parent.get(id) : order[order.indexOf(id) + step];
    if (next) setWalked({ id: next, selected });
  }

  const zoom = (move: () => unknown) => (): void => {
    camera.hold();
    move();
  };
  useLayoutEffect(() => {
    const focus = (): void =>
      document
        .querySelector<HTMLElement>(`[data-component="${CSS.escape(walked?.id ?? "")}"]`)
        ?.focus({ preventScroll: true });
    focus();
    // A component outside the window is drawn only after the view has moved to it.
    const later = setTimeout(() => document.activeElement === document.body && focus(), 100);
    return () => clearTimeout(later);
  }, [walked]);

  return (
    <ReactFlow
      aria-label="The graph of components"
      nodes={nodes}
      nodeTypes={nodeTypes}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      elementsSelectable={false}
      disableKeyboardA11y
      panActivationKeyCode={null}
      zoomOnDoubleClick={false}
      minZoom={0.05}
      onlyRenderVisibleElements={nodes.length > ALWAYS_DRAWN}
      onMove={(event) => event && camera.hold()}
      onNodeMouseEnter={(_, { id }) => setHovered(id)}
      onNodeMouseLeave={() => setHovered(undefined)}
      onKeyDown={walk}
    >
      {!layout.compact && <Background gap={20} />}
      <Edges components={components} layout={layout} forest={forest} focus={hovered ?? cursor} allUses={allUses} />
      <Panel position="bottom-left" className="zoom">
        <IconButton Icon={ZoomIn} label="Zoom in" onClick={zoom(flow.zoomIn)} />
        <IconButton Icon={ZoomOut} label="Zoom out" onClick={zoom(flow.zoomOut)} />
        <IconButton Icon={Maximize} label="Fit the graph to the window" onClick={camera.fit} />
      </Panel>
    </ReactFlow>
  );
}

export const Canvas = memo((props: CanvasProps): ReactElement => {
  const frame = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Room>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      if (!entry) return;
      const { width, height } = entry.contentRect;
      setSize({
        width,
        height: height - CONTROLS_PIXELS,
        wholeWidth: entry.target.closest(".stage")?.clientWidth ?? width,
      });
    });
    observer.observe(frame.current as Element);
    return () => observer.disconnect();
  }, []);
  return (
    <div className="canvas" ref={frame}>
      {size && <Drawing {...props} size={size} />}
    </div>
  );
});

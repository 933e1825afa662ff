import { ViewportPortal } from "@xyflow/react";
import { memo, type ReactElement } from "react";
import type { Layout, Place } from "./layout.ts";
import type { Components, Forest } from "./tree.ts";

/** A curve to the used component: from side to side between chips, and from above or below between cards. */
function curve(from: Place, to: Place, { compact, node: { width, height } }: Layout): string {
  const [across, down] = [Math.abs(to.x - from.x), Math.abs(to.y - from.y)];
  const neighbours = across < width * 1.3 && down < height * 1.5;
  if (!compact && across > width / 3 && !neighbours) {
    const lean = Math.sign(to.x - from.x) * width * 0.25;
    const [x1, x2] = [from.x + width / 2 + lean, to.x + width / 2 - lean];
    const [leaves, arrives] = [to.y + height < from.y ? -1 : 1, to.y > from.y + height ? -1 : 1];
    const [y1, y2] = [from.y + (leaves > 0 ? height : 0), to.y + (arrives > 0 ? height : 0)];
    return `M${x1} ${y1}C${x1} ${y1 + leaves * 44} ${x2} ${y2 + arrives * 44} ${x2} ${y2}`;
  }
  const [leaves, arrives] = [to.x + width < from.x ? -1 : 1, to.x > from.x + width ? -1 : 1];
  const [x1, x2] = [from.x + (leaves > 0 ? width : 0), to.x + (arrives > 0 ? width : 0)];
  const [y1, y2] = [from.y + height / 2, to.y + height / 2];
  const reach = leaves === arrives ? 36 : Math.abs(x2 - x1) / 2;
  return `M${x1} ${y1}C${x1 + leaves * reach} ${y1} ${x2 + arrives * reach} ${y2} ${x2} ${y2}`;
}

interface EdgesProps {
  components: Components;
  layout: Layout;
  forest: Forest;
  /** The component whose edges stand out. */
  focus: string | undefined;
  allUses: boolean;
}

export const Edges = memo(({ components, layout, forest, focus, allUses }: EdgesProps): ReactElement => {
  const shownFor = (id: string | undefined): string | undefined =>
    id === undefined || layout.places.has(id) ? id : shownFor(forest.parent.get(id));
  const uses = new Map<string, { path: string; near: boolean }>();
  for (const [id, { contract }] of components) {
    for (const used of contract.uses) {
      const [source = "", target = ""] = [shownFor(id), shownFor(used)];
      const [from, to] = [layout.places.get(source), layout.places.get(target)];
      const near = source === focus || target === focus;
      // An edge of a hidden component is drawn from the collapsed one that holds it.
      const drawn = (source === id || from?.collapsed) && (target === used || to?.collapsed) && (allUses || near);
      if (from && to && from !== to && drawn) uses.set(`${source} ${target}`, { path: curve(from, to, layout), near });
    }
  }
  const nearby = focus ? [focus, ...(forest.children.get(focus) ?? [])] : [];
  return (
    <ViewportPortal>
      <svg className="edges" aria-hidden>
        <marker
          id="arrow"
          viewBox="0 0 8 8"
          refX="7.5"
          refY="4"
          markerWidth="8"
          markerHeight="8"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0 8 4 0 8z" />
        </marker>
        <path className="delegation" d={[...layout.delegations.values()].join("")} />
        <path className="delegation near" d={nearby.map((id) => layout.delegations.get(id) ?? "").join("")} />
        {[...uses].map(([key, { path, near }]) => (
          <path key={key} className={near ? "use near" : "use"} d={path} markerEnd="url(#arrow)" />
        ))}
      </svg>
    </ViewportPortal>
  );
});

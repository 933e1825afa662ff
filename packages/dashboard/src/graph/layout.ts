import { type Branch, nameOf } from "./tree.ts";

export interface Size {
  width: number;
  height: number;
}

interface Metrics extends Size {
  columnGap: number;
  /** Between a component and the row of its children. */
  levelGap: number;
  /** Between components that are listed one under another. */
  stackGap: number;
  indent: number;
  /** Among stacked siblings an only child is indented too, or it would look like one of them. */
  packed?: boolean;
}

const CARDS: Metrics = { width: 216, height: 76, columnGap: 24, levelGap: 60, stackGap: 12, indent: 28 };
const CHIPS: Omit<Metrics, "width"> = { height: 26, columnGap: 12, levelGap: 22, stackGap: 4, indent: 14 };
const CARDS_AT_MOST = 30;
/** A plain tree is the easiest to read, so it is kept until it has to shrink further than this. */
const PLAIN_ZOOM = 0.85;

export interface Place {
  x: number;
  y: number;
  collapsed: boolean;
}

export interface Layout extends Size {
  compact: boolean;
  node: Size;
  /** In reading order: each component, then its children. */
  places: Map<string, Place>;
  /** The SVG path from its parent to each child. */
  delegations: Map<string, string>;
}

/** A component with all that it delegates to. `x` is where the component itself is inside it. */
interface Block extends Size {
  branch: Branch;
  x: number;
  group: Group;
}

/** Siblings, in columns. Unless each has a column of its own they are `stacked`, and hang from a line at the left. */
interface Group extends Size {
  stacked: boolean;
  members: { block: Block; x: number; y: number }[];
}

function fillColumns(blocks: Block[], room: number, gap: number): Block[][] {
  const columns: Block[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const block of blocks) {
    if (used + block.height > room) {
      columns.push([]);
      used = 0;
    }
    columns.at(-1)?.push(block);
    used += block.height + gap;
  }
  return columns;
}

/** As few columns as fit the room, made as even as they can be. */
function evenColumns(blocks: Block[], room: number, gap: number): Block[][] {
  const fullest = fillColumns(blocks, room, gap);
  const total = blocks.reduce((sum, { height }) => sum + height + gap, 0);
  for (let limit = total / fullest.length; limit < room; limit *= 1.05) {
    const columns = fillColumns(blocks, limit, gap);
    if (columns.length <= fullest.length) return columns;
  }
  return fullest;
}

function groupOf(branches: Branch[], room: number, metrics: Metrics): Group {
  const columns = evenColumns(
    branches.map((branch) => blockOf(branch, room, metrics)),
    room,
    metrics.stackGap,
  );
  const stacked = columns.length < branches.length || (metrics.packed === true && branches.length === 1);
  const group: Group = { width: 0, height: 0, stacked, members: [] };
  for (const column of columns) {
    const x = (group.width && group.width + metrics.columnGap) + (group.stacked ? metrics.indent : 0);
    let y = 0;
    for (const block of column) {
      group.members.push({ block, x, y });
      group.width = Math.max(group.width, x + block.width);
      group.height = Math.max(group.height, y + block.height);
      y += block.height + metrics.stackGap;
    }
  }
  return group;
}

function isList({ stacked, members }: Group): boolean {
  return stacked && members[0]?.x === members.at(-1)?.x;
}

function dropTo(group: Group, metrics: Metrics): number {
  return metrics.height + (isList(group) ? metrics.stackGap : metrics.levelGap);
}

function blockOf(branch: Branch, room: number, metrics: Metrics): Block {
  const group = groupOf(branch.children, room - metrics.height - metrics.levelGap, metrics);
  const [first, last] = [group.members[0], group.members.at(-1)];
  if (!first || !last) return { branch, group, x: 0, width: metrics.width, height: metrics.height };
  const x = isList(group) ? 0 : (first.x + first.block.x + last.x + last.block.x) / 2;
  return { branch, group, x, width: group.width, height: dropTo(group, metrics) + group.height };
}

/** Straight lines through the points, with rounded corners. */
function elbows(points: [number, number][], radius: number): string {
  const steps = points.map(([x, y], index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${x} ${y}`;
    const near = (from: number, to: number): number => from + Math.max(-radius, Math.min(radius, (to - from) / 2));
    return `L${near(x, before[0])} ${near(y, before[1])}Q${x} ${y} ${near(x, after[0])} ${near(y, after[1])}`;
  });
  return steps.join("");
}

function place(layout: Layout, block: Block, left: number, top: number, metrics: Metrics): void {
  const { width, height, indent, levelGap } = metrics;
  const { branch, group } = block;
  layout.places.set(branch.id, { x: left + block.x, y: top, collapsed: branch.collapsed });
  const [middle, bottom, bus] = [left + block.x + width / 2, top + height, top + height + levelGap / 2];
  for (const member of group.members) {
    const [column, y] = [left + member.x, top + dropTo(group, metrics) + member.y];
    const x = column + member.block.x;
    const trunk = group.stacked ? column - indent / 2 : x + width / 2;
    const start: [number, number][] = isList(group)
      ? [[trunk, bottom]]
      : [
          [middle, bottom],
          [middle, bus],
          [trunk, bus],
        ];
    const end: [number, number][] = group.stacked
      ? [
          [trunk, y + height / 2],
          [x, y + height / 2],
        ]
      : [[trunk, y]];
    layout.delegations.set(member.block.branch.id, elbows([...start, ...end], indent / 3));
    place(layout, member.block, column, y, metrics);
  }
}

function idsOf(branches: Branch[]): string[] {
  return branches.flatMap(({ id, children }) => [id, ...idsOf(children)]);
}

/** Wide enough for nine names in ten, so that one long name does not shrink the whole drawing. */
function chipWidth(ids: string[]): number {
  const lengths = ids.map((id) => nameOf(id).length).sort((a, b) => a - b);
  return Math.min(240, Math.max(140, 34 + 7.5 * (lengths[Math.floor(ids.length * 0.9)] ?? 0)));
}

/**
 * A plain tree while that fits the window. A larger one has its siblings stacked in columns, at the height that
 * lets it be drawn largest, since a row of 150 leaves is unreadable at any zoom. No line of delegation crosses a component.
 */
export function layOut(roots: Branch[], window: Size): Layout {
  const ids = idsOf(roots);
  const compact = ids.length > CARDS_AT_MOST;
  const metrics = compact ? { ...CHIPS, width: Math.round(chipWidth(ids)) } : CARDS;
  const zoomOf = ({ width, height }: Size): number => Math.min(window.width / width, window.height / height);
  const area = ids.length * (metrics.width + metrics.indent) * (metrics.height + metrics.stackGap);
  const ideal = Math.sqrt((area * window.height) / window.width);
  let best = groupOf(roots, 0, metrics);
  if (zoomOf(best) < PLAIN_ZOOM) {
    for (let room = ideal; room < ideal * 3; room *= 1.04) {
      const candidate = groupOf(roots, room, { ...metrics, packed: true });
      if (zoomOf(candidate) > zoomOf(best)) best = candidate;
    }
  }
  const { width, height } = best;
  const layout: Layout = {
    width,
    height,
    compact,
    node: metrics,
    places: new Map(),
    delegations: new Map(),
  };
  for (const { block, x, y } of best.members) place(layout, block, x, y, metrics);
  return layout;
}

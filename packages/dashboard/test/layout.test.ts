import fc from "fast-check";
import { expect, test } from "vitest";
import { layOut } from "../src/graph/layout.ts";
import { forestOf, readableDepth, shownBranches } from "../src/graph/tree.ts";

const WINDOW = { width: 1384, height: 620 };
const ALL = { toggled: new Map(), openDepth: Number.POSITIVE_INFINITY, selected: undefined, only: undefined };

/** Component `c0` is the root, and `parentOf` gives each later one an earlier one. */
function forest(size, parentOf) {
  const components = new Map(
    Array.from({ length: size }, (_, index) => [`c${index}`, { contract: { delegates: {} } }]),
  );
  for (let index = 1; index < size; index++) components.get(`c${parentOf(index)}`).contract.delegates[`c${index}`] = "";
  return forestOf(components);
}
const fanOut = (size, children) => forest(size, (index) => Math.floor((index - 1) / children));
const shown = (tree, showing) => [...layOut(shownBranches(tree, { ...ALL, ...showing }), WINDOW).places.keys()];

test("any tree has every component inside the drawing, below its parent, and on no other", () => {
  const property = fc.property(fc.array(fc.nat(), { maxLength: 120, size: "max" }), (picks) => {
    const tree = forest(picks.length + 1, (index) => picks[index - 1] % index);
    const { places, node, width, height, delegations } = layOut(shownBranches(tree, ALL), WINDOW);
    expect([places.size, delegations.size]).toEqual([picks.length + 1, picks.length]);
    const misplaced = [...places].filter(
      ([id, { x, y }]) =>
        x < 0 ||
        x + node.width > width ||
        y + node.height > height ||
        y <= (places.get(tree.parent.get(id))?.y ?? -1) ||
        [...places].some(
          ([other, at]) => other !== id && Math.abs(at.x - x) < node.width && Math.abs(at.y - y) < node.height,
        ),
    );
    expect(misplaced).toEqual([]);
  });
  fc.assert(property, { seed: 6, numRuns: 60 });
});

test.each([3, 6, 14, 199])(
  "200 components with %i children each fit a laptop's window at a readable size",
  (children) => {
    const { width, height } = layOut(shownBranches(fanOut(200, children), ALL), WINDOW);
    expect(Math.min(WINDOW.width / width, WINDOW.height / height)).toBeGreaterThan(0.5);
  },
);

test("2,000 components start collapsed, but for the way to the selected one", () => {
  const tree = fanOut(2_000, 10);
  const openDepth = readableDepth(tree);
  expect(shown(tree, { openDepth })).toHaveLength(111);
  expect(shown(tree, { openDepth, selected: "c1999" })).toContain("c1999");
});

test("a search shows the matches and their ancestors, even inside a collapsed component", () => {
  expect(shown(fanOut(40, 3), { only: ["c13"], toggled: new Map([["c1", false]]) })).toEqual(["c0", "c1", "c4", "c13"]);
});

test("a cycle or a child that is not defined yet loses no component", () => {
  const delegating = (...ids) => ({ contract: { delegates: Object.fromEntries(ids.map((id) => [id, ""])) } });
  const tree = forestOf(
    new Map([
      ["a", delegating("b", "later")],
      ["b", delegating("a")],
    ]),
  );
  expect(shown(tree, {})).toEqual(["a", "b"]);
});

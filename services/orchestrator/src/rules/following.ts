import { Component, dependenciesOf, type Graph, type Manifest } from "@planmesh/contracts";
import { checkComponents, closureOf, EMPTY_FILE, fileClaim, filesOf, idFor, isWithin } from "@planmesh/graph";
import { profileOf } from "@planmesh/targets";
import type { Draft } from "./draft.ts";
import { inputsNow, outdated } from "./freshness.ts";
import { define, graphOf, readerWith, setShared } from "./graph-state.ts";

// After steps are proven in a built project, its graph is brought up to the code. That takes no model.

const SIDES = ["code", "tests"] as const;
const NAMES_IN_PURPOSE = 12;

/** The components that the steps wrote in, and that fitted their contracts before. */
export function writtenBySteps(draft: Draft): string[] {
  const { code, tests } = draft.get("change");
  const isWritten = (id: string): boolean =>
    filesOf(draft.get("contract", id)).some((path) => Object.hasOwn(code, path) || Object.hasOwn(tests, path));
  const fits = (id: string): boolean => SIDES.every((side) => outdated(draft, id, side).length === 0);
  return draft.ids("contract").filter((id) => isWritten(id) && fits(id));
}

/** A component that only its code defines goes with its file. */
export function withoutDeleted(graph: Graph, files: Manifest): Graph {
  const stays = (id: string): boolean => {
    const component = graph.components[id] as Component;
    return component.owner !== "code" || filesOf(component).every((path) => files[path]);
  };
  const staying = (delegates: Component["delegates"]): Component["delegates"] =>
    Object.fromEntries(Object.entries(delegates).filter(([id]) => stays(id)));
  const components = Object.entries(graph.components)
    .filter(([id]) => stays(id))
    .map(([id, component]) => [
      id,
      { ...component, uses: component.uses.filter(stays), delegates: staying(component.delegates) },
    ]);
  return { ...graph, components: Object.fromEntries(components) };
}

/** A step's intent covers all of its files, and is soon history, so a new module is known by its public names. */
function purposeOf(draft: Draft, path: string): string | undefined {
  const { plan, declares } = draft.get("change");
  const names = (declares?.[path] ?? []).filter((name) => !name.startsWith("_"));
  if (names.length === 0) return plan.steps.find(({ files }) => files.includes(path))?.intent;
  return `Has ${names.slice(0, NAMES_IN_PURPOSE).join(", ")}${names.length > NAMES_IN_PURPOSE ? " and more" : ""}.`;
}

function addNewModules(draft: Draft): void {
  const { code } = draft.get("change");
  const { target, inputs, acceptance } = draft.plan;
  const profile = profileOf(target);
  const isNew = (path: string): boolean =>
    profile.isModule(path) &&
    !profile.isTest(path) &&
    !draft.get("source").files[path] &&
    !isWithin(path, [...inputs, ...acceptance]);
  for (const path of Object.keys(code).filter(isNew)) {
    const { [path]: hash, ...shared } = draft.get("shared").files;
    if (!hash || hash === EMPTY_FILE) continue;
    const id = idFor(path, graphOf(draft).components);
    const component = Component.parse({ owner: "code", purpose: purposeOf(draft, path), files: [path] });
    if (checkComponents(readerWith(draft, { [id]: component }), [id]).length > 0) continue;
    define(draft, id, component, { code: { author: "person", files: { [path]: hash }, inputs: {} } });
    setShared(draft, shared);
  }
}

/** An import that would close a cycle stays out of the graph, and is named in the component's warnings. */
function addImports(draft: Draft, fitting: readonly string[]): void {
  const ownerOf = (path: string): string | undefined => draft.find("claim", fileClaim(path));
  for (const [path, imported] of Object.entries(draft.get("change").imports ?? {})) {
    const id = ownerOf(path);
    if (!id || !(draft.get("contract", id).owner || fitting.includes(id))) continue;
    const contract = draft.get("contract", id);
    const added = [...new Set(imported.flatMap((other) => ownerOf(other) ?? []))].filter(
      (other) =>
        other !== draft.plan.root &&
        !dependenciesOf(contract).includes(other) &&
        !closureOf(draft.contract, [other]).includes(id),
    );
    if (added.length > 0) define(draft, id, { ...contract, uses: [...contract.uses, ...added] });
  }
}

/** New modules become components and new imports edges. What the steps wrote is not written again for that. */
export function followSteps(draft: Draft, written: readonly string[]): void {
  const fitting = written.filter((id) => draft.contract(id));
  addNewModules(draft);
  addImports(draft, fitting);
  for (const id of fitting) {
    for (const side of SIDES) {
      const work = draft.get("work", id)[side];
      if (work) draft.patchWork(id, { [side]: { ...work, inputs: inputsNow(draft, id, side) } });
    }
  }
}

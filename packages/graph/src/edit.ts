import {
  Component,
  type ComponentEdit,
  type Graph,
  type GraphEdit,
  type NewComponent,
  requirementText,
} from "@planmesh/contracts";
import { canonical, fingerprint } from "@planmesh/contracts/hash";
import { profileOf } from "@planmesh/targets";
import { checkGraph, didYouMean, reachable } from "./validate.ts";

function defined<Value>(entries: Record<string, Value | null | undefined>): Record<string, Value> {
  return Object.fromEntries(Object.entries(entries).filter(([, value]) => value != null)) as Record<string, Value>;
}

/** A model that names no test file gets the usual one. */
export function componentFrom({ id: _id, split: _split, kind, ...fields }: NewComponent, target: string): Component {
  if (kind === "types") return Component.parse(defined({ ...fields, kind }));
  return Component.parse({ ...fields, tests: fields.tests ?? profileOf(target).testsFor(fields.files[0] as string) });
}

function editComponent(before: Component | undefined, edit: ComponentEdit): Component {
  const { split: _split, kind, delegates, ...fields } = edit;
  const { notes = [], dropNotes = [], addBehaviour = [], dropBehaviour = [], ...replaced } = fields;
  const keptNotes = (before?.notes ?? []).filter((note) => !dropNotes.some((opening) => note.startsWith(opening)));
  const stays = (example: string): boolean => !dropBehaviour.some((opening) => example.startsWith(opening));
  const behaviour = [...(replaced.behaviour ?? before?.behaviour ?? []).filter(stays), ...addBehaviour];
  return Component.parse({
    ...before,
    ...defined(replaced),
    kind: (kind ?? before?.kind) === "types" ? "types" : undefined,
    notes: [...new Set([...keptNotes, ...notes])],
    behaviour: [...new Set(behaviour)],
    delegates: defined({ ...before?.delegates, ...delegates }),
  });
}

function editProblems(graph: Graph, edit: GraphEdit): string[] {
  return Object.entries(edit.components).flatMap(([id, fields]) => {
    const before = graph.components[id];
    if (before?.owner && (fields === null || Object.keys(fields).some((key) => key !== "covers"))) {
      if (before.owner === "code") return [`"${id}" has no contract. Change its file in "steps".`];
      return [`"${id}" is the user's own, and can't be changed. Work around it.`];
    }
    const matches = (opening: string): number =>
      before?.behaviour.filter((example) => example.startsWith(opening)).length ?? 0;
    const unclear = (fields?.dropBehaviour ?? []).filter((opening) => matches(opening) !== 1);
    if (before || fields?.files)
      return unclear.map(
        (opening) =>
          `${matches(opening)} examples of "${id}" start with "${opening}". Give the opening of exactly one.`,
      );
    return [`There is no component "${id}".${didYouMean(id, Object.keys(graph.components))} A new one needs "files".`];
  });
}

/** The graph after an edit, or why it is refused. What only a removed component depended on goes with it. */
export function applyEdit(before: Graph, edit: GraphEdit): { graph: Graph } | { problems: string[] } {
  const refused = editProblems(before, edit);
  if (refused.length > 0) return { problems: refused };

  const edited = Object.entries(edit.components).map(([id, fields]) => [
    id,
    fields && editComponent(before.components[id], fields),
  ]);
  const kept = (id: string): boolean => edit.components[id] !== null;
  const components = Object.entries(defined<Component>({ ...before.components, ...Object.fromEntries(edited) })).map(
    ([id, component]): [string, Component] => [
      id,
      {
        ...component,
        covers: component.covers.filter((covered) => edit.requirements[covered] !== null),
        uses: component.uses.filter(kept),
        delegates: Object.fromEntries(Object.entries(component.delegates).filter(([child]) => kept(child))),
      },
    ],
  );
  const { conventions, packages, devPackages, entry, languageVersion } = edit;
  const assumptions = before.assumptions.filter((assumption) => !edit.dropAssumptions.includes(assumption));
  const whole: Graph = {
    ...before,
    ...defined({ conventions, packages, devPackages, entry, languageVersion }),
    requirements: defined({ ...before.requirements, ...edit.requirements }),
    assumptions: [...new Set([...assumptions, ...edit.addAssumptions])],
    components: Object.fromEntries(components),
  };
  const used = reachable(whole);
  const graph = {
    ...whole,
    components: Object.fromEntries(components.filter(([id]) => used.has(id) || !before.components[id])),
  };
  const problems = checkGraph(graph).map(({ message }) => message);
  for (const { component } of edit.bugs) {
    const blamed = graph.components[component];
    if (!blamed?.tests || blamed.owner)
      problems.push(`A bug can't be put on "${component}". Name a component that has tests and is not the user's.`);
  }
  return problems.length > 0 ? { problems } : { graph };
}

/**
 * The first of the ids that a request's new requirements should take. Its last three digits come from the request, so that
 * two branches don't take the same.
 */
export function freeRequirementId({ requirements }: Pick<Graph, "requirements">, request: string): string {
  const digits = 100 + (Number.parseInt(fingerprint(request).slice(0, 8), 16) % 890);
  let number = (Object.keys(requirements).length + 1) * 1_000 + digits;
  while (`R${number}` in requirements) number += 10;
  return `R${number}`;
}

function listChanges(label: string, before: readonly string[], after: readonly string[]): string[] {
  return [
    ...before.filter((item) => !after.includes(item)).map((item) => `- ${label}: ${item}`),
    ...after.filter((item) => !before.includes(item)).map((item) => `+ ${label}: ${item}`),
  ];
}

/** What differs between two graphs, a line for each thing, for a person to approve. */
export function describeEdit(before: Graph, after: Graph): string[] {
  const lines: string[] = [];
  for (const id of Object.keys({ ...before.requirements, ...after.requirements })) {
    const [was, is] = [before, after].map(({ requirements: { [id]: it } }) => (it ? [requirementText(it)] : []));
    lines.push(...listChanges(id, was ?? [], is ?? []));
  }
  for (const key of ["assumptions", "conventions", "packages", "devPackages"] as const) {
    lines.push(...listChanges(key.slice(0, -1), before[key], after[key]));
  }
  for (const id of Object.keys({ ...before.components, ...after.components })) {
    const [was, is] = [before.components[id], after.components[id]];
    if (!was || !is) {
      lines.push(`${is ? "+" : "-"} component ${id}: ${(is ?? was)?.purpose}`);
      continue;
    }
    const keys = (Object.keys(Component.shape) as (keyof Component)[]).filter(
      (key) => canonical(was[key]) !== canonical(is[key]),
    );
    if (keys.length > 0) lines.push(`~ component ${id}: ${keys.join(", ")}`);
  }
  return lines;
}

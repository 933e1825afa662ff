import { Component, dependenciesOf, type Graph, Id } from "@planmesh/contracts";
import { type Inspection, profileOf } from "@planmesh/targets";
import type { Assessment } from "./assess.ts";
import { EMPTY_FILE, inputsOf } from "./inputs.ts";
import type { Lock } from "./lock.ts";
import { isWithin } from "./validate.ts";

/** Source files that people added. Empty ones, such as `__init__.py`, have nothing to adopt. */
function addedPaths(graph: Graph, { shared }: Assessment): string[] {
  const profile = profileOf(graph.target);
  const given = [...graph.inputs, ...graph.acceptance];
  return Object.keys(shared).filter(
    (path) => (profile.isModule(path) || profile.isTest(path)) && shared[path] !== EMPTY_FILE && !isWithin(path, given),
  );
}

/** What people added, and the modules that they edited. */
export function pathsToInspect(graph: Graph, assessment: Assessment): string[] {
  const edited = [...assessment.components.values()].flatMap(({ code }) =>
    code && code.author !== "model" ? Object.keys(code.files) : [],
  );
  return [...addedPaths(graph, assessment), ...edited.filter((path) => profileOf(graph.target).isModule(path))];
}

export function idFor(path: string, taken: Graph["components"]): string {
  const stem =
    (path.split("/").at(-1) ?? "")
      .replace(/\..*/, "")
      .replaceAll(/[^\w-]|^[-_]+/g, "")
      .slice(0, 56) || "module";
  for (let number = 1; ; number += 1) {
    const id = number === 1 ? stem : `${stem}-${number}`;
    if (Id.safeParse(id).success && !(id in taken)) return id;
  }
}

/** The module's one-line imports of names that the new declarations mention and the interface lacks. */
function importsFor(declarations: string, declared: string, module: string): string[] {
  const wordsOf = (text: string): string[] => text.match(/[A-Za-z_]\w*/g) ?? [];
  const known = new Set([...wordsOf(declared), "type", "as"]);
  const needed = new Set(wordsOf(declarations).filter((word) => !known.has(word)));
  return module
    .split("\n")
    .filter((line) => /^(import|from) .*[^({,]$/.test(line) && wordsOf(line).some((word) => needed.has(word)));
}

/** Added modules become the user's own components; added imports become edges; added exports join interfaces. */
export function adoptFindings(
  graph: Graph,
  assessment: Assessment,
  found: ReadonlyMap<string, Inspection>,
  sources: { current(path: string): string; generated: ReadonlyMap<string, string> },
): Graph {
  const profile = profileOf(graph.target);
  const components = { ...graph.components };
  const added = addedPaths(graph, assessment);
  const spareTests = added.filter((path) => profile.isTest(path));
  for (const path of added.filter((other) => !profile.isTest(other))) {
    const place = spareTests.findIndex((test) => found.get(test)?.imports.includes(path));
    const [tests] = place < 0 ? [] : spareTests.splice(place, 1);
    components[idFor(path, components)] = Component.parse({
      owner: "user",
      purpose: "Added by hand.",
      files: [path],
      tests,
    });
  }

  const owners = new Map(
    Object.entries(components).flatMap(([id, { files }]) => files.map((path) => [path, id] as const)),
  );
  for (const [id, component] of Object.entries(components)) {
    const module = component.files[0] as string;
    const inspections = component.files.flatMap((path) => found.get(path) ?? []);
    const imported = inspections.flatMap(({ imports }) => imports.flatMap((path) => owners.get(path) ?? []));
    const uses = imported.filter((other) => other !== id && !dependenciesOf(component).includes(other));

    // What a model wrote beside the interface is nobody's addition.
    const declared = [component.interface, sources.generated.get(id) ?? ""].flatMap((text) =>
      profile.definedNames(module, text),
    );
    const exported = component.owner && !component.interface ? [] : [...(found.get(module)?.declarations ?? [])];
    const declarations = exported.flatMap(([name, text]) => (declared.includes(name) ? [] : [text.trimEnd()]));
    const imports = importsFor(declarations.join("\n"), component.interface, sources.current(module));
    const grown =
      declarations.length > 0
        ? `${[component.interface.trimEnd(), ...imports, ...declarations].join("\n")}\n`
        : component.interface;
    components[id] = { ...component, uses: [...new Set([...component.uses, ...uses])], interface: grown };
  }
  return { ...graph, components };
}

/** Imports that the graph has no package for. The registry's package of the same name may be anybody's, so a person chooses. */
export function unlistedPackages(graph: Graph, found: ReadonlyMap<string, Inspection>): string[] {
  const nameOf = (spec: string): string | undefined => /^@?[\w./-]+/.exec(spec.toLowerCase().replaceAll("_", "-"))?.[0];
  const listed = [...graph.packages, ...graph.devPackages].map(nameOf);
  const imported = new Set([...found.values()].flatMap(({ packages }) => packages));
  return [...imported].filter((name) => !listed.includes(nameOf(name))).sort();
}

/** The graph was brought up to the code, so code that fitted the old graph needs no rewriting for the new one. */
export function relock(lock: Lock, graph: Graph, before: Assessment): Lock {
  const components = Object.entries(lock.components).map(([id, entry]) => {
    if (before.components.get(id)?.rewrite.length !== 0) return [id, entry];
    const refreshed = (side: "code" | "tests"): Lock["components"][string]["code"] =>
      entry[side] && { ...entry[side], inputs: inputsOf(side, id, graph, (other) => graph.components[other]) };
    return [id, { ...entry, code: refreshed("code"), tests: refreshed("tests") }];
  });
  return { ...lock, components: Object.fromEntries(components) };
}

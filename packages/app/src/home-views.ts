import type { Finding, FolderGraph, FolderHealth } from "@planmesh/contracts";
import { readGraph } from "@planmesh/repository";
import { type Health, readHealth } from "./health.ts";
import { readModules } from "./modules.ts";
import { plainRepository } from "./project.ts";
import type { Request } from "./request.ts";

const NAMED_MODULES = 5;

export async function folderGraph(request: Request): Promise<FolderGraph> {
  const { folder } = request;
  const { components } = plainRepository(folder) ? await readModules(request) : (await readGraph(folder)).graph;
  return { components };
}

function findingsOf({ limits, modules, functions, duplicates, cycles, untested }: Health): Finding[] {
  const found = (kind: Finding["kind"], path: string, text: string): Finding => ({ kind, path, text });
  const others = (cycle: string[], path: string): string => {
    const named = cycle.slice(0, NAMED_MODULES + 1).filter((it) => it !== path);
    const more = cycle.length - 1 - named.length;
    return named.join(", ") + (more > 0 ? ` and ${more} more` : "");
  };
  return [
    ...modules
      .filter(({ lines }) => lines > limits.lines)
      .map(({ path, lines }) => found("long", path, `${lines} lines, and the limit is ${limits.lines}`)),
    ...functions.map(({ path, name, line, complexity }) =>
      found(
        "complex",
        path,
        `${name}, at line ${line}, has complexity ${complexity}, and the limit is ${limits.complexity}`,
      ),
    ),
    ...duplicates.flatMap(({ places: [a, b] }) => [
      found("duplicate", a.path, `Line ${a.line} starts a duplicate of ${b.path}, line ${b.line}`),
      found("duplicate", b.path, `Line ${b.line} starts a duplicate of ${a.path}, line ${a.line}`),
    ]),
    ...cycles.flatMap((cycle) =>
      cycle.map((path) => found("cycle", path, `In a cycle of imports with ${others(cycle, path)}`)),
    ),
    ...untested.map((path) => found("untested", path, "No test imports it, directly or not")),
  ];
}

export async function folderHealth(request: Request): Promise<FolderHealth> {
  const health = await readHealth(request);
  const modules = health.modules.map(({ path, lines, complexity }) => ({ path, lines, complexity }));
  return { limits: health.limits, modules, findings: findingsOf(health) };
}

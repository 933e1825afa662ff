import {
  Commands,
  Component,
  GRAPH_FILE,
  GRAPH_VERSION,
  Graph,
  InputError,
  LIMITS,
  messageOf,
  ProjectSettings,
  ShapeLimits,
} from "@planmesh/contracts";
import { pastingHint } from "@planmesh/text";
import { deburr } from "es-toolkit";
import { type Document, isMap, isNode, isPair, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { checkGraph, checkPage, didYouMean, type Problem } from "./validate.ts";

/** Where a path leads, or as far as it does. */
function offsetOf(document: Document, path: readonly string[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => String(item.key) === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
  }
  return offset;
}

/** The usual form of values that people spell in several ways, by their place. */
const SPELLINGS: [place: RegExp, usual: (text: string) => unknown][] = [
  [/^(version|limits\.\w+)$/, (text) => (/^\d+(\.0)?$/.test(text) ? Number(text) : text)],
  [/^name$/, (text) => deburr(text.trim()).replaceAll(/\s+/g, "-")],
  [/^(target|components\.[^.]+\.(kind|owner)|requirements\.[^.]+\.verify)$/, (text) => text.trim().toLowerCase()],
];

/** Every value but the version and the limits is text, however it looks, and a key with no value is as good as absent. */
export function plainValue(document: Document): unknown {
  const copy = document.clone();
  visit(copy, {
    Pair: (_key, pair) =>
      pair.value === null || (isScalar(pair.value) && pair.value.value === null) ? visit.REMOVE : undefined,
    Scalar(key, scalar, path) {
      if (scalar.value === null) return;
      if (typeof scalar.value !== "string") scalar.value = scalar.source ?? String(scalar.value);
      if (key !== "value") return;
      const place = path.flatMap((node) => (isPair(node) ? [String(node.key)] : [])).join(".");
      const usual = SPELLINGS.find(([pattern]) => pattern.test(place))?.[1];
      if (usual) scalar.value = usual(scalar.value as string);
    },
  });
  return copy.toJS();
}

const KEYED: Record<string, z.ZodObject> = { "": Graph, commands: Commands, limits: ShapeLimits };

function explain(issue: z.core.$ZodIssue): Problem[] {
  const path = issue.path.map(String);
  const where = path.join(".") || "The file";
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys((KEYED[path[0] ?? ""] ?? Component).shape);
    return issue.keys.map((key) => ({
      path: [...path, key],
      message: `There is no key "${key}".${didYouMean(key, known)}`,
    }));
  }
  if (issue.code === "invalid_key") return [{ path, message: `${where}: ${issue.issues[0]?.message}.` }];
  if (issue.code === "invalid_union") {
    return [{ path, message: `${where} must be text, or {text: …, verify: review}. Quote text that holds ": ".` }];
  }
  if (issue.code !== "invalid_type") return [{ path, message: `${where}: ${issue.message}.` }];
  if (issue.input === undefined) return [{ path, message: `"${where}" is missing.` }];
  const wanted = {
    string: 'text. Put it in quotes if it holds ": " or starts with [ or {',
    array: "a list, such as [a, b]",
    number: "a whole number",
  };
  return [
    {
      path,
      message: `${where} must be ${wanted[issue.expected as keyof typeof wanted] ?? "a set of keys and values"}.`,
    },
  ];
}

export type ProjectFile = { graph: Graph; settings?: undefined } | { graph?: undefined; settings: ProjectSettings };

/** A file with none of the keys that only a graph has. */
export function isShort(value: unknown): boolean {
  return Object.keys(Object(value)).every((key) => key in ProjectSettings.shape || !(key in Graph.shape));
}

/** Reads a `planmesh.yaml` that must hold a graph. */
export function parseGraph(text: string): Graph {
  const { graph } = parseProjectFile(text);
  if (graph) return graph;
  throw new InputError(
    `${GRAPH_FILE}:1: It has no "target", "root" or "components", so there is no graph to build. ` +
      'Add them, or ask for a change with: planmesh change "what you want"',
  );
}

/** Reads `planmesh.yaml`: a whole graph, or a repository's settings. A mistake is an `InputError` that gives its line. */
export function parseProjectFile(text: string): ProjectFile {
  const stages = parseInStages(text);
  for (;;) {
    const { done, value } = stages.next();
    if (done) return value;
  }
}

/** The same, for a caller that has others to serve: a large graph takes seconds, and this pauses between its stages. */
export function* parseInStages(text: string): Generator<void, ProjectFile> {
  if (text.length > LIMITS.graphBytes) {
    throw new InputError(`${GRAPH_FILE} is over the limit of ${LIMITS.graphBytes} bytes. Split the project.`);
  }
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const refuse = (found: { offset: number; message: string }[]): never => {
    const lines = found.map(({ offset, message }) => `${GRAPH_FILE}:${lineCounter.linePos(offset).line}: ${message}`);
    throw new InputError(
      [...lines.slice(0, 10), ...(lines.length > 10 ? [`…and ${lines.length - 10} more.`] : [])].join("\n"),
    );
  };
  const locate = (problems: Problem[]): never =>
    refuse(problems.map(({ path, message }) => ({ offset: offsetOf(document, path), message })));

  const [syntax] = document.errors;
  if (syntax)
    refuse([{ offset: syntax.pos[0], message: `This is not valid YAML: ${syntax.message}.${pastingHint(text)}` }]);
  const version = document.get("version");
  if (Number(version) > GRAPH_VERSION) {
    const message = `Version ${version} comes from a newer Planmesh; this one reads ${GRAPH_VERSION}. Upgrade Planmesh.`;
    locate([{ path: ["version"], message }]);
  }
  yield;
  let value: unknown;
  try {
    value = plainValue(document);
  } catch (error) {
    refuse([{ offset: 0, message: messageOf(error) }]);
  }
  if (value === null) {
    refuse([{ offset: 0, message: "It is empty. Restore it from git, or delete it to start without one." }]);
  }
  yield;
  if (isShort(value)) {
    const settings = ProjectSettings.safeParse(value, { reportInput: true });
    if (!settings.success) return locate(settings.error.issues.flatMap(explain));
    const problems = checkPage(settings.data);
    return problems.length > 0 ? locate(problems) : { settings: settings.data };
  }
  const parsed = Graph.safeParse(value, { reportInput: true });
  if (!parsed.success) return locate(parsed.error.issues.flatMap(explain));
  yield;
  const problems = checkGraph(parsed.data);
  return problems.length > 0 ? locate(problems) : { graph: parsed.data };
}

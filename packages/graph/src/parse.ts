import { Component, GRAPH_FILE, GRAPH_VERSION, Graph, InputError, LIMITS, messageOf } from "@planmesh/contracts";
import { pastingHint } from "@planmesh/text";
import { type Document, isMap, isNode, isPair, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { checkGraph, didYouMean, type Problem } from "./validate.ts";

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

/** Every value but the version is text, however it looks, and a key with no value is as good as absent. */
export function plainValue(document: Document): unknown {
  const copy = document.clone();
  visit(copy, {
    Pair: (_key, pair) =>
      pair.value === null || (isScalar(pair.value) && pair.value.value === null) ? visit.REMOVE : undefined,
    Scalar(_key, scalar, path) {
      const parent = path.at(-1);
      const isVersion = path.length === 3 && isPair(parent) && String(parent.key) === "version";
      if (!isVersion && typeof scalar.value !== "string" && scalar.value !== null) scalar.value = scalar.source;
    },
  });
  return copy.toJS();
}

function explain(issue: z.core.$ZodIssue): Problem[] {
  const path = issue.path.map(String);
  const where = path.join(".") || "The file";
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys(path.length === 0 ? Graph.shape : Component.shape);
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
  };
  return [
    {
      path,
      message: `${where} must be ${wanted[issue.expected as keyof typeof wanted] ?? "a set of keys and values"}.`,
    },
  ];
}

/** Reads `planmesh.yaml`. A mistake is an `InputError` that gives its line. */
export function parseGraph(text: string): Graph {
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
  let value: unknown;
  try {
    value = plainValue(document) ?? {};
  } catch (error) {
    refuse([{ offset: 0, message: messageOf(error) }]);
  }
  const parsed = Graph.safeParse(value, { reportInput: true });
  if (!parsed.success) return locate(parsed.error.issues.flatMap(explain));
  const problems = checkGraph(parsed.data);
  return problems.length > 0 ? locate(problems) : parsed.data;
}

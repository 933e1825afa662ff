import { Component, Graph, ProjectSettings } from "@planmesh/contracts";
import { canonical } from "@planmesh/contracts/hash";
import { diff3Merge } from "node-diff3";
import { Document, isMap, isNode, isScalar, isSeq, type Node, parseDocument, visit, type YAMLMap } from "yaml";
import type { z } from "zod";
import { isShort, parseProjectFile, plainValue } from "./parse.ts";

type Fields = Record<string, unknown>;

const LAYOUT = { lineWidth: 0, flowCollectionPadding: false };
/** Merging lines takes time that grows faster than the text. */
const MERGED_CHARACTERS = 200_000;
const ONE_LINE_LISTS = new Set(["files", "covers", "uses"]);

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isEmpty(value: unknown): boolean {
  return (
    value === undefined || value === "" || (typeof value === "object" && Object.keys(value as object).length === 0)
  );
}

/** In the schema's order, without the keys that are empty. */
function written(value: Fields, shape: object): Fields {
  return Object.fromEntries(Object.keys(shape).flatMap((key) => (isEmpty(value[key]) ? [] : [[key, value[key]]])));
}

function writtenGraph(graph: Graph | ProjectSettings): Fields {
  if (!("components" in graph)) return written(graph, ProjectSettings.shape);
  const components = Object.entries(graph.components).map(([id, component]) => [
    id,
    written(component, Component.shape),
  ]);
  return written({ ...graph, components: Object.fromEntries(components) }, Graph.shape);
}

function commentsIn(node: unknown): string[] {
  const comments: string[] = [];
  if (isNode(node)) {
    visit(node, {
      Node(_key, inner) {
        comments.push(...[inner.commentBefore, inner.comment].filter((comment) => typeof comment === "string"));
      },
    });
  }
  return comments;
}

/** Brings a document's nodes up to date, touching only those whose values differ. */
class Revision {
  /** Comments whose values have gone. They move to the end of the file. */
  readonly orphans: string[] = [];

  constructor(private readonly document: Document) {}

  create(key: string, value: unknown): Node {
    if (isFields(value)) return this.revise(key, this.document.createNode({}), {}, value);
    return this.document.createNode(value, { flow: ONE_LINE_LISTS.has(key), aliasDuplicateObjects: false });
  }

  revise(key: string, node: unknown, before: unknown, after: unknown): Node {
    if (isNode(node) && canonical(before) === canonical(after)) return node;
    if (isMap(node) && isFields(after)) return this.reviseMap(node, isFields(before) ? before : {}, after);
    if (isSeq(node) && Array.isArray(after)) {
      const spare = new Map<unknown, unknown>(node.items.map((item) => [isScalar(item) ? item.value : item, item]));
      if (node.items.length === 0) node.flow = ONE_LINE_LISTS.has(key);
      const items: unknown[] = after.map((value) => spare.get(value) ?? this.document.createNode(value));
      this.orphans.push(...node.items.filter((item) => !items.includes(item)).flatMap(commentsIn));
      node.items = items;
      return node;
    }
    const replacement = this.create(key, after);
    const comments = commentsIn(node);
    if (comments.length > 0) replacement.comment = comments.join("");
    return replacement;
  }

  private reviseMap(node: YAMLMap, before: Fields, after: Fields): YAMLMap {
    if (node.items.length === 0) node.flow = false;
    for (const pair of [...node.items]) {
      const key = String(pair.key);
      if (key in after) pair.value = this.revise(key, pair.value, before[key], after[key]);
      else if (key in before) {
        this.orphans.push(...commentsIn(pair.key), ...commentsIn(pair.value));
        node.items.splice(node.items.indexOf(pair), 1);
      }
    }
    const present = new Map(node.items.map((pair) => [String(pair.key), pair]));
    let previous: unknown;
    for (const [key, value] of Object.entries(after)) {
      const pair = present.get(key) ?? this.document.createPair(key, this.create(key, value));
      if (!present.has(key)) node.items.splice(node.items.lastIndexOf(previous as typeof pair) + 1, 0, pair);
      previous = pair;
    }
    return node;
  }
}

/** The written form of what a text holds. */
function contentOf(document: Document): Fields {
  const value = plainValue(document);
  return writtenGraph((isShort(value) ? ProjectSettings : Graph).parse(value));
}

/**
 * The YAML library lays out all that it writes in its own way. This takes back the person's layout wherever
 * the content stayed, so that the diff shows only the change.
 */
function withLayoutOf(original: string, normalised: string, revised: string): string {
  if (original === normalised || original.length > MERGED_CHARACTERS) return revised;
  const regions = diff3Merge(original.split("\n"), normalised.split("\n"), revised.split("\n"));
  return regions.flatMap(({ ok, conflict }) => ok ?? conflict?.b ?? []).join("\n");
}

/** JSON is YAML too, and a file that was written as JSON stays JSON. */
function printerFor(text: string): (document: Document) => string {
  try {
    JSON.parse(text);
  } catch {
    return (document) => document.toString({ ...LAYOUT, verifyAliasOrder: false });
  }
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0];
  return (document) => JSON.stringify(document.toJS(), null, indent) + text.slice(text.trimEnd().length);
}

function reviseDocument(document: Document, before: Fields, after: Fields): Document {
  const revision = new Revision(document);
  document.contents = revision.revise("", document.contents, before, after);
  if (revision.orphans.length > 0) document.comment = [document.comment ?? [], revision.orphans].flat().join("\n");
  return document;
}

function holds(text: string, content: Fields): boolean {
  try {
    return canonical(contentOf(parseDocument(text))) === canonical(content);
  } catch {
    return false;
  }
}

/** The text of `planmesh.yaml`. Given its earlier text, it keeps that text's comments, order and layout. */
export function renderGraph(graph: Graph | ProjectSettings, earlier?: string): string {
  const after = writtenGraph(graph);
  const print = printerFor(earlier ?? "");
  if (earlier === undefined) return print(reviseDocument(new Document({}), {}, after));
  const document = parseDocument(earlier);
  const before = contentOf(document);
  if (canonical(before) === canonical(after)) return earlier;
  const normalised = print(document);
  let revised = print(reviseDocument(document.clone(), before, after));
  if (!holds(revised, after)) {
    // A value that aliases share has changed for only some of them, so each gets a copy of its own.
    visit(document, { Alias: (_key, alias) => alias.resolve(document)?.clone() as Node });
    revised = print(reviseDocument(document, before, after));
  }
  const merged = withLayoutOf(earlier, normalised, revised);
  const hashes = (text: string): number => text.split("#").length;
  return merged === revised || (holds(merged, after) && hashes(merged) === hashes(revised)) ? merged : revised;
}

/** The text of a short `planmesh.yaml`. */
export function renderSettings(settings: z.input<typeof ProjectSettings>): string {
  return renderGraph(ProjectSettings.parse(settings));
}

/** The text of either kind of `planmesh.yaml`, with one more request at the end of its `changes`. */
export function withChange(text: string, request: string): string {
  const { graph, settings } = parseProjectFile(text);
  const content = graph ?? settings;
  return renderGraph({ ...content, changes: [...content.changes, request] }, text);
}

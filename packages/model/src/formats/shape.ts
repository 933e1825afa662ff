interface Node {
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: Node[];
  oneOf?: Node[];
  items?: Node;
  properties?: Record<string, Node>;
  required?: string[];
  additionalProperties?: Node | boolean;
}

function objectShape({ properties, required = [], additionalProperties: others }: Node): string {
  if (!properties) return `{[id]: ${typeof others === "object" ? shapeOf(others) : "any"}}`;
  const field = ([name, value]: [string, Node]): string =>
    `${name}${required.includes(name) ? "" : "?"}: ${shapeOf(value)}`;
  return `{${Object.entries(properties).map(field).join(", ")}}`;
}

function choicesOf(node: Node): string[] {
  const { type = "any", items = {} } = node;
  const union = node.anyOf ?? node.oneOf;
  if (union) return union.flatMap(choicesOf);
  if (node.enum || "const" in node) return (node.enum ?? [node.const]).map((value) => JSON.stringify(value));
  if (Array.isArray(type)) return type.flatMap((one) => choicesOf({ ...node, type: one }));
  if (type === "array") return [choicesOf(items).length > 1 ? `(${shapeOf(items)})[]` : `${shapeOf(items)}[]`];
  return [type === "object" ? objectShape(node) : type];
}

/** A JSON Schema as a TypeScript type, which says as much to a model in a third of the tokens. */
export function shapeOf(schema: Node): string {
  return choicesOf(schema).join(" | ");
}

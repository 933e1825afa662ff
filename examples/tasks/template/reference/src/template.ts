type Scope = Record<string, unknown>;
type Part = (scope: Scope) => string;

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const textOf = (value: unknown): string => String(value ?? "");
const FILTERS = new Map<string, (value: unknown, argument: string) => unknown>([
  ["upper", (value) => textOf(value).toUpperCase()],
  ["lower", (value) => textOf(value).toLowerCase()],
  ["trim", (value) => textOf(value).trim()],
  ["length", (value) => (typeof value === "string" || Array.isArray(value) ? value.length : 0)],
  ["raw", (value) => value],
  ["default:", (value, argument) => ((value ?? "") === "" ? argument : value)],
  ["join:", (value, argument) => (Array.isArray(value) ? value.join(argument) : value)],
]);

function lookUp(scope: Scope, path: string): unknown {
  let value: unknown = scope;
  for (const name of path.split(".")) value = Object.getOwnPropertyDescriptor(value ?? {}, name)?.value;
  return value;
}

function insertion(source: string): Part {
  const [path = "", ...calls] = (source.match(/(?:"[^"]*"|[^|])+/g) ?? []).map((piece) => piece.trim());
  const filters = calls.map((call) => {
    const [name = "", argument = ""] = call.split('"');
    const filter = FILTERS.get(name);
    if (!filter) throw new SyntaxError(`Unknown filter ${call}`);
    return (value: unknown): unknown => filter(value, argument);
  });
  return (scope) => {
    const text = textOf(filters.reduce((value, filter) => filter(value), lookUp(scope, path)));
    return calls.includes("raw") ? text : text.replace(/[&<>"]/g, (mark) => ENTITIES[mark] ?? mark);
  };
}

function block(tag: string, tokens: string[]): Part {
  const condition = /^if +(not +)?(\S+)$/.exec(tag);
  if (condition) {
    const [yes, end] = parse(tokens, ["else", "endif"]);
    const [no] = end === "else" ? parse(tokens, ["endif"]) : [(): string => ""];
    return (scope) => {
      const value = lookUp(scope, condition[2] ?? "");
      return Boolean(Array.isArray(value) ? value.length : value) === !condition[1] ? yes(scope) : no(scope);
    };
  }
  const [, name, path] = /^for +(\w+) +in +(\S+)$/.exec(tag) ?? [];
  if (!name || !path) throw new SyntaxError(`Unexpected tag ${tag}`);
  const [body] = parse(tokens, ["endfor"]);
  return (scope) => {
    const list = lookUp(scope, path);
    if (!Array.isArray(list)) return "";
    const loopAt = (index: number): Scope => ({ index, first: index === 1, last: index === list.length });
    return list.map((element, index) => body({ ...scope, [name]: element, loop: loopAt(index + 1) })).join("");
  };
}

/** Consumes tokens up to one of the end tags, and says which it met. */
function parse(tokens: string[], ends: string[]): [Part, string?] {
  const parts: Part[] = [];
  const whole: Part = (scope) => parts.map((part) => part(scope)).join("");
  while (tokens.length > 0) {
    const token = tokens.shift() ?? "";
    const inside = token.slice(2, -2).trim();
    if (/^\{[{%#]$/.test(token)) throw new SyntaxError("A tag is never closed");
    if (token.startsWith("{%") && ends.includes(inside)) return [whole, inside];
    if (token.startsWith("{%")) parts.push(block(inside, tokens));
    else if (token.startsWith("{{")) parts.push(insertion(inside));
    else if (!token.startsWith("{#")) parts.push(() => token);
  }
  if (ends.length > 0) throw new SyntaxError("A block is never closed");
  return [whole];
}

export function render(template: string, data: Scope): string {
  return parse(template.split(/(\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}|\{[{%#])/s), [])[0](data);
}

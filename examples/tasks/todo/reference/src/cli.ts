import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";

interface Item {
  id: number;
  text: string;
  priority: string;
  closed: boolean;
  due?: string;
}

const PRIORITIES = ["high", "normal", "low"];

function fail(status: number, message: string): never {
  console.error(message);
  process.exit(status);
}

function load(file: string): { lastId: number; items: Item[] } {
  try {
    return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : { lastId: 0, items: [] };
  } catch {
    return fail(4, `${file} is damaged`);
  }
}

function compare(a: Item, b: Item): number {
  return (
    Number(a.closed) - Number(b.closed) ||
    PRIORITIES.indexOf(a.priority) - PRIORITIES.indexOf(b.priority) ||
    (a.due ?? "never").localeCompare(b.due ?? "never") ||
    a.id - b.id
  );
}

function lineOf({ id, closed, priority, text, due }: Item): string {
  return `#${id} [${closed ? "x" : " "}] (${priority}) ${text}${due ? ` due ${due}` : ""}`;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    priority: { type: "string" },
    due: { type: "string" },
    all: { type: "boolean" },
    file: { type: "string" },
  },
});
const [command, argument = ""] = positionals;
const { priority = "normal", due, all, file = "todo.json" } = values;
const store = load(file);

if (command === "list") {
  const shown = store.items.filter((item) => all || !item.closed).sort(compare);
  console.log(shown.map(lineOf).join("\n") || "Nothing to do");
} else if (command === "add") {
  if (!argument.trim() || !PRIORITIES.includes(priority)) fail(2, "Give a text and a known priority");
  if (due !== undefined && new Date(due).toJSON()?.slice(0, 10) !== due) fail(2, "No such date");
  store.items.push({ id: ++store.lastId, text: argument, priority, closed: false, due });
  console.log(`Added #${store.lastId}`);
} else if (command === "done" || command === "remove") {
  const item = store.items.find(({ id }) => String(id) === argument) ?? fail(3, "No such item");
  if (command === "done") item.closed = true;
  else store.items.splice(store.items.indexOf(item), 1);
  console.log(`${command === "done" ? "Done" : "Removed"} #${item.id}`);
} else fail(2, "Unknown command");
if (command !== "list") writeFileSync(file, JSON.stringify(store));

import { stringify } from "yaml";
import { type Call, file, type Handler } from "./scripted-model.ts";

export interface Shape {
  size: number;
  /** The children of each component that has any. */
  fanOut?: number;
  target?: "python" | "typescript";
}

export const REQUEST = "A command that prints the sum of the numbers that its parts hold.";

const LANGUAGES = {
  python: {
    entry: "python -m tally.c0",
    module: (id) => `src/tally/${id}.py`,
    tests: (id) => `tests/test_${id}.py`,
    interface: (isRoot) =>
      `def own() -> int: ...\ndef total() -> int: ...\n${isRoot ? "def main() -> int: ...\n" : ""}`,
    code: ({ id, number, below }) =>
      [
        ...below.map((other) => `from tally import ${other}`),
        `\n\ndef own() -> int:\n    return ${number}`,
        `\n\ndef total() -> int:\n    return ${["own()", ...below.map((other) => `${other}.total()`)].join(" + ")}`,
        ...(id === "c0"
          ? [
              "\n\ndef main() -> int:\n    print(total())\n    return 0",
              '\n\nif __name__ == "__main__":\n    raise SystemExit(main())',
            ]
          : []),
      ]
        .join("\n")
        .trimStart(),
    suite: ({ id, number, below, covers }) =>
      [
        ...(id === "c0" ? ["import subprocess\nimport sys\n"] : []),
        `from tally import ${[id, ...below].join(", ")}`,
        ...covers.map((covered) => `\n\ndef test_${covered}_own():\n    assert ${id}.own() == ${number}`),
        `\n\ndef test_total():\n    assert ${id}.total() == ${[number, ...below.map((other) => `${other}.total()`)].join(" + ")}`,
        ...(id === "c0"
          ? [
              '\n\ndef test_entry():\n    done = subprocess.run([sys.executable, "-m", "tally.c0"], capture_output=True, text=True)\n    assert int(done.stdout) == c0.total()',
            ]
          : []),
      ].join("\n"),
  },
  typescript: {
    entry: "node --import tsx src/c0.ts",
    module: (id) => `src/${id}.ts`,
    tests: (id) => `tests/${id}.test.ts`,
    interface: () => "export function own(): number;\nexport function total(): number;\n",
    code: ({ id, number, below }) =>
      [
        ...below.map((other) => `import * as ${other} from "./${other}.js";`),
        `export function own(): number {\n  return ${number};\n}`,
        `export function total(): number {\n  return ${["own()", ...below.map((other) => `${other}.total()`)].join(" + ")};\n}`,
        ...(id === "c0" ? ["if (process.argv[1] === import.meta.filename) console.log(String(total()));"] : []),
      ].join("\n"),
    suite: ({ id, number, below, covers }) =>
      [
        ...(id === "c0" ? ['import { spawnSync } from "node:child_process";'] : []),
        'import { expect, test } from "vitest";',
        ...[id, ...below].map((other) => `import * as ${other} from "../src/${other}.js";`),
        ...covers.map((covered) => `test("${covered} own", () => expect(${id}.own()).toBe(${number}));`),
        `test("total", () => expect(${id}.total()).toBe(${[number, ...below.map((other) => `${other}.total()`)].join(" + ")}));`,
        ...(id === "c0"
          ? [
              'test("entry", () => expect(spawnSync(process.execPath, ["--import", "tsx", "src/c0.ts"], { encoding: "utf8" }).stdout).toBe(c0.total() + "\\n"));',
            ]
          : []),
      ].join("\n"),
  },
};

/** The contract in a prompt, as far as the script needs it. */
export function contractIn(call: Call) {
  const text = call.prompt.split("## The component: ")[1]?.split("\n## ")[0] ?? "";
  const listed = (label) => new RegExp(`^${label}: (.*)$`, "m").exec(text)?.[1].split(", ") ?? [];
  return {
    id: call.component,
    number: Number([...text.matchAll(/own\(\) == (\d+)/g)].at(-1)?.[1]),
    below: [...listed("Delegates to"), ...listed("Uses")].filter((id) => /^c\d+$/.test(id)),
    covers: [...text.matchAll(/^- (R\d+): /gm)].map((match) => match[1]),
  };
}

/**
 * A project of any size, and a model's right replies for it. Component `cN` covers requirement `RN`, holds the
 * number N + 1 and adds its children's totals; the root, `c0`, prints the sum. Code and tests follow the contract
 * in the prompt, so they follow a graph that a test has edited too.
 */
export function tallyProject({ size, fanOut = 4, target = "python" }: Shape) {
  const language = LANGUAGES[target];
  const all = Array.from({ length: size }, (_, index) => index);
  const childrenOf = (index) => all.slice(index * fanOut + 1, index * fanOut + 1 + fanOut);
  const subtree = (index) => [index, ...childrenOf(index).flatMap(subtree)];
  const contract = (index) => ({
    purpose: `Holds the number of part c${index}.`,
    files: [language.module(`c${index}`)],
    tests: language.tests(`c${index}`),
    covers: [`R${index}`],
    inline: ["Add its own number"],
    interface: language.interface(index === 0),
    behaviour: [`own() == ${index + 1}`, "total() is own() plus the totals of its children"],
  });
  const drafted = (index) => ({
    ...contract(index),
    id: `c${index}`,
    covers: subtree(index).map((other) => `R${other}`),
    split: childrenOf(index).length > 0,
  });
  const plan = {
    name: "tally",
    target,
    requirements: Object.fromEntries(all.map((index) => [`R${index}`, `Part c${index} counts toward the sum.`])),
    entry: language.entry,
  };
  const components = all.map((index) => {
    const delegates = Object.fromEntries(childrenOf(index).map((child) => [`c${child}`, `Part ${child}`]));
    return [`c${index}`, { ...contract(index), delegates }];
  });
  const graph = { version: 1, request: REQUEST, ...plan, root: "c0", components: Object.fromEntries(components) };

  const code = (call: Call, changes = {}) =>
    file(language.module(call.component), language.code({ ...contractIn(call), ...changes }));
  const tests = (call: Call, changes = {}) =>
    file(language.tests(call.component), language.suite({ ...contractIn(call), ...changes }));
  const reply: Handler = (call) => {
    const index = Number(call.component?.slice(1));
    if (call.task === "plan")
      return JSON.stringify({ ...plan, assumptions: ["The sum is a whole number."], root: drafted(0) });
    if (call.task === "decompose")
      return JSON.stringify({
        inline: ["Add its own number"],
        covers: [`R${index}`],
        children: childrenOf(index).map(drafted),
      });
    if (call.task === "code") return code(call);
    if (call.task === "tests") return tests(call);
    if (call.task === "diagnose")
      return JSON.stringify({ blame: "code", component: null, diagnosis: "own() gives the wrong number." });
    if (call.task === "review") return JSON.stringify({ verdict: "accept", findings: [] });
    if (call.task === "replan") return JSON.stringify({ summary: "The contract stands" });
    throw new Error(`no reply for ${call.task}`);
  };

  return {
    graph,
    yaml: stringify(graph, { aliasDuplicateObjects: false }),
    /** What the program prints. */
    total: (size * (size + 1)) / 2,
    /** The levels of the graph. */
    depth: fanOut === 1 ? size : Math.ceil(Math.log(size * (fanOut - 1) + 1) / Math.log(fanOut) - 1e-9),
    reply,
    /** Replies for a call, with `{ number }` or `{ below }` to make them wrong. */
    code,
    tests,
  };
}

import { git, temporaryFolder } from "./cli.ts";
import { type Call, file } from "./scripted-model.ts";

/** A request, and what a model writes for it. `code` is given the prompt, and the number of its call for this run. */
export interface Wish {
  text: string;
  source: string;
  tests: string;
  code: (prompt: string, round: number) => string;
  /** Imports from `source`, and an expression of them that must be true. */
  imports: string;
  holds: string;
}

const testFile = (
  source: string,
  imports: string,
  name: string,
  holds: string,
) => `import assert from "node:assert/strict";
import test from "node:test";
import { ${imports} } from "../${source}";

test(${JSON.stringify(name)}, () => assert.ok(${holds}));
`;

export const SHOP = {
  "package.json": JSON.stringify({ name: "shop", type: "module", scripts: { test: "node --test" } }),
  "src/rate.js": "// The rate.\n\nexport const rate = () => 10;\n",
  "src/money.js":
    "// Money.\n\n// One\n// Two\n// Three\n// Four\nexport const cents = (euros) => euros * 100;\n// End\n",
  "test/money.test.js": testFile("src/money.js", "cents", "a euro is 100 cents", "cents(2) === 200"),
};

export function shop(files: Record<string, string | Uint8Array> = {}) {
  const folder = temporaryFolder({ ...SHOP, ...files });
  git(folder, "init", "--quiet", "--initial-branch=main");
  git(folder, "add", ".");
  git(folder, "commit", "--quiet", "--message=Open the shop");
  return folder;
}

/** A function in a file of its own. */
export function newModule(number: number): Wish {
  const [name, source] = [`plus${number}`, `src/plus${number}.js`];
  const code = () => file(source, `export const ${name} = (x) => x + ${number};`);
  return {
    text: `Add ${name}().`,
    source,
    tests: `test/${name}.test.js`,
    code,
    imports: name,
    holds: `${name}(7) === ${7 + number}`,
  };
}

/** A function at the end of `src/money.js`. */
export function inMoney(number: number): Wish {
  const wish = { ...newModule(number), source: "src/money.js" };
  const line = `export const ${wish.imports} = (x) => x + ${number};`;
  return {
    ...wish,
    code: () =>
      `<edit path="src/money.js">\n<<<<<<< SEARCH\n// End\n=======\n${line}\n// End\n>>>>>>> REPLACE\n</edit>`,
  };
}

export const RAISE: Wish = {
  text: "Raise the rate to 20.",
  source: "src/rate.js",
  tests: "test/rate.test.js",
  code: () => file("src/rate.js", "export const rate = () => 20;"),
  imports: "rate",
  holds: "rate() === 20",
};

/** At first it rests on the old rate. */
export const tip = (repaired: boolean): Wish => ({
  text: "Add a tip of 11.",
  source: "src/tip.js",
  tests: "test/tip.test.js",
  code: (_, round) =>
    file(
      "src/tip.js",
      round > 1 && repaired
        ? "export const tip = () => 11;"
        : 'import { rate } from "./rate.js";\nexport const tip = () => rate() + 1;',
    ),
  imports: "tip",
  holds: "tip() === 11",
});

export const listOf = (wishes: Wish[]) => wishes.map(({ text }) => `- ${text}\n`).join("");

export const planOf = ({ text, source, tests }: Wish) =>
  JSON.stringify({ summary: text.slice(0, -1), steps: [{ intent: text, files: [source], tests }] });

/** A call's own request is the last that its prompt has. */
export function wishOf(wishes: Wish[], { prompt }: Call) {
  const own =
    prompt.slice(prompt.search(/## Plan this request alone|$/)) ||
    prompt.slice(0, prompt.search(/## Code before|## The plan/));
  return wishes.find(({ text }) => own.includes(text)) as Wish;
}

/** Answers each task rightly. */
export function backlogReplies(wishes: Wish[]) {
  const rounds = new Map<string, number>();
  return (call: Call): string => {
    const wish = wishOf(wishes, call);
    if (call.task === "change") return planOf(wish);
    if (call.task === "tests") return file(wish.tests, testFile(wish.source, wish.imports, wish.text, wish.holds));
    if (call.task === "diagnose") return JSON.stringify({ blame: "code", diagnosis: "It relies on what has changed." });
    if (call.task === "review") return JSON.stringify({ verdict: "accept", findings: [] });
    rounds.set(call.run, (rounds.get(call.run) ?? 0) + 1);
    return wish.code(call.prompt, rounds.get(call.run) as number);
  };
}

export const subjects = (folder: string, branch = "HEAD") =>
  git(folder, "log", "--reverse", "--format=%s", branch).split("\n").slice(1);

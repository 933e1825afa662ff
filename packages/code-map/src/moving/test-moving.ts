import { posix } from "node:path";
import type { SplitPart } from "@planmesh/contracts";
import { joined } from "./chunks.ts";
import type { Statement } from "./dependencies.ts";
import { closureOf, unionOf, wordsOf } from "./module.ts";
import { importsFor, restOf, type Script, withImports } from "./script.ts";

export interface MovedTests {
  /** What is left of the test file. */
  rest: string;
  /** By the part's id: its test file, and the titles of the tests and groups of tests in it. */
  parts: Map<string, { text: string; titles: string[] }>;
}

const stemOf = (specifier: string): string =>
  specifier.startsWith(".") && specifier.includes("/")
    ? posix.basename(specifier).replace(/\.[cm]?[jt]sx?$/, "")
    : specifier.replace(/.*\./, "");

function titleOf({ names: [name = ""], chunk, kind }: Statement): string | undefined {
  if (kind === "function" || kind === "class") return /^(test|Test)/.test(name) ? name : undefined;
  return /^(?:test|it|describe)\b(?:\.each\([\s\S]*?\)(?=\())?\(\s*(["'`])(.*?)\1/.exec(chunk.nodes[0].text)?.[2];
}

/** Hooks, marks and fixtures that hold for every test of the file. */
const isSetUp = (it: Statement): boolean =>
  !titleOf(it) && (it.kind === "other" || it.names.includes("pytestmark") || /autouse/.test(it.chunk.text));

/**
 * Gives each part the tests that use its names and nothing else of the project. They take their helpers with them.
 */
export function moveTests(tests: Script, module: string, parts: readonly SplitPart[]): MovedTests {
  const { statements } = tests;
  const stem = posix.parse(module).name;
  const top = module.replace(/^src\//, "").replace(/[/.].*/, "");
  const bindings = tests.imports
    .flatMap((it) => it.statements)
    .flatMap(({ from, items }) => items.map((item) => ({ from, ...item })));
  // A fixture is named only as a parameter.
  const withHelpers = (some: readonly Statement[]): Set<Statement> =>
    closureOf(
      statements.filter((it) => !titleOf(it)),
      [...some, ...statements.filter(isSetUp)],
      ({ chunk }) => wordsOf(chunk.nodes[0].text),
    );
  const usedBy = (some: Iterable<Statement>): Set<string> => unionOf([...some].map(({ uses }) => uses));

  function belongs(test: Statement, part: SplitPart): boolean {
    const used = usedBy(withHelpers([test]));
    const taken = bindings.filter(({ name }) => used.has(name));
    const ofProject = taken.filter(({ from }) => tests.isOwnImport(from) || from.split(".")[0] === top);
    const isOfPart = ({ from, name }: (typeof bindings)[number]): boolean =>
      stemOf(from) === stem && part.moves.includes(name);
    return (
      ofProject.length > 0 &&
      ofProject.every(isOfPart) &&
      !taken.some(({ from }) => /subprocess|child_process/.test(from))
    );
  }

  const moved: MovedTests["parts"] = new Map();
  let staying = statements.filter(titleOf);
  const taken = new Set<Statement>();
  for (const part of parts) {
    const own = staying.filter((test) => belongs(test, part));
    const titles = own.flatMap((test) => titleOf(test) ?? []);
    if (own.length === 0 || own.length === staying.length) continue;
    staying = staying.filter((test) => !own.includes(test));
    const needed = withHelpers(own);
    for (const statement of needed) taken.add(statement);
    const source = new RegExp(`(?<=from \\S*[./"']|from )${stem}(?= import|(\\.\\w+)?["'])`, "g");
    const imports = importsFor(tests, usedBy(needed)).replace(source, posix.parse(part.file).name);
    const code = joined(statements, (it) => needed.has(it) && it.chunk.text);
    moved.set(part.id, {
      titles,
      text: withImports(
        tests,
        imports,
        statements.filter((it) => needed.has(it)),
        code,
      ),
    });
  }
  const kept = withHelpers(statements.filter((it) => !taken.has(it)));
  return {
    rest: restOf(
      tests,
      statements.filter((it) => kept.has(it)),
    ),
    parts: moved,
  };
}

import type { ComponentUnderTest } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";
import { isTypeScript, specifierFor } from "@planmesh/targets/typescript";
import { bytesOf, textOf } from "../files.ts";
import type { Imports, StaticCheck, Workspace } from "../tools.ts";
import { compile, type Diagnostic } from "./compiler.ts";
import { conformanceOf, DECLARED_SUFFIX } from "./conformance.ts";
import { hollowModule } from "./hollow.ts";
import { classifyImports } from "./imports.ts";
import { readManifest } from "./manifest.ts";
import { parseSource, type Source } from "./syntax.ts";
import { tricksInCode, tricksInTests } from "./tricks.ts";

const COMPILE_TIME_MS = 60_000;
const QUOTED_CHARACTERS = 160;

/** What the compiler says of declarations only because they have no bodies, values or uses, or leave a type open. */
const NATURAL_TO_INTERFACES = new Set([
  1155, 1221, 1222, 2355, 2369, 2371, 2377, 2378, 2389, 2390, 2391, 2454, 2564, 6133, 6192, 6196, 7005, 7006, 7008,
  7010,
]);
const MISSING_EXPORT = new Set([2305, 2459, 2460, 2614, 2724]);

interface Parts {
  contract: Source | undefined;
  code: Source[];
  tests: Source | undefined;
}

function isNaturalToInterfaces({ code, message }: Diagnostic): boolean {
  const isAccessorWithoutBody = message === "'{' expected.";
  return NATURAL_TO_INTERFACES.has(code) || isAccessorWithoutBody;
}

function describe({ line, message }: Diagnostic, source: Source): string {
  const quoted = source.text.split("\n")[line - 1]?.trim().slice(0, QUOTED_CHARACTERS);
  return `${source.path}:${line}: ${message}${quoted ? `\n  > ${quoted}` : ""}`;
}

function withTexts(workspace: Workspace, texts: Record<string, string>): Workspace {
  const added = Object.entries(texts).map(([path, text]) => [path, bytesOf(text)] as const);
  return { ...workspace, files: new Map([...workspace.files, ...added]) };
}

function asModule(contract: Source): string {
  return `${contract.text}\n;export {};\n`;
}

function faultsIn(diagnostics: readonly Diagnostic[], source: Source | undefined): string[] {
  return diagnostics.flatMap((found) => (source && found.path === source.path ? describe(found, source) : []));
}

function interfaceFaults(diagnostics: readonly Diagnostic[], path: string, contract: Source): string[] {
  return diagnostics
    .filter((found) => found.path === path && !isNaturalToInterfaces(found))
    .map((found) => describe(found, contract));
}

/** Compiles the tests with the interface in the module's place, so that no fault of theirs comes from the code. */
async function checkWithoutCode(
  workspace: Workspace,
  module: string,
  contract: Source,
  tests: Source | undefined,
): Promise<StaticCheck["faults"]> {
  const roots = tests ? [module, tests.path] : [module];
  const found = await compile(withTexts(workspace, { [module]: asModule(contract) }), roots, COMPILE_TIME_MS);
  return { interface: interfaceFaults(found, module, contract), code: [], tests: faultsIn(found, tests) };
}

/** One compilation settles it when all is well. A second one tells whose fault an error in the tests is. */
async function checkTypesOf(
  workspace: Workspace,
  module: string,
  { contract, code, tests }: Parts,
): Promise<StaticCheck["faults"]> {
  const roots = [...code, ...(tests ? [tests] : [])].map(({ path }) => path);
  if (contract === undefined) {
    const found = await compile(workspace, roots, COMPILE_TIME_MS);
    return { interface: [], code: code.flatMap((source) => faultsIn(found, source)), tests: faultsIn(found, tests) };
  }
  const interfacePath = module.replace(/\.tsx?$/, ".planmesh-interface.ts");
  const conformancePath = module.replace(/\.tsx?$/, ".planmesh-exports.ts");
  const conformance = conformanceOf(contract, specifierFor(module, module));
  const found = await compile(
    withTexts(workspace, { [interfacePath]: asModule(contract), [conformancePath]: conformance.text }),
    [...roots, interfacePath, conformancePath],
    COMPILE_TIME_MS,
  );
  const mismatches = new Map<string, string>();
  for (const { path, line, code: errorCode, message } of found) {
    const name = path === conformancePath ? conformance.exportAt.get(line) : undefined;
    if (name === undefined || mismatches.has(name) || NATURAL_TO_INTERFACES.has(errorCode)) continue;
    // These ask for `import type`, which a name that is a type and a value cannot have.
    if (errorCode === 1484 || errorCode === 1485) continue;
    const detail = `differs from the interface: ${message.replaceAll(DECLARED_SUFFIX, " (as declared)")}`;
    mismatches.set(name, `${module}: export '${name}' ${MISSING_EXPORT.has(errorCode) ? "is missing" : detail}`);
  }
  const codeFaults = [...code.flatMap((source) => faultsIn(found, source)), ...mismatches.values()];
  const clashes = faultsIn(found, tests);
  if (clashes.length === 0)
    return { interface: interfaceFaults(found, interfacePath, contract), code: codeFaults, tests: [] };
  const alone = await checkWithoutCode(workspace, module, contract, tests);
  if (codeFaults.length > 0 || alone.tests.length > 0) return { ...alone, code: codeFaults };
  return {
    ...alone,
    code: clashes.map((clash) => `${module}: its types differ from the interface's, as seen at ${clash}`),
  };
}

function parseFile(files: Files, path: string, faults: string[]): Source | undefined {
  const text = textOf(files, path);
  return keepParsed(text === undefined ? `${path}: the file is missing` : parseSource(path, text), faults);
}

function keepParsed(parsed: Source | string, faults: string[]): Source | undefined {
  if (typeof parsed !== "string") return parsed;
  faults.push(parsed);
  return undefined;
}

export async function check(workspace: Workspace, component: ComponentUnderTest): Promise<StaticCheck> {
  const { files } = workspace;
  const [module = ""] = component.files;
  const faults: StaticCheck["faults"] = { interface: [], code: [], tests: [] };
  const declared = component.interface.trim();
  const interfaceIsCode = component.tests === undefined && declared === textOf(files, module)?.trim();

  const contract =
    declared === "" || interfaceIsCode
      ? undefined
      : keepParsed(parseSource("interface", component.interface), faults.interface);
  const parsed = component.files.filter(isTypeScript).map((path) => parseFile(files, path, faults.code));
  const code = parsed.filter((source) => source !== undefined);
  const tests = component.tests === undefined ? undefined : parseFile(files, component.tests, faults.tests);

  let typeFaults: StaticCheck["faults"] | undefined;
  if (faults.code.length + faults.interface.length === 0)
    typeFaults = await checkTypesOf(workspace, module, { contract, code, tests });
  else if (contract) typeFaults = await checkWithoutCode(workspace, module, contract, tests);
  if (!component.byPerson) faults.code.push(...code.flatMap((source) => tricksInCode(source, component)));
  // Without an interface the component is a person's own, tests included.
  if (tests && declared !== "") faults.tests.push(...tricksInTests(tests, component, files));
  for (const part of ["interface", "code", "tests"] as const) faults[part].push(...(typeFaults?.[part] ?? []));
  if (interfaceIsCode && !component.byPerson) faults.interface.push(...faults.code.splice(0));

  const manifest = readManifest(files);
  const imports = new Map<string, Imports>();
  for (const source of tests ? [...code, tests] : code) {
    imports.set(source.path, classifyImports(source, files, manifest, source === tests));
  }
  const hollow = new Map(contract ? [[module, bytesOf(hollowModule(contract, module))]] : []);
  return { faults, imports, hollow };
}

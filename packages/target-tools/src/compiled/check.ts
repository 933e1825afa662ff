import { posix } from "node:path";
import { type SyntaxNode, withTree } from "@planmesh/code-map";
import { type ComponentUnderTest, PermanentError } from "@planmesh/contracts";
import { findSetup } from "@planmesh/ecosystems";
import { bytesOf, textOf } from "../files.ts";
import type { StaticCheck, Workspace } from "../tools.ts";
import type { CompiledLanguage } from "./language.ts";

const COMPILE_TIME_MS = 600_000;

export async function reading<Value>(
  language: CompiledLanguage,
  text: string,
  use: (root: SyntaxNode) => Value,
): Promise<Value> {
  const found = await withTree(language.profile.name, text, (root) => [use(root)] as const);
  if (!found) throw new PermanentError("A file takes too long to parse.");
  return found[0];
}

/** The compiler's errors. One that names no file of the workspace is put down to `fallback`. */
export async function compile(
  language: CompiledLanguage,
  workspace: Workspace,
  what: "code" | "all",
  fallback: string,
): Promise<{ path: string; message: string }[]> {
  const files = language.completed(workspace.files);
  const setup = findSetup(files, { install: language.install });
  const checkout = { ...workspace, files, timeMs: COMPILE_TIME_MS };
  const { exitCode, stoppedBy, stdout } = await setup.runCommand(checkout, `${language.compile[what]} 2>&1`);
  if (exitCode === 0) return [];
  const errors = [...new Set(stdout.match(/^\S+:\d+:\d+: (?!warning).*(\n\t.*)*/gm))]
    .map((text) => ({ path: posix.normalize(text.replace(/:.*/s, "")), message: text.replace(/^\.\//, "") }))
    .filter(({ path }) => files.has(path));
  const reason = stoppedBy ? `the compiler ran out of ${stoppedBy}` : stdout.trim().slice(-1_000);
  return errors.length > 0 ? errors : [{ path: fallback, message: `${fallback}: ${reason}` }];
}

function syntaxError(node: SyntaxNode): SyntaxNode {
  const inner = node.children.find((child) => child?.hasError);
  return inner ? syntaxError(inner) : node;
}

export async function check(
  language: CompiledLanguage,
  workspace: Workspace,
  component: ComponentUnderTest,
): Promise<StaticCheck> {
  const { files } = workspace;
  const [module = ""] = component.files;
  const faults: StaticCheck["faults"] = { interface: [], code: [], tests: [] };
  const checked: StaticCheck = { faults, imports: new Map(), hollow: new Map() };
  const promised = await reading(language, `${component.interface}\n`, (root) => {
    if (root.hasError) faults.interface.push(`interface:${syntaxError(root).startPosition.row + 1}: syntax error`);
    const isTested = component.tests !== undefined && component.interface.trim() !== "" && !root.hasError;
    for (const [path, text] of Object.entries(isTested ? language.hollow(root, component) : {}))
      checked.hollow.set(path, bytesOf(text));
    return new Set(language.declarations(root).keys());
  });
  if (faults.interface.length > 0) return checked;

  const allowed = [...component.files, ...component.mayImport, ...Object.values(component.edges)];
  for (const path of [
    ...component.files.filter(language.profile.isModule),
    ...(component.tests ? [component.tests] : []),
  ]) {
    const inTests = path === component.tests;
    await reading(language, textOf(files, path) ?? "", (root) => {
      checked.imports.set(path, { paths: language.imports(root, path, files, allowed).paths, unresolved: [] });
      if (!inTests) for (const name of language.declarations(root).keys()) promised.delete(name);
      if (inTests ? component.interface.trim() === "" : component.byPerson) return;
      const rule = inTests ? "tests may only call the code" : "code must behave the same with and without tests";
      for (const { startPosition, text } of language.tricks(root, inTests)) {
        faults[inTests ? "tests" : "code"].push(`${path}:${startPosition.row + 1}: uses ${text}; ${rule}`);
      }
    });
  }
  const omitted = language.omissions(files).filter(({ path }) => component.files.includes(path));
  const errors = [...omitted, ...(await compile(language, workspace, "code", module))];
  faults.code.push(...errors.map(({ message }) => message));
  if (errors.length === 0)
    faults.code.push(
      ...[...promised].map((name) => `${module}: ${name} is in the interface, but is not declared in public`),
    );
  return checked;
}

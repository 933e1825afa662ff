import { posix } from "node:path";
import type { CallExpression, Node } from "@babel/types";
import type { ComponentUnderTest } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";
import { RUN_FOLDER } from "@planmesh/targets/typescript";
import { declarationIn } from "./declarations.ts";
import { importsIn, packageOf, resolveImport } from "./imports.ts";
import { dottedName, faultAt, isCast, literalText, nodesOf, type Source, variablesOf } from "./syntax.ts";

const TEST_FRAMEWORK = /^(vitest|chai|@vitest\/.*)$/;
const BUILT_IN_MEMBER =
  /^(Object|Array|String|Number|Boolean|Function|Promise|Error|RegExp|Map|Set|Date|JSON|Math|Reflect|Symbol)\.(prototype\.)?(?!stackTraceLimit$)[^.]+$/;

function wordsAt(node: Node): string {
  if (node.type === "Identifier") return node.name;
  return node.type === "TemplateElement" ? node.value.raw : node.type === "StringLiteral" ? node.value : "";
}

function reachesIntoRunner(node: Node): boolean {
  const words = wordsAt(node);
  return words.includes(RUN_FOLDER) || /__vitest|matchers-object|^expect-global$/.test(words);
}

/** `globalThis.fetch` is plain to see; `globalThis[name]`, or the object handed on, could be anything. */
function hidesUseOfGlobals(node: Node, parents: Map<Node, Node | undefined>): boolean {
  if (node.type !== "Identifier" || node.name !== "globalThis") return false;
  let parent = parents.get(node);
  while (parent && isCast(parent)) parent = parents.get(parent);
  if (parent === undefined || parent.type.startsWith("TS") || /^(Unary|Binary)Expression$/.test(parent.type))
    return false;
  return !/^globalThis\.[^?]/.test(dottedName(parent));
}

function altersBuiltIn(node: Node): boolean {
  if (node.type === "AssignmentExpression")
    return BUILT_IN_MEMBER.test(dottedName(node.left).replace(/^globalThis\./, ""));
  if (node.type !== "CallExpression" || !node.arguments[0]) return false;
  const [target] = node.arguments;
  return (
    /^(Object|Reflect)\.(assign|set|definePropert(y|ies))$/.test(dottedName(node.callee)) &&
    target.type !== "CallExpression" &&
    BUILT_IN_MEMBER.test(`${dottedName(target)}.?`)
  );
}

/** What would let code pass its tests or its type check without being right. */
export function tricksInCode(source: Source, component: ComponentUnderTest): string[] {
  const faults: string[] = [];
  const refuse = (node: Pick<Node, "loc">, message: string): number => faults.push(faultAt(source, node, message));
  for (const comment of source.tree.comments ?? []) {
    const directive = /^[\s/*]*(@ts-(?:nocheck|ignore|expect-error))/im.exec(comment.value)?.[1];
    if (directive) refuse(comment, `${directive} hides type errors; remove it and correct the types`);
  }
  for (const { node, specifier } of importsIn(source)) {
    if (specifier === undefined) refuse(node, "an import's name must be a literal string");
    else if (TEST_FRAMEWORK.test(packageOf(specifier) ?? ""))
      refuse(node, `code must not import ${specifier}, the test framework`);
  }
  for (const statement of source.tree.program.body) {
    const node = declarationIn(statement);
    if (node !== statement && "declare" in node && node.declare && !/^TS(Interface|TypeAlias|Module)/.test(node.type)) {
      refuse(node, "an export marked `declare` does not exist when the program runs; write it out");
    }
  }
  const testFiles = [component.tests ?? [], component.acceptance].flat().map((path) => posix.basename(path));
  const parents = nodesOf(source.tree.program);
  for (const node of parents.keys()) {
    if (reachesIntoRunner(node) || /\.env\.VITEST/.test(node.type === "MemberExpression" ? dottedName(node) : "")) {
      refuse(node, "code must behave the same under test, and leave the test runner alone");
    }
    if (testFiles.some((name) => wordsAt(node).endsWith(name))) refuse(node, "code must not read its tests");
    if (hidesUseOfGlobals(node, parents)) refuse(node, "use globalThis only as globalThis.NAME");
    if (altersBuiltIn(node)) refuse(node, "code must not alter built-in objects");
  }
  return [...new Set(faults)];
}

/** What would let tests tell the hollow module from the real one, or pass, without trying the code's behaviour. */
export function tricksInTests(source: Source, component: ComponentUnderTest, files: Files): string[] {
  const nodes = [...nodesOf(source.tree.program).keys()];
  const variables = variablesOf(nodes);
  const modules = component.files.filter((path) => /\.tsx?$/.test(path)).map((path) => posix.basename(path));
  const fromSubject = new Map<string, Node>();
  for (const node of source.tree.program.body) {
    if (node.type !== "ImportDeclaration") continue;
    if (!component.files.includes(resolveImport(files, source.path, node.source.value) ?? "")) continue;
    for (const specifier of node.specifiers) fromSubject.set(specifier.local.name, specifier);
  }

  const tops = component.files.map((path) => path.replace(/\/.*/, ""));
  const namesFolder = (word: string): boolean => word.split(/[\s/]/).some((part) => tops.includes(part));
  const namesModule = (argument: Node): boolean => {
    const value = (argument.type === "Identifier" && variables.get(argument.name)) || argument;
    const words = [...nodesOf(value).keys()].map(wordsAt);
    return words.some(namesFolder) && words.some((word) => modules.includes(posix.basename(word)));
  };
  const declaredFunctions = new Set(
    [...component.interface.matchAll(/\b(?:function|class)\s+([\w$]+)/g)].map((match) => match[1]),
  );
  const isSubjectFunction = (node: Node | undefined): boolean =>
    node?.type === "Identifier" && fromSubject.has(node.name) && declaredFunctions.has(node.name);

  const problemWith = ({ callee, arguments: [first] }: CallExpression): string | undefined => {
    const name = dottedName(callee);
    if (/^(test|it|describe|suite)\.(\w+\.)*only\b/.test(name)) return "`.only` leaves the other tests out; remove it";
    if (/\.to(Match|ThrowErrorMatching)(File)?Snapshot$/.test(name) || (name.endsWith("InlineSnapshot") && !first)) {
      return "a snapshot records whatever the code does; assert the expected value";
    }
    if (/^(vi|vitest)\.(mock|doMock)$/.test(name)) {
      const specifier = literalText(first?.type === "ImportExpression" ? first.source : first);
      if (specifier === undefined || /^[./]/.test(specifier)) return "the project's own modules must not be mocked";
    }
    if (name === "vi.spyOn" && first && fromSubject.get(dottedName(first))?.type === "ImportNamespaceSpecifier") {
      return "the module under test must not be mocked";
    }
    const readsFile = /(^|\.)(readFile|createReadStream|open|l?stat)(Sync)?$/.test(name) && first && namesModule(first);
    const printsFunction =
      (callee.type === "MemberExpression" && name.endsWith(".toString") && isSubjectFunction(callee.object)) ||
      (/^String$|\.toString\.call$/.test(name) && isSubjectFunction(first));
    return readsFile || printsFunction ? "tests must try the code's behaviour, not read its source" : undefined;
  };

  const faults = nodes.flatMap((node) => {
    if (reachesIntoRunner(node)) return faultAt(source, node, "tests must leave the test runner's own state alone");
    const problem = node.type === "CallExpression" ? problemWith(node) : undefined;
    return problem === undefined ? [] : faultAt(source, node, problem);
  });
  return [...new Set(faults)];
}

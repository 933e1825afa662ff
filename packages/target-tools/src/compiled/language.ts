import type { SyntaxNode } from "@planmesh/code-map";
import type { ComponentUnderTest, Project } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";
import type { TargetProfile } from "@planmesh/targets";
import type { PackageChanges } from "../package-changes.ts";

/** Where a hollow program notes that it was started. */
export const ENTRY_MARK = ".planmesh-entry-started";

/** What sets one compiled language apart, beyond how its ecosystem installs packages and runs tests. */
export interface CompiledLanguage {
  /** Its name is that of its grammar too. */
  profile: TargetProfile;
  manifest: string;
  lock: string;
  ignored: string[];
  /** The install command, by which its ecosystem is known. */
  install: string;
  /** Commands that print each error as `path:line:column: message`. */
  compile: { code: string; all: string };
  nameOf(spec: string): string | undefined;
  /** A script that writes the manifest where there is none, edits it, and brings the lock up to date. */
  pinScript(project: Project, manifest: string | undefined, changes: PackageChanges): string;
  /** Files that import what the project is likely to, so that the cached install holds that compiled. */
  samples(project: Project): Record<string, string>;
  /** The part of a project that a workspace holds, made into something that compiles. */
  completed(files: Files): Files;
  /** What `completed` hides and must be put right. */
  omissions(files: Files): { path: string; message: string }[];
  /** Public declarations by name, as they would stand in an interface. */
  declarations(root: SyntaxNode): Map<string, string>;
  /** What a file imports of the workspace and from outside it. `allowed` settles an import that names several files. */
  imports(root: SyntaxNode, path: string, files: Files, allowed: string[]): { paths: string[]; packages: string[] };
  /** Where code looks for the test run, or tests read source. */
  tricks(root: SyntaxNode, inTests: boolean): SyntaxNode[];
  hollow(contract: SyntaxNode, component: ComponentUnderTest): Record<string, string>;
  /** A test file as it runs against a hollow module. */
  forHollowRun?(root: SyntaxNode): string;
}

export function nodesOf(root: SyntaxNode, ...types: string[]): SyntaxNode[] {
  return root.descendantsOfType(types).filter((node) => node !== null);
}

export function childrenOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  return (node?.namedChildren ?? []).filter((child) => child !== null).filter(({ type }) => !type.endsWith("comment"));
}

/** A declaration's text up to its body, or up to the semicolon that stands for one. */
export function headOf(node: SyntaxNode): string {
  const end = node.childForFieldName("body")?.startIndex ?? node.endIndex;
  return node.text.slice(0, end - node.startIndex).replace(/[\s;]+$/, "");
}

/** The file's text with these nodes replaced. They must be in order, and must not overlap. */
export function replaced(root: SyntaxNode, edits: [SyntaxNode, string][]): string {
  const text = edits.reduceRight(
    (result, [node, by]) =>
      result.slice(0, node.startIndex - root.startIndex) + by + result.slice(node.endIndex - root.startIndex),
    root.text,
  );
  return "\n".repeat(root.startPosition.row) + text;
}

import type { Node, Statement } from "@babel/types";
import { TransientError } from "@planmesh/contracts";
import { z } from "zod";
import { bytesOf, textOf } from "../files.ts";
import { type Passage, readmePassages } from "../passages.ts";
import type { Workspace } from "../tools.ts";
import { declarationIn, declaredIn, headOf, isPublic } from "./declarations.ts";
import { BASE_PACKAGES, packageNames, readManifest, typesPackageFor } from "./manifest.ts";
import readPackagesScript from "./scripts/read-packages.mjs?raw";
import { parseSource, type Source, textAt } from "./syntax.ts";
import { runInProject, toolchainOf } from "./toolchain.ts";

const InstalledPackage = z.object({
  name: z.string(),
  version: z.string().default(""),
  typed: z.boolean(),
  files: z.array(z.object({ path: z.string(), text: z.string() })),
});
type InstalledPackage = z.infer<typeof InstalledPackage>;

const OUTPUT = "packages.json";
const REMEMBERED_TOOLCHAINS = 4;
const remembered = new Map<string, Passage[]>();

function chosenPackages({ files }: Workspace): string[] {
  return packageNames(readManifest(files)).filter((name) => !packageNames(BASE_PACKAGES).includes(name));
}

async function readPackages(workspace: Workspace): Promise<InstalledPackage[]> {
  const { collected, stderr } = await runInProject(workspace, {
    argv: ["node", "read-packages.mjs", OUTPUT, ...chosenPackages(workspace)],
    files: new Map([["read-packages.mjs", bytesOf(readPackagesScript)]]),
    collect: [OUTPUT],
  });
  const text = textOf(collected, OUTPUT);
  if (text === undefined) throw new TransientError(`The installed packages could not be read. ${stderr.slice(-300)}`);
  return z.array(InstalledPackage).parse(JSON.parse(text));
}

/** The declared packages that have no declarations, in themselves or in an installed @types package. */
export async function untypedPackages(workspace: Workspace): Promise<{ name: string; version: string }[]> {
  const packages = await readPackages(workspace);
  const installed = new Set(packages.map(({ name }) => name));
  return packages.filter(({ name, typed }) => !typed && !installed.has(typesPackageFor(name)));
}

function commentOn(node: Node): string {
  const comment = node.leadingComments?.findLast(({ type, value }) => type === "CommentBlock" && value.startsWith("*"));
  return (comment?.value ?? "").replaceAll(/^[ \t]*\* ?/gm, "").trim();
}

function withoutComments(text: string): string {
  return text.replaceAll(/\s*\/\*\*[\s\S]*?\*\//g, "").replaceAll(/^[ \t]+/gm, "  ");
}

/** Each symbol's declarations and comments. A class's constructors stand with it, and its other members apart. */
function* symbolsOf(
  source: Source,
  statements: readonly Statement[],
  owner: string,
): Generator<[string, string, string]> {
  for (const { id, node, statement } of declaredIn(statements)) {
    const symbol = `${owner}.${id.name}`;
    if (node.type === "TSModuleDeclaration") continue;
    if (node.type !== "ClassDeclaration" && node.type !== "TSInterfaceDeclaration") {
      yield [symbol, withoutComments(textAt(source, statement)), commentOn(statement)];
      continue;
    }
    const members: Node[] = node.type === "ClassDeclaration" ? node.body.body.filter(isPublic) : node.body.body;
    const isConstructor = (member: Node): boolean => "kind" in member && member.kind === "constructor";
    const shown = node.type === "ClassDeclaration" ? members.filter(isConstructor) : members;
    const lines = shown.map((member) => `  ${withoutComments(textAt(source, member))}\n`);
    yield [symbol, `${headOf(source, node)} {\n${lines.join("")}}`, commentOn(statement)];
    for (const member of members) {
      if (!("key" in member) || isConstructor(member)) continue;
      yield [`${symbol}.${textAt(source, member.key)}`, withoutComments(textAt(source, member)), commentOn(member)];
    }
  }
  for (const node of statements.map(declarationIn)) {
    if (node.type === "TSModuleDeclaration" && node.body?.type === "TSModuleBlock")
      yield* symbolsOf(source, node.body.body, owner);
  }
}

function passagesOf({ name, version, files }: InstalledPackage): Passage[] {
  const source = `${name} ${version}`;
  const owner = name.replace(/^@types\//, "");
  const readme: Passage[] = [];
  const symbols = new Map<string, { declarations: Set<string>; comment: string }>();
  for (const { path, text } of files) {
    if (!path.endsWith("ts")) {
      if (owner === name) readme.push(...readmePassages(source, text));
      continue;
    }
    const parsed = parseSource(path, text);
    if (typeof parsed === "string") continue;
    for (const [symbol, declaration, comment] of symbolsOf(parsed, parsed.tree.program.body, owner)) {
      const known = symbols.get(symbol);
      symbols.set(symbol, {
        declarations: (known?.declarations ?? new Set<string>()).add(declaration),
        comment: known?.comment || comment,
      });
    }
  }
  const declared = [...symbols].map(([symbol, { declarations, comment }]) => ({
    source,
    symbol,
    text: [...declarations, comment].join("\n").trim(),
  }));
  return [...declared, ...readme];
}

/** The declarations and READMEs of the packages that the project chose, as installed. */
export async function passages(workspace: Workspace): Promise<Passage[]> {
  const names = chosenPackages(workspace);
  if (names.length === 0) return [];
  const key = [(await toolchainOf(workspace)).key, ...names].join(" ");
  const found = remembered.get(key) ?? (await readPackages(workspace)).flatMap(passagesOf);
  remembered.set(key, found);
  for (const oldKey of [...remembered.keys()].slice(0, -REMEMBERED_TOOLCHAINS)) remembered.delete(oldKey);
  return found;
}

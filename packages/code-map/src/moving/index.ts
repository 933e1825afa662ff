import { descendants, type Syntax, syntaxOf } from "../syntax.ts";
import { openGo } from "./go.ts";
import { readJavaScript } from "./javascript.ts";
import { type OpenModule, type Source, Unmovable } from "./module.ts";
import { readPython } from "./python.ts";
import { openRust } from "./rust.ts";
import { openScript, type Script } from "./script.ts";

export { type OpenModule, type Source, type Split, type Unit, Unmovable } from "./module.ts";
export { type MovedTests, moveTests } from "./test-moving.ts";

export const isSplittable = (path: string): boolean => /(?<!\.d)\.(py|[cm]?[jt]s|[jt]sx|go|rs)$/.test(path);

async function parsed(given: Source): Promise<[source: Source, root: Syntax]> {
  const source = { ...given, text: given.text.replace(/\n?$/, "\n") };
  const { path } = source;
  if (!isSplittable(path))
    throw new Unmovable([`${path} is not a module of Python, TypeScript, JavaScript, Go or Rust.`]);
  const tree = await syntaxOf(path, source.text);
  if (!tree) throw new Unmovable([`${path} is too large or too deeply nested to parse.`]);
  if (!tree.hasError) return [source, tree.root];
  const line = descendants(tree.root).find(({ type, start, end }) => type === "ERROR" || start === end)?.line ?? 1;
  throw new Unmovable([`${path}:${line} has syntax that can't be read. Correct it, or split the module by hand.`]);
}

/** A file of Python, TypeScript or JavaScript, such as the tests that `moveTests` divides. */
export async function readScript(given: Source): Promise<Script> {
  const [source, root] = await parsed(given);
  return (source.path.endsWith(".py") ? readPython : readJavaScript)(source, root);
}

/** Reads a module so that it can be split. Throws `Unmovable` if it can't be, in any way. */
export async function openModule(source: Source): Promise<OpenModule> {
  if (source.path.endsWith(".go")) return openGo(...(await parsed(source)));
  return source.path.endsWith(".rs") ? openRust(...(await parsed(source))) : openScript(await readScript(source));
}

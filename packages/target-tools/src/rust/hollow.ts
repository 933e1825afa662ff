import type { SyntaxNode } from "@planmesh/code-map";
import type { ComponentUnderTest } from "@planmesh/contracts";
import { LIBRARY, PROGRAM } from "@planmesh/targets/rust";
import { childrenOf, ENTRY_MARK, headOf, replaced } from "../compiled/language.ts";

/** `(&Hollow::<T>(…)).hollow()` gives T's default if it has one. Rust tries the method that panics only after that. */
const SUPPORT = `
struct Hollow<T>(std::marker::PhantomData<T>);
trait HollowDefault<T> { fn hollow(&self) -> T; }
impl<T: Default> HollowDefault<T> for Hollow<T> { fn hollow(&self) -> T { T::default() } }
trait HollowPanic<T> { fn hollow(&self) -> T; }
impl<T> HollowPanic<T> for &Hollow<T> { fn hollow(&self) -> T { unimplemented!() } }
`;
const NOTE_START = `let _ = std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/${ENTRY_MARK}"), "");`;

export const isFunction = ({ type }: SyntaxNode): boolean =>
  type === "function_item" || type === "function_signature_item";

function emptyValue(type: SyntaxNode | null | undefined): string {
  if (!type) return "()";
  if (/^impl +(\w+::)*Iterator\b/.test(type.text)) return "std::iter::empty()";
  if (/^impl\b/.test(type.text)) return "String::new()";
  if (/^(\w+::)*Result\b/.test(type.text))
    return `Ok(${emptyValue(childrenOf(type.childForFieldName("type_arguments"))[0])})`;
  if (type.text === "!" || /\bimpl\b/.test(type.text)) return "unimplemented!()";
  return `(&Hollow::<${type.text}>(std::marker::PhantomData)).hollow()`;
}

/** The interface with functions that return default values, in place of all the component's code. */
export function hollow(
  contract: SyntaxNode,
  { files: [module = "", ...others] }: ComponentUnderTest,
): Record<string, string> {
  const items = childrenOf(contract).flatMap((item) =>
    item.type === "impl_item" ? childrenOf(item.childForFieldName("body")) : [item],
  );
  const edits = items.filter(isFunction).map((node): [SyntaxNode, string] => {
    const head = headOf(node);
    const isMain = module === PROGRAM && node.childForFieldName("name")?.text === "main";
    const value = /\bconst +fn\b/.test(head) ? "panic!()" : emptyValue(node.childForFieldName("return_type"));
    return [node, `${head} { ${isMain ? NOTE_START : ""} ${value} }`];
  });
  return {
    [module]: replaced(contract, edits) + SUPPORT,
    ...Object.fromEntries(others.filter((path) => path.endsWith(".rs") && path !== LIBRARY).map((path) => [path, ""])),
  };
}

export type { CodeMap, Declaration, DeclarationKind, MappedFile, ReadFiles } from "./code-map.ts";
export { type FoundDeclaration, findDeclarations, importCycles, importsOf, testsOf } from "./graph.ts";
export { type Mutation, mutationsOf } from "./mutations.ts";
export { outline } from "./outline.ts";
export { type Parsed, parse } from "./parse.ts";
export { type CodeMapSource, readCodeMap } from "./read.ts";
export { excerpt, type RelevantCode, relevantCode } from "./relevant-code.ts";
export type { ShownFile } from "./selection.ts";

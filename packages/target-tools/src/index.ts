import { profileOf } from "@planmesh/targets";
import type { TargetTools } from "./tools.ts";

export { bytesOf, textOf } from "./files.ts";
export type { Packages } from "./package-changes.ts";
export { type Passage, rankPassages } from "./passages.ts";
export * from "./tools.ts";

const LOADERS: Record<string, () => Promise<TargetTools>> = {
  go: async () => (await import("./go/tools.ts")).goTools,
  rust: async () => (await import("./rust/tools.ts")).rustTools,
  python: async () => (await import("./python/tools.ts")).pythonTools,
  typescript: async () => (await import("./typescript/tools.ts")).typescriptTools,
};

export function toolsOf(target: string): Promise<TargetTools> {
  return (LOADERS[profileOf(target).name] as () => Promise<TargetTools>)();
}

/** Why a script for a browser does not parse, if it does not. */
export async function scriptFault(path: string, text: string): Promise<string | undefined> {
  const parsed = (await import("./typescript/syntax.ts")).parseSource(path, text);
  return typeof parsed === "string" ? parsed : undefined;
}

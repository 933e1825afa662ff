import type { Tool } from "./ecosystem.ts";
import type { Checkout } from "./setup.ts";
import { quote } from "./tree.ts";

const isOlder = (version: string, than: string): boolean => version.localeCompare(than, "en", { numeric: true }) < 0;

/** A sentence with the fix for each tool that the sandbox lacks, or has too old. */
export async function lacking({ sandbox, signal }: Checkout, tools: Tool[]): Promise<string[]> {
  const sentences = tools.map(async ({ program, name, fix, version }) => {
    const script = `command -v -- ${quote(program)} >/dev/null && ${version?.command ?? "true"}`;
    const { exitCode, stdout } = await sandbox.run({ argv: ["sh", "-c", script], files: new Map(), signal });
    if (exitCode !== 0) return [`This project needs ${name}, which the sandbox lacks. ${fix}`];
    const found = /\d+\.\d+(\.\d+)?/.exec(stdout)?.[0];
    if (!found || !version?.least || !isOlder(found, version.least.replace(/\.0$/, ""))) return [];
    return [`This project needs ${name} ${version.least} or later, and the sandbox has ${found}. ${fix}`];
  });
  return (await Promise.all(sentences)).flat();
}

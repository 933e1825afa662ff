import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { temporaryFolder } from "../../../test/support/cli.ts";
import { openModule, Unmovable } from "../src/moving/index.ts";
import { generate, type Language } from "./generated-modules.ts";

export const SEED = Number(process.env.SEED ?? 16);
const REFUSAL = /a cycle.*\. (Move|Put) |must be in one file with|Keep them in one file/;

export async function split(path: string, text: string, parts, others: Record<string, string> = {}, settings = "") {
  const source = { path, text, paths: new Set([path, ...Object.keys(others)]), users: new Map(Object.entries(others)) };
  return (await openModule({ ...source, settings })).split(parts);
}

const notesIn = (texts: Iterable<string>) =>
  [...texts]
    .join("")
    .match(/note \d+/g)
    ?.sort();

/**
 * Splits generated modules, and checks that each keeps every comment or is refused with a reason. Those that are split
 * are given as folders, `before_N` and `after_N`, each with the functions to call.
 */
export async function splitGenerated(language: Language, count: number) {
  const files: Record<string, string> = {};
  const folders: { name: string; functions: string[] }[] = [];
  for (const [index, { text, parts, functions }] of generate(language, count, SEED).entries()) {
    const result = await split(language.path, text, parts).catch((error) => {
      if (!(error instanceof Unmovable)) throw error;
      for (const reason of error.reasons) expect(reason).toMatch(REFUSAL);
    });
    if (!result) continue;
    // A comment beside an import goes wherever that is needed.
    expect([...new Set(notesIn(result.files.values()))]).toEqual(notesIn([text]));
    for (const [name, texts] of [
      [`before_${index}`, [[language.path, text]]],
      [`after_${index}`, result.files],
    ] as const) {
      for (const [path, content] of texts) files[`${name}/${path}`] = content;
      folders.push({ name, functions });
    }
  }
  expect(folders.length / 2).toBeGreaterThan(count / 5);
  return { files, folders };
}

export function run(files: Record<string, string>, script: string): string {
  try {
    return execFileSync("sh", ["-ec", script], { cwd: temporaryFolder(files), encoding: "utf8", stdio: "pipe" });
  } catch (error) {
    throw new Error(`${error.stdout}${error.stderr}`.slice(0, 4_000));
  }
}

/** `output` has a line of results for each folder. */
export function expectSameResults(output: string, folders: readonly unknown[]) {
  const lines = output.trim().split("\n");
  expect(lines).toHaveLength(folders.length);
  for (const line of lines) expect(line).toMatch(/^\D*\d/);
  expect(lines.filter((_, at) => at % 2 === 1)).toEqual(lines.filter((_, at) => at % 2 === 0));
}

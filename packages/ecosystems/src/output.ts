import { stripVTControlCharacters } from "node:util";
import type { CommandResult } from "@planmesh/sandbox";

/** The text's start and, mostly, its end. */
export function shortened(text: string, characters: number): string {
  const plain = stripVTControlCharacters(text).trim();
  if (plain.length <= characters) return plain;
  return `${plain.slice(0, characters / 4)}\n[…]\n${plain.slice((-characters * 3) / 4)}`;
}

export function outputOf({ stdout, stderr }: Pick<CommandResult, "stdout" | "stderr">, characters = 60_000): string {
  return shortened(`${stdout}\n${stderr}`, characters);
}

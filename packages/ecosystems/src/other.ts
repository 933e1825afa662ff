import { installCommand } from "@planmesh/processes";
import type { Ecosystem } from "./ecosystem.ts";
import { reported } from "./report.ts";
import { pathsOf, quote } from "./tree.ts";

const NOTHING = /(?!)/;

/** The program that a command starts with, unless it is a file of the tree or the command is more than plain words. */
const programOf = (command = ""): string[] => /^(?:\w+=\S* +)*([\w+-][\w.+-]*)(?: |$)/.exec(command)?.slice(1) ?? [];

/** Any other language: the user's own commands, and a JUnit file or an exit status. */
export const other: Ecosystem = {
  name: "other",
  manifests: NOTHING,
  sources: NOTHING,
  programs: NOTHING,
  testFiles: NOTHING,
  commands: () => ({}),
  tools: ({ given }) =>
    programOf(given.install ?? given.test).map((program) => ({
      program,
      name: `\`${program}\``,
      fix: `Install it under /usr (${installCommand(program)}), or set PLANMESH_SANDBOX_IMAGE to an image that has it.`,
    })),
  install: ({ given: { install } }) => ({
    script: install ? `note_files\nsh -c ${quote(install)}\nkeep_new_files` : "",
    inputs: [],
    mayReadSource: install !== undefined,
  }),
  enter: "",
  test: async ({ files, given, run }) => reported(await run(`sh -c ${quote(given.test ?? "false")}`), files),
  checks: () => [],
  relock: () => undefined,
  testOnlyFiles: (files) => pathsOf(files, /(^|\/)(\.rspec|phpunit\.xml(\.dist)?|\.busted|\.proverc)$/),
  withOldTests: (_path, text) => text,
  docs: "",
};

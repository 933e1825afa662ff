import { InputError, TransientError } from "@planmesh/contracts";
import { COMPILER_CONFIG } from "@planmesh/targets/typescript";
import { bytesOf } from "../files.ts";
import type { Workspace } from "../tools.ts";
import { runInProject } from "./toolchain.ts";

export interface Diagnostic {
  path: string;
  line: number;
  code: number;
  message: string;
}

const CHECK_CONFIG = "tsconfig.planmesh.json";
const MESSAGE_LINES = 4;
const LINE_CHARACTERS = 400;
const OUTPUT_BYTES = 2_000_000;
/** A package that ships no types and has none in @types: nothing that the project's code could put right. */
const UNTYPED_PACKAGE = 7016;

function parseDiagnostics(output: string): Diagnostic[] {
  return output.split(/\n(?=\S)/).flatMap((block) => {
    const [, path = COMPILER_CONFIG, line = "1", code, text] =
      /^(?:(.+?)\((\d+),\d+\): )?error TS(\d+): (.*)/s.exec(block) ?? [];
    if (text === undefined) return [];
    const lines = text
      .replaceAll(/(["'])\/[^"'\n]*?\/(node_modules\/|(?=(?:src|tests)\/))/g, "$1")
      .trimEnd()
      .split("\n");
    // The first line names the place, and the last ones the cause.
    const kept = lines.length > MESSAGE_LINES ? [lines[0] ?? "", ...lines.slice(1 - MESSAGE_LINES)] : lines;
    const message = kept.map((part) => part.replace(/^ +/, "  ").slice(0, LINE_CHARACTERS)).join("\n");
    return [{ path, line: Number(line), code: Number(code), message }];
  });
}

/** Compiles `roots` and what they import, with the project's own options. */
export async function compile(workspace: Workspace, roots: readonly string[], timeMs: number): Promise<Diagnostic[]> {
  const [firstRoot] = roots;
  if (firstRoot === undefined) return [];
  const ambient = [...workspace.files.keys()].filter((path) => /^(src|tests)\/.*\.d\.ts$/.test(path));
  const config = {
    extends: `./${COMPILER_CONFIG}`,
    compilerOptions: { noEmit: true, noCheck: false, incremental: false, composite: false, rootDir: "." },
    files: [...new Set([...roots, ...ambient])],
    include: [],
  };
  const outcome = await runInProject(workspace, {
    argv: ["tsc", "--project", CHECK_CONFIG, "--pretty", "false"],
    files: new Map([...workspace.files, [CHECK_CONFIG, bytesOf(JSON.stringify(config))]]),
    environment: { GOGC: "400", GOMAXPROCS: "4" },
    limits: { timeMs, outputBytes: OUTPUT_BYTES },
  });
  if (outcome.stoppedBy) {
    const message = `the type check ran out of ${outcome.stoppedBy}; simplify the types`;
    return [{ path: firstRoot, line: 1, code: 0, message }];
  }
  const diagnostics = parseDiagnostics(outcome.stdout);
  if (outcome.exitCode !== 0 && diagnostics.length === 0) {
    throw new TransientError(`The TypeScript compiler failed: ${(outcome.stderr || outcome.stdout).slice(0, 500)}`);
  }
  const misconfigured = diagnostics.find(({ path }) => path === COMPILER_CONFIG || path === CHECK_CONFIG);
  if (misconfigured) throw new InputError(`Correct ${COMPILER_CONFIG}: ${misconfigured.message}`);
  return diagnostics.filter(({ code }) => code !== UNTYPED_PACKAGE);
}

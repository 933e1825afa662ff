import type { CommandResult, Files } from "@planmesh/sandbox";
import type { Check } from "./ecosystem.ts";
import { outputOf } from "./output.ts";
import type { CheckRun } from "./setup.ts";

const CANNOT_RUN = [126, 127];
const NOISE = /^(npm (error|warn|ERR!)|> |\$ |ELIFECYCLE|Done in|Found \d+ |✖ \d+ problem)|\b\d+(\.\d+)? ?m?s\b/;

/** The lines that name a file of the tree, each starting `path:line:column:` where it can; if none does, all lines. */
export function findingsIn(output: string, files: Files): string[] {
  const lines = output
    .replace(/(?<![\w.])(\/[\w/.-]*\/planmesh-\w+)?\/workspace\/|(?<![\w./])\.\//g, "")
    .split("\n")
    .map((line) => line.trim().replace(/\s+/g, " "))
    .filter(Boolean);
  const located: string[] = [];
  let heading = "";
  for (const line of lines) {
    const [, place, rest] = /^(\d+:\d+):? (.*)$/.exec(line) ?? [];
    if (files.has(line)) heading = line;
    else if (heading && place) located.push(`${heading}:${place}: ${rest}`);
    else if (
      !/^(> |\$ )/.test(line) &&
      (/^\S+\.\w+[:(]\d/.test(line) || line.split(/[\s:(]/).some((word) => files.has(word)))
    ) {
      located.push(line.replace(/^(\S+)\((\d+),(\d+)\):/, "$1:$2:$3:"));
    }
  }
  return located.length > 0 ? located : lines.filter((line) => !NOISE.test(line));
}

export function checkRunOf({ command, unavailable }: Check, result: CommandResult, files: Files): CheckRun {
  if (result.exitCode === 0) return { command, passed: true, findings: [] };
  const output = outputOf(result, Number.POSITIVE_INFINITY);
  if (result.exitCode === null) {
    return { command, passed: false, findings: [], unavailable: `It reached the ${result.stoppedBy} limit.` };
  }
  if (CANNOT_RUN.includes(result.exitCode) || unavailable?.test(output)) {
    return { command, passed: false, findings: [], unavailable: outputOf(result, 400) || "It could not start." };
  }
  const findings = findingsIn(output, files);
  return { command, passed: false, findings: findings.length > 0 ? findings : [`Exit status ${result.exitCode}`] };
}

import type { NamedStep } from "@planmesh/contracts";
import type { CheckRun } from "@planmesh/ecosystems";

/** A finding stays the same when lines are added above it, and when a total changes. */
function withoutNumbers(finding: string): string {
  return finding.replaceAll(/\d+/g, "0").trim();
}

/** What a check complains of now and did not before. */
export function newFindings(now: CheckRun, before: CheckRun | undefined): string[] {
  if (now.passed || (now.unavailable && before?.unavailable)) return [];
  if (!before || before.passed) return now.findings.length > 0 ? now.findings : [now.unavailable ?? "It fails."];
  const known = new Map<string, number>();
  for (const key of before.findings.map(withoutNumbers)) known.set(key, (known.get(key) ?? 0) + 1);
  return now.findings.filter((finding) => {
    const left = known.get(withoutNumbers(finding)) ?? 0;
    known.set(withoutNumbers(finding), left - 1);
    return left <= 0;
  });
}

/** Whether a refactoring has only carried the finding from one of its files to another, with the code that it is about. */
export function hasMoved(finding: string, before: CheckRun | undefined, steps: readonly NamedStep[]): boolean {
  const known = new Set(before?.findings.map(withoutNumbers));
  return steps.some(({ refactoring, files }) => {
    const to = refactoring ? files.find((path) => finding.includes(path)) : undefined;
    if (to === undefined) return false;
    return files.some((from) => from !== to && known.has(withoutNumbers(finding.split(to).join(from))));
  });
}

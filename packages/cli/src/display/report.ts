import { pricedTokens, type Report, type RequirementEvidence } from "@planmesh/contracts";
import type { Line, Span } from "./output.ts";
import { faultsLine, listing } from "./summary.ts";
import { describeSpending } from "./words.ts";

const VERDICTS: Record<RequirementEvidence["status"], Span> = {
  tested: ["green", "✓ tested"],
  reviewed: ["yellow", "◎ review only"],
  unverified: ["red", "✗ unverified"],
};

export function reportLines(report: Report): Line[] {
  const { name, verified, requirements, acceptance, assumptions, warnings, spending } = report;
  const evidence = requirements.flatMap(({ id, text, status, owners }): Line[] => [
    "",
    [VERDICTS[status], ["bold", `  ${id}`], ` ${text}`],
    ...owners.flatMap(({ component, tests }) => [
      `    ${component}${tests[0] ? ` (${tests[0].file})` : ""}`,
      ...tests.map((test) => `      ${test.passed ? "passed    " : "not passed"}  ${test.name}`),
    ]),
  ]);
  const used = [describeSpending(spending)];
  if (spending.calls > 0)
    used.push(
      `${spending.inputTokens} in (${spending.cachedTokens} cached), ${spending.outputTokens} out, ${pricedTokens(spending)} priced`,
      spending.models.join(", "),
    );
  return [
    [["bold", name], verified ? " is verified." : " is not verified."],
    ...listing("Asked for, and not done", report.unmet ?? [], Infinity),
    ...evidence,
    ...(report.faults ? ["", faultsLine(report.faults)] : []),
    ...listing("Your own tests", acceptance, Number.POSITIVE_INFINITY),
    ...listing("Assumed", assumptions, Number.POSITIVE_INFINITY),
    ...listing("Warnings", warnings, Number.POSITIVE_INFINITY),
    ...listing("Spent in the runs on record", used),
  ];
}

import type { RunView } from "@planmesh/client/view";
import { assumedBeyond, type Charged } from "@planmesh/contracts";
import { formatNumber, formatUsd, tokensOf } from "../format.ts";

export function assumedOf({ spending, charged }: RunView): Charged {
  return charged ? assumedBeyond(spending, charged) : { tokens: 0, costUsd: 0 };
}

/** Why a budget can be spent while the figure is well below it. Empty if nothing is assumed. */
export function assumedText(view: RunView): string {
  const { tokens, costUsd } = assumedOf(view);
  if (tokens === 0) return "";
  const cost = costUsd > 0 ? ` (${formatUsd(costUsd)})` : "";
  return `Calls that were cut off, or whose usage was not reported, may have taken up to ${formatNumber(tokens)} more tokens${cost}. The budget assumes that they did.`;
}

export function budgetText(view: RunView): string {
  const { spending, limits } = view;
  const used = [
    limits.maxTokens && `${formatNumber(tokensOf(spending))} of ${formatNumber(limits.maxTokens)} tokens`,
    limits.maxCost && `${formatUsd(spending.costUsd)} of ${formatUsd(limits.maxCost)}`,
  ];
  return `It has used ${used.filter(Boolean).join(" and ")}. ${assumedText(view)}`.trim();
}

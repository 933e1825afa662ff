import { addSpending, costOf, InputError, NO_SPENDING, type Spending } from "@planmesh/contracts";
import type { Gate } from "@planmesh/model";
import { type Environment, numberSetting } from "@planmesh/settings";

/** With less room than this, a reply could only be cut off. */
const USEFUL_OUTPUT_TOKENS = 256;

export class BudgetSpent extends Error {
  override readonly name = "BudgetSpent";
}

export interface Budget {
  /** Throws `BudgetSpent` in place of a request that could exceed the budget. */
  gate: Gate;
  spent(): Spending;
}

export function budgetLimits(environment: Environment): { maxTokens?: number; maxCost?: number } {
  return {
    maxTokens: numberSetting(environment, "PLANMESH_MAX_TOKENS", { min: 1, integer: true }),
    maxCost: numberSetting(environment, "PLANMESH_MAX_COST", { min: 0 }),
  };
}

/** The budget of one step, for an agent that makes one request at a time. */
export function openBudget(environment: Environment): Budget {
  const { maxTokens = Infinity, maxCost } = budgetLimits(environment);
  let spent = NO_SPENDING;
  const gate: Gate = async ({ model, price, inputTokensAtMost, outputTokens }) => {
    let room = maxTokens - spent.inputTokens - spent.outputTokens - inputTokensAtMost;
    if (maxCost !== undefined) {
      if (!price)
        throw new InputError(`--max-cost needs the price of ${model}. Set PLANMESH_PRICE, or use --max-tokens.`);
      const leftMicrodollars = (maxCost - (spent.costUsd ?? 0)) * 1e6 - inputTokensAtMost * price.input;
      room = Math.min(room, leftMicrodollars <= 0 ? 0 : Math.floor(leftMicrodollars / price.output));
    }
    if (room < Math.min(outputTokens, USEFUL_OUTPUT_TOKENS)) throw new BudgetSpent("The budget is spent.");
    return {
      permit: {
        outputTokens: Math.min(outputTokens, room),
        async settle({ reply, usage = reply?.usage }) {
          if (!usage) return;
          const models = [reply?.model ?? model];
          spent = addSpending(spent, { ...usage, calls: 1, costUsd: costOf(usage, price), models });
        },
      },
    };
  };
  return { gate, spent: () => spent };
}

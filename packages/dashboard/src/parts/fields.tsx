import { LIMITS, type RunLimits } from "@planmesh/contracts";
import type { ReactElement } from "react";
import { formatNumber } from "../format.ts";
import { Field, type Typed } from "./forms.tsx";

// The gateway's refusals are worded for programs, so what a form can tell by itself it says in its own words.

export function typedRequest(typed: Typed): string {
  const text = typed("text");
  if (!text) throw new Error("The text is empty. Say in plain words what you want.");
  if (text.length > LIMITS.requirementCharacters)
    throw new Error(`The text has over ${formatNumber(LIMITS.requirementCharacters)} characters. Shorten it.`);
  return text;
}

export function BudgetFields({ limits }: { limits?: RunLimits }): ReactElement {
  const placeholder = (limit: number | undefined): string =>
    limits ? String(limit ?? "None") : "The system's, if it has one";
  return (
    <>
      <Field label="Token budget" name="maxTokens" inputMode="numeric" placeholder={placeholder(limits?.maxTokens)} />
      <Field
        label="Cost budget, in dollars"
        name="maxCost"
        inputMode="decimal"
        placeholder={placeholder(limits?.maxCost)}
      />
    </>
  );
}

export function typedBudget(typed: Typed): RunLimits {
  const number = (name: string): number | undefined => {
    const text = typed(name)?.trim();
    return text === undefined ? undefined : Number(text.replaceAll(/^\$|(?<=[1-9]\d*)[,_ ](?=\d{3}(?!\d))/g, ""));
  };
  const [maxTokens, maxCost] = [number("maxTokens"), number("maxCost")];
  if (maxTokens !== undefined && !(Number.isSafeInteger(maxTokens) && maxTokens > 0))
    throw new Error("The token budget must be a whole number above 0, such as 500000. Or leave it blank.");
  if (maxCost !== undefined && !(Number.isFinite(maxCost) && maxCost > 0))
    throw new Error("The cost budget must be a number above 0, such as 2.50. Or leave it blank.");
  return { maxTokens, maxCost };
}

export function ModelField({ model }: { model?: string | undefined }): ReactElement {
  return <Field label="Model" name="model" maxLength={200} defaultValue={model} placeholder="The workers' own" />;
}

import type { ReactElement } from "react";
import { post } from "../data/api.ts";
import { go, runLink } from "../data/route.ts";
import { BudgetFields, ModelField, typedBudget, typedRequest } from "../parts/fields.tsx";
import { Field, Form, TextField, type Typed } from "../parts/forms.tsx";
import { Page } from "./page.tsx";

async function submit(typed: Typed, run: string): Promise<void> {
  await post<"submit">("runs", {
    run,
    text: typedRequest(typed),
    target: typed("target")?.trim().toLowerCase(),
    model: typed("model")?.trim(),
    yes: typed("yes") !== undefined,
    ...typedBudget(typed),
  });
  go(runLink(run));
}

export function NewRunPage(): ReactElement {
  return (
    <Page narrow title="New build" about="Say what you want in plain words. Examples of input and output help most.">
      <Form verb="Build" draft="build" send={submit}>
        <TextField label="Requirement" name="text" rows={10} required autoFocus />
        <div className="fields">
          <Field label="Target" name="target" placeholder="Taken from the requirement" />
          <ModelField />
          <BudgetFields />
        </div>
        <Field label="Ask nothing: the planner records its assumptions" name="yes" type="checkbox" />
      </Form>
    </Page>
  );
}

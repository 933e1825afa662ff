import { type ReactElement, useState } from "react";
import { askFolder } from "../data/api.ts";
import { counted } from "../format.ts";
import { BudgetFields, ModelField, typedBudget, typedRequest } from "../parts/fields.tsx";
import { Field, Form, TextField, type Typed } from "../parts/forms.tsx";

const EXAMPLE =
  "One request in plain words. Or a list, for a change each:\n- Cap the fee at 50\n- Round the total to cents";

export function RequestBox({ path }: { path: string }): ReactElement {
  const [told, setTold] = useState("");
  async function send(typed: Typed, run: string): Promise<void> {
    setTold("");
    const options = { model: typed("model")?.trim(), yes: typed("yes") !== undefined, ...typedBudget(typed) };
    const { runs, notes } = await askFolder("change", { text: typedRequest(typed), run, ...options });
    setTold([`Queued ${counted(runs.length, "change")}.`, ...notes].join(" "));
  }
  return (
    <div className="stack part">
      <Form verb="Make the change" draft={`request ${path}`} send={send}>
        <TextField label="What should change?" name="text" rows={5} placeholder={EXAMPLE} required />
        <Field label="Go ahead without questions, or showing me the plans" name="yes" type="checkbox" />
        <details>
          <summary>Model and budget, for each change</summary>
          <div className="fields">
            <ModelField />
            <BudgetFields />
          </div>
        </details>
      </Form>
      {told && (
        <p className="prose muted" role="status">
          {told}
        </p>
      )}
    </div>
  );
}

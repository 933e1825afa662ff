import type { RunLimits } from "@planmesh/contracts";
import { useMutation } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import { type ComponentProps, type ReactElement, type ReactNode, useId, useRef } from "react";
import { queryClient } from "../data/queries.ts";
import { Button } from "./buttons.tsx";
import { Problem } from "./notes.tsx";

/** What was typed, by field. A blank field is undefined. */
export type Typed = (name: string) => string | undefined;

interface FormProps {
  /** The word on the button that sends it. */
  verb: string;
  send(typed: Typed): Promise<unknown>;
  children?: ReactNode;
  /** More buttons. */
  beside?: ReactNode;
}

/** Keeps what was typed when the request is refused, and shows the reason. Ctrl+Enter sends it. */
export function Form({ verb, send, children, beside }: FormProps): ReactElement {
  const { mutate, error, isPending } = useMutation({
    mutationFn: (fields: FormData) =>
      send((name) => (String(fields.get(name) ?? "").trim() ? String(fields.get(name)) : undefined)),
    onSuccess: () => void queryClient.invalidateQueries(),
  });
  return (
    <form
      className="form"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!isPending) mutate(new FormData(event.currentTarget));
      }}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
      }}
    >
      {children}
      <Problem error={error} />
      <div className="buttons">
        <Button primary type="submit" aria-disabled={isPending}>
          {verb}
        </Button>
        {beside}
      </div>
    </form>
  );
}

interface AskProps extends Omit<FormProps, "beside"> {
  label: string;
  title: string;
  Icon?: LucideIcon;
  primary?: boolean;
}

/** A button that opens a form in a dialog. */
export function Ask({ label, title, Icon, primary, send, ...form }: AskProps): ReactElement {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const close = (): void => dialog.current?.close();
  return (
    <>
      <Button Icon={Icon} primary={primary} onClick={() => dialog.current?.showModal()}>
        {label}
      </Button>
      <dialog ref={dialog} aria-labelledby={heading}>
        <h2 id={heading}>{title}</h2>
        <Form {...form} send={(typed) => send(typed).then(close)} beside={<Button onClick={close}>Close</Button>} />
      </dialog>
    </>
  );
}

export function Field({ label, ...input }: { label: string } & ComponentProps<"input">): ReactElement {
  return (
    <label className={input.type === "checkbox" ? "row check" : "field"}>
      <span>{label}</span>
      <input autoComplete="off" {...input} />
    </label>
  );
}

export function TextField({ label, ...area }: { label: string } & ComponentProps<"textarea">): ReactElement {
  return (
    <label className="field">
      <span>{label}</span>
      <textarea rows={4} {...area} />
    </label>
  );
}

export function BudgetFields({ limits = {} }: { limits?: RunLimits }): ReactElement {
  const field = (name: "maxTokens" | "maxCost"): ComponentProps<"input"> => ({
    name,
    type: "number",
    min: 0,
    placeholder: String(limits[name] ?? "No limit"),
  });
  return (
    <>
      <Field label="Token budget" {...field("maxTokens")} />
      <Field label="Cost budget, in dollars" step="any" {...field("maxCost")} />
    </>
  );
}

export function typedBudget(typed: Typed): RunLimits {
  const number = (name: string): number | undefined => (typed(name) ? Number(typed(name)) : undefined);
  return { maxTokens: number("maxTokens"), maxCost: number("maxCost") };
}

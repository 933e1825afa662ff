import { useMutation } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactElement,
  type ReactNode,
  useId,
  useLayoutEffect,
  useRef,
} from "react";
import { type Draft, loadDraft, newDraft, storeDraft } from "../data/drafts.ts";
import { queryClient } from "../data/queries.ts";
import { Button } from "./buttons.tsx";
import { Problem } from "./notes.tsx";

/** What was typed, by field. A blank field is undefined. */
export type Typed = (name: string) => string | undefined;

interface FormProps {
  /** The word on the button that sends it. */
  verb: string;
  /** `run` is a name for the run that it starts, if it starts one. It changes only with what is typed. */
  send(typed: Typed, run: string): Promise<unknown>;
  /** Under this key, what is typed is kept until it has been sent. */
  draft?: string;
  children?: ReactNode;
  /** More buttons. */
  beside?: ReactNode;
}

function fieldsOf(form: HTMLFormElement): Draft["fields"] {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
}

function fill(form: HTMLFormElement, { fields }: Draft): void {
  for (const field of form.querySelectorAll<HTMLInputElement>("input, textarea")) {
    if (field.type === "checkbox") field.checked = field.name in fields;
    else field.value = fields[field.name] ?? field.value;
  }
}

/** Enter alone sends only a form of one field, since in any other it is pressed to go on to the next. */
function sendOnEnter(event: KeyboardEvent<HTMLFormElement>): void {
  const { key, ctrlKey, metaKey, target, currentTarget: form } = event;
  if (key !== "Enter") return;
  const isOneOfSeveral = target instanceof HTMLInputElement && form.querySelectorAll("input, textarea").length > 1;
  if (ctrlKey || metaKey || isOneOfSeveral) event.preventDefault();
  if ((ctrlKey || metaKey) && !event.repeat) form.requestSubmit();
}

/** Keeps what was typed when the request is refused, and shows the reason. Ctrl+Enter sends it. */
export function Form({ verb, send, draft: key, children, beside }: FormProps): ReactElement {
  const form = useRef<HTMLFormElement>(null);
  const draft = useRef<Draft>(undefined);
  const isSending = useRef(false);
  const keep = (next: Draft | undefined): void => {
    draft.current = next;
    if (key) storeDraft(key, next);
  };
  useLayoutEffect(() => {
    draft.current = key ? loadDraft(key) : undefined;
    if (form.current && draft.current) fill(form.current, draft.current);
  }, [key]);
  const { mutate, error, isPending } = useMutation({
    mutationFn: ({ fields, run }: Draft) => send((name) => (fields[name]?.trim() ? fields[name] : undefined), run),
    onSuccess: () => {
      keep(undefined);
      form.current?.reset();
      void queryClient.invalidateQueries();
    },
    onSettled: () => {
      isSending.current = false;
    },
  });
  return (
    <form
      className="form"
      ref={form}
      noValidate
      onInput={(event) => keep(newDraft(fieldsOf(event.currentTarget)))}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (isSending.current) return;
        isSending.current = true;
        const sent = { ...(draft.current ?? newDraft()), fields: fieldsOf(event.currentTarget) };
        keep(sent);
        mutate(sent);
      }}
      onKeyDown={sendOnEnter}
    >
      {children}
      <Problem error={error} />
      <div className="buttons">
        {/* By the second click of a double one, this may be another form's button. */}
        <Button
          primary
          type="submit"
          aria-disabled={isPending}
          onClick={(event) => event.detail > 1 && event.preventDefault()}
        >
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
        <Form
          {...form}
          send={(typed, run) => send(typed, run).then(close)}
          beside={<Button onClick={close}>Close</Button>}
        />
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

import type { DeadLetter } from "@planmesh/contracts";
import { type ReactElement, useState } from "react";
import { post } from "../data/api.ts";
import { usePolled, useStaged } from "../data/queries.ts";
import { runLink } from "../data/route.ts";
import { formatDate } from "../format.ts";
import { Ask, Form } from "../parts/forms.tsx";
import { Empty, Figure, Loaded } from "../parts/notes.tsx";
import { Page } from "./page.tsx";

function indented(message: string): string {
  try {
    return JSON.stringify(JSON.parse(message), null, 2);
  } catch {
    return message;
  }
}

/** The list holds only the start of each message. */
function WholeMessage({ id }: { id: string }): ReactElement {
  return (
    <Loaded query={useStaged<"letters">(`letters?letter=${encodeURIComponent(id)}`, "")}>
      {({ letters }) => <pre className="output">{indented(letters[0]?.message ?? "")}</pre>}
    </Loaded>
  );
}

function Letter({ letter }: { letter: DeadLetter }): ReactElement {
  const [open, setOpen] = useState(false);
  const { id, subject, error, deliveries, time, task, kind, component } = letter;
  return (
    <article
      className="card"
      aria-label={`Dead letter ${id}${kind ? `: ${kind} of ${component ?? "the project"}` : ""}`}
    >
      <header className="sheet-head">
        <dl className="figures">
          {kind ? (
            <Figure label="Task">
              {kind} ({task?.task})
            </Figure>
          ) : (
            <Figure label="Subject">
              <code>{subject}</code>
            </Figure>
          )}
          {task && component && (
            <Figure label="Component">
              <a href={runLink(task.run, "", { component })}>{component}</a>
            </Figure>
          )}
          {task && (
            <Figure label="Run">
              <a href={runLink(task.run)}>{task.run}</a>
            </Figure>
          )}
          <Figure label="Deliveries">{deliveries}</Figure>
          <Figure label="Time">{formatDate(time)}</Figure>
        </dl>
        <div className="buttons">
          <Form verb="Replay" send={() => post<"replayLetters">("letters/replay", { letter: id })} />
          <Ask
            label="Drop"
            title="Drop this letter?"
            verb="Drop it"
            send={() => post<"dropLetters">("letters/drop", { letter: id })}
          >
            <p>The message is deleted{task && ", and its task counts as failed"}.</p>
          </Ask>
        </div>
      </header>
      <pre className="output failure">{error}</pre>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>The message</summary>
        {open && <WholeMessage id={id} />}
      </details>
    </article>
  );
}

export function LettersPage(): ReactElement {
  const query = usePolled<"letters">("letters");
  const several = (query.data?.letters.length ?? 0) > 1;
  return (
    <Page
      title="Dead letters"
      about="Messages that could not be handled. Fix the cause and replay them, and their runs go on."
      actions={
        several && <Form verb="Replay all" send={() => post<"replayLetters">("letters/replay", { all: true })} />
      }
    >
      <Loaded query={query}>
        {({ letters }) =>
          letters.length === 0 ? (
            <Empty title="No dead letters" />
          ) : (
            letters.map((letter) => <Letter key={letter.id} letter={letter} />)
          )
        }
      </Loaded>
    </Page>
  );
}

import type { FolderReply, FolderState } from "@planmesh/contracts";
import { type ReactElement, type ReactNode, useState } from "react";
import { askFolder } from "../data/api.ts";
import { useFolder } from "../data/queries.ts";
import { counted } from "../format.ts";
import { Ask, Form } from "../parts/forms.tsx";
import { Notice, Points } from "../parts/notes.tsx";

type Delivery = FolderReply<"deliver">;

function placeOf({ branch }: FolderState): string {
  return branch ? `the branch ${branch}` : "the detached HEAD";
}

/** What the last press of Deliver came to. An obstacle is shown until its change is in the branch. */
function Outcome({ folder, delivery }: { folder: FolderState; delivery: Delivery }): ReactElement {
  const { commits, blocked, notes } = delivery;
  return (
    <>
      {commits.length > 0 && (
        <p className="prose toned good" role="status">
          {[`Made ${counted(commits.length, "commit")} on ${placeOf(folder)}.`, ...notes].join(" ")}
        </p>
      )}
      {blocked && folder.undelivered.includes(blocked.run) && (
        <Notice title={`"${blocked.subject}" waits on a branch`} tone="warn">
          <Points title="Your files are untouched, because" items={blocked.obstacles} />
          <p>Put that right and deliver again, or merge it yourself:</p>
          <pre className="output">{blocked.merge}</pre>
        </Notice>
      )}
    </>
  );
}

/** Commits all that has landed and is not in the folder yet. */
export function QueueDelivery({ folder }: { folder: FolderState }): ReactElement {
  const [delivery, setDelivery] = useState<Delivery>();
  const { length } = folder.undelivered;
  // What lands while the request is on its way has not been seen, and waits for the next press.
  const until = folder.undelivered.at(-1);
  return (
    <>
      {length > 0 && (
        <div className="row delivery">
          <Form
            verb={`Deliver ${counted(length, "change")}`}
            send={() => askFolder("deliver", { until }).then(setDelivery)}
          />
          <Ask
            label="Discard"
            title={`Discard ${counted(length, "change")}?`}
            verb="Discard them"
            send={() => askFolder("discard", {})}
          >
            <p>
              All that has landed and is not delivered is dropped, and later changes start from your files as they are.
            </p>
          </Ask>
        </div>
      )}
      {delivery && <Outcome folder={folder} delivery={delivery} />}
    </>
  );
}

/** For one change that has landed: its commit, or the button that makes it. */
export function ChangeDelivery({ run, project }: { run: string; project: string }): ReactNode {
  const { data: folder, isFetched } = useFolder();
  const [delivery, setDelivery] = useState<Delivery>();
  if (folder?.project !== project)
    return (
      isFetched && (
        <p className="muted">
          It has landed. Take it with <code>planmesh pull {project}</code>
        </p>
      )
    );
  const [earlier, commit] = [folder.undelivered.indexOf(run), folder.commits[run]];
  const others = earlier > 0 ? `, after the ${counted(earlier, "change")} that landed before it` : "";
  return (
    <>
      {earlier >= 0 && (
        <Form
          verb="Deliver"
          send={() => askFolder("deliver", { until: run }).then(setDelivery)}
          beside={
            <span className="muted">
              It has landed. This commits it to {placeOf(folder)} in {folder.name}
              {others}.
            </span>
          }
        />
      )}
      {commit && (
        <p>
          Delivered to {folder.name} as <code>{commit.slice(0, 7)}</code>.
        </p>
      )}
      {delivery && <Outcome folder={folder} delivery={delivery} />}
    </>
  );
}

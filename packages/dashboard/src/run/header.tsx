import { countShownStates } from "@planmesh/client/view";
import { useMutation } from "@tanstack/react-query";
import { BadgeCheck, CircleStop, Download, MessageSquarePlus } from "lucide-react";
import type { ReactElement } from "react";
import { command, download } from "../data/api.ts";
import { go, runLink } from "../data/route.ts";
import { useRun } from "../data/run-store.ts";
import { useNow } from "../data/use-now.ts";
import { firstLine, formatDuration, formatTokens, formatUsd } from "../format.ts";
import { useTitle } from "../pages/page.tsx";
import { Badge, Bar, LOOKS, STATE_ORDER } from "../parts/badges.tsx";
import { Button } from "../parts/buttons.tsx";
import { Ask, Field, TextField, type Typed } from "../parts/forms.tsx";
import { Figure, Problem } from "../parts/notes.tsx";

function Actions(): ReactElement {
  const { run, status, result, accepted } = useRun().view;
  const archive = useMutation({ mutationFn: () => download(`runs/${run}/archive`, `${result?.name}.tar.gz`) });
  const change = async (typed: Typed): Promise<void> =>
    go(runLink(await command(run, "change", { text: typed("text") ?? "", yes: typed("yes") !== undefined })));
  return (
    <div className="buttons">
      <Problem error={archive.error} />
      {(status === "running" || status === "paused") && (
        <Ask
          label="Cancel"
          Icon={CircleStop}
          title="Cancel this run?"
          verb="Cancel the run"
          send={() => command(run, "cancel", {})}
        >
          <p>It stops for good. What it has spent stays spent.</p>
        </Ask>
      )}
      {result && (
        <>
          <Button Icon={Download} aria-disabled={archive.isPending} onClick={() => archive.mutate()}>
            Download
          </Button>
          <Ask label="Change" Icon={MessageSquarePlus} title="Ask for a change" verb="Plan the change" send={change}>
            <TextField label="Feedback, a bug report or a new requirement" name="text" rows={6} required />
            <Field label="Go ahead without showing me the plan" name="yes" type="checkbox" />
          </Ask>
        </>
      )}
      {status === "succeeded" && result?.verified && !accepted && (
        <Ask
          primary
          label="Accept"
          Icon={BadgeCheck}
          title="Accept this build"
          verb="Sign off"
          send={(typed) => command(run, "accept", { note: typed("note") })}
        >
          <TextField label="A note for the record, if you like" name="note" rows={3} />
        </Ask>
      )}
    </div>
  );
}

export function RunHeader(): ReactElement {
  const { view, events } = useRun();
  // As in the list of runs: a paused run has not ended, and events that follow the end don't move it.
  const hasEnded = view.status !== "running" && view.status !== "paused";
  const endedAt = hasEnded ? events.findLast(({ type }) => type === `planmesh.run.${view.status}`)?.time : undefined;
  const now = useNow(!endedAt);
  const counts = countShownStates(view);
  const total = view.components.size + view.queue.size;
  if (view.kind === "project")
    counts.set("accepted", [...view.queue.values()].filter(({ state }) => state === "landed").length);
  const name = view.plan?.name ?? (view.kind === "project" ? view.run : "New build");
  const status = view.accepted ? "signed off" : view.status;
  const end = endedAt ? Date.parse(endedAt) : now;
  useTitle(`${name}: ${status}`);
  return (
    <header className="row run-head">
      <div className="stack run-title">
        <div className="row">
          <h1 className="clip">{name}</h1>
          <span role="status" aria-label="Status of the run">
            <Badge status={status} />
          </span>
          <span className="clip muted small">
            {[view.kind, view.plan?.target, view.run].filter(Boolean).join(" · ")}
          </span>
        </div>
        <p className="clip muted">{firstLine(view.text || (view.plan?.request ?? ""))}</p>
      </div>
      <dl className="figures">
        <Figure label={view.kind === "project" ? "Landed" : "Accepted"}>
          <span className="gauge">
            {counts.get("accepted") ?? 0} of {total}
            <Bar total={total} parts={STATE_ORDER.map((state) => [LOOKS[state].tone, counts.get(state) ?? 0])} />
          </span>
        </Figure>
        <Figure label="Time">{formatDuration(end - Date.parse(view.startedAt ?? "") || 0)}</Figure>
        <Figure label="Tokens">{formatTokens(view.spending)}</Figure>
        <Figure label="Cost">{formatUsd(view.spending.costUsd)}</Figure>
      </dl>
      <Actions />
    </header>
  );
}

import { countShownStates } from "@planmesh/client/view";
import { useMutation } from "@tanstack/react-query";
import { BadgeCheck, CircleStop, Download, MessageSquarePlus } from "lucide-react";
import type { ReactElement } from "react";
import { command, download } from "../data/api.ts";
import { useFolder } from "../data/queries.ts";
import { go, runLink } from "../data/route.ts";
import { useRun } from "../data/run-store.ts";
import { useNow } from "../data/use-now.ts";
import { firstLine, formatDuration, formatTokens, formatUsd } from "../format.ts";
import { useTitle } from "../pages/page.tsx";
import { Badge, Bar, LOOKS, STATE_ORDER, verdictOf } from "../parts/badges.tsx";
import { Button } from "../parts/buttons.tsx";
import { typedRequest } from "../parts/fields.tsx";
import { Ask, Field, TextField, type Typed } from "../parts/forms.tsx";
import { Figure, Problem } from "../parts/notes.tsx";

function Actions(): ReactElement {
  const { run, kind, status, result, accepted, project } = useRun().view;
  const isUnfinished = status === "failed";
  const file = `${result?.name}${isUnfinished ? "-unfinished" : ""}.tar.gz`;
  const archive = useMutation({ mutationFn: () => download(`runs/${run}/archive`, file) });
  const change = async (typed: Typed, name: string): Promise<void> =>
    go(
      runLink(await command(run, "change", { text: typedRequest(typed), yes: typed("yes") !== undefined, run: name })),
    );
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
          <p>
            {kind === "project" ? "The project is closed, and its unfinished changes stop." : "It stops for good."} What
            it has spent stays spent.
          </p>
        </Ask>
      )}
      {result && (
        <Button Icon={Download} aria-disabled={archive.isPending} onClick={() => archive.mutate()}>
          {isUnfinished ? "Download unfinished" : "Download"}
        </Button>
      )}
      {result && !project && kind !== "project" && (
        <Ask
          label="Change"
          Icon={MessageSquarePlus}
          title="Ask for a change"
          verb="Plan the change"
          draft={`change ${run}`}
          send={change}
        >
          <TextField label="Feedback, a bug report or a new requirement" name="text" rows={6} required />
          <Field label="Go ahead without showing me the plan" name="yes" type="checkbox" />
        </Ask>
      )}
      {status === "succeeded" && result?.verified && !accepted && !project && (
        <Ask
          primary
          label="Accept"
          Icon={BadgeCheck}
          title="Accept this result"
          verb="Sign off"
          send={(typed) => command(run, "accept", { note: typed("note") })}
        >
          <TextField label="A note for the record, if you like" name="note" rows={3} />
        </Ask>
      )}
    </div>
  );
}

function ProjectLink({ project }: { project: string }): ReactElement {
  const isHome = useFolder().data?.project === project;
  return (
    <>
      <a href={isHome ? "#/" : runLink(project)}>Its queue</a> ·{" "}
    </>
  );
}

export function RunHeader(): ReactElement {
  const { view } = useRun();
  const { endedAt } = view;
  const now = useNow(!endedAt);
  const counts = countShownStates(view);
  const total = view.components.size + view.queue.size;
  if (view.kind === "project")
    counts.set("accepted", [...view.queue.values()].filter(({ state }) => state === "landed").length);
  const name =
    view.plan?.name ?? (view.kind === "project" ? view.run : view.kind === "change" ? "New change" : "New build");
  const verdict = verdictOf(view);
  const status = view.accepted ? "signed off" : view.status;
  const end = endedAt ? Date.parse(endedAt) : now;
  useTitle(`${name}: ${status}`);
  return (
    <header className="row run-head">
      <div className="stack run-title">
        <div className="row">
          <h1 className="clip">{name}</h1>
          <span role="status" aria-label="Status of the run">
            <Badge status={status} /> {verdict && <Badge status={verdict} />}
          </span>
          <span className="clip muted small">
            {view.project && <ProjectLink project={view.project} />}
            {view.earlier && (
              <>
                <a href={runLink(view.earlier)}>The run before</a> ·{" "}
              </>
            )}
            {[view.kind, view.plan?.target, view.model, view.run].filter(Boolean).join(" · ")}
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

import { type ComponentView, shownDetail } from "@planmesh/client/view";
import { RefreshCw } from "lucide-react";
import type { ReactElement } from "react";
import { command } from "../data/api.ts";
import { go, linkWith, runLink, useRoute } from "../data/route.ts";
import { useRun, useShownState } from "../data/run-store.ts";
import { counted, firstLine, formatTokens, formatUsd } from "../format.ts";
import { Badge } from "../parts/badges.tsx";
import { Ask, TextField, type Typed } from "../parts/forms.tsx";
import { Tab } from "../parts/links.tsx";
import { Empty } from "../parts/notes.tsx";
import { SidePanel } from "../parts/side-panel.tsx";
import { ContractTab } from "./contract.tsx";
import { CodeTab, TestsTab } from "./files.tsx";
import { HistoryTab } from "./history.tsx";

const TABS = [
  { name: "history", label: "History", Body: HistoryTab },
  { name: "contract", label: "Contract", Body: ContractTab },
  { name: "code", label: "Code", Body: CodeTab },
  { name: "tests", label: "Tests", Body: TestsTab },
] as const;

function Details({ component }: { component: ComponentView }): ReactElement {
  const route = useRoute();
  const { run, result, approved, project } = useRun(({ view }) => view.result).view;
  const { id, contract, spending } = component;
  const current = TABS.find(({ name }) => name === route.query.get("tab")) ?? TABS[0];
  const regenerate = async (typed: Typed, name: string): Promise<void> =>
    go(
      runLink(await command(run, "regen", { component: id, note: typed("note"), run: name }), "graph", {
        component: id,
      }),
    );
  return (
    <>
      <div className="panel-about">
        {contract.purpose && <p>{contract.purpose}</p>}
        <div className="sheet-head">
          <span className="muted small">
            {counted(spending.calls, "model call")} · {formatTokens(spending)} tokens · {formatUsd(spending.costUsd)}
          </span>
          {result &&
            !project &&
            !approved?.steps?.some((step) => step.id === id) &&
            !contract.owner &&
            !contract.kind && (
              <Ask
                label="Regenerate"
                Icon={RefreshCw}
                title={`Write ${id} again`}
                verb="Start"
                draft={`regen ${run} ${id}`}
                send={regenerate}
              >
                <TextField label="What should be different, if anything" name="note" />
              </Ask>
            )}
        </div>
      </div>
      <nav className="tabs" aria-label="Views of the component">
        {TABS.map(({ name, label }) => (
          <Tab key={name} link={linkWith(route, { tab: name })} current={name === current.name}>
            {label}
          </Tab>
        ))}
      </nav>
      <div className="scroll panel-body" key={current.name}>
        <current.Body component={component} />
      </div>
    </>
  );
}

export function ComponentPanel({ id }: { id: string }): ReactElement {
  const { view } = useRun((store) => store.view.components.get(id));
  const component = view.components.get(id);
  const state = useShownState(id);
  const hasFault = state === "retrying" || state === "stuck";
  const detail = component ? shownDetail(view, component) : "";
  const beside = state && (
    <>
      <Badge status={state} />
      <span className="clip muted">{hasFault ? "" : firstLine(detail)}</span>
    </>
  );
  return (
    <SidePanel id={id} beside={beside}>
      {hasFault && <p className="problem warn">{detail}</p>}
      {component ? <Details component={component} /> : <Empty title="This run has no such component" />}
    </SidePanel>
  );
}

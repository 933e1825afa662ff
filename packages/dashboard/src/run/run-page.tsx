import { type ReactElement, useEffect } from "react";
import { ReviewView } from "../change/review-view.tsx";
import { ComponentPanel } from "../component/panel.tsx";
import { linkWith, useRoute } from "../data/route.ts";
import { RunContext, useFollowed, useRun } from "../data/run-store.ts";
import { isRestoredPlace } from "../data/token.ts";
import { GraphView } from "../graph/graph-view.tsx";
import { Tab } from "../parts/links.tsx";
import { Empty } from "../parts/notes.tsx";
import { TimelineView } from "../timeline/timeline-view.tsx";
import { Attention } from "./attention.tsx";
import { CostView } from "./cost-view.tsx";
import { EventsView } from "./events-view.tsx";
import { FilesView } from "./files-view.tsx";
import { RunHeader } from "./header.tsx";
import { QueueView } from "./queue-view.tsx";
import { RequirementsView } from "./requirements-view.tsx";

const VIEWS = [
  { name: "graph", label: "Graph", View: GraphView },
  { name: "timeline", label: "Timeline", View: TimelineView },
  { name: "requirements", label: "Requirements", View: RequirementsView },
  { name: "cost", label: "Cost", View: CostView },
  { name: "files", label: "Files", View: FilesView },
  { name: "events", label: "Events", View: EventsView },
] as const;

const CHANGE_VIEWS = [{ name: "review", label: "Review", View: ReviewView }, ...VIEWS] as const;

const PROJECT_VIEWS = [
  { name: "queue", label: "Queue", View: QueueView },
  { name: "events", label: "Events", View: EventsView },
] as const;

function Run(): ReactElement {
  const route = useRoute();
  const { connection, refusal, view } = useRun((store) => `${store.connection} ${store.refusal}`);
  useEffect(() => {
    // The last place may be of another system that was up at this address.
    if (refusal && isRestoredPlace()) location.replace("#/");
  }, [refusal]);
  if (refusal) return <Empty title="This run can't be shown">{refusal}</Empty>;
  if (connection === "loading") return <p className="empty">Loading…</p>;
  const views = view.kind === "project" ? PROJECT_VIEWS : view.kind === "change" ? CHANGE_VIEWS : VIEWS;
  const current = views.find(({ name }) => name === route.view) ?? views[0];
  const component = route.query.get("component");
  return (
    <>
      <RunHeader />
      <Attention />
      <nav className="tabs" aria-label="Views of the run">
        {views.map(({ name, label }) => (
          <Tab
            key={name}
            link={linkWith({ ...route, view: name }, { file: undefined })}
            current={name === current.name}
          >
            {label}
          </Tab>
        ))}
        <span className={`row connection muted small ${connection === "live" ? "good" : "warn"}`} role="status">
          {connection === "live" ? "Connected" : "Reconnecting…"}
        </span>
      </nav>
      <div className="stage">
        <div className="column view">
          <current.View />
        </div>
        {component && <ComponentPanel key={component} id={component} />}
      </div>
    </>
  );
}

export function RunPage({ run }: { run: string }): ReactElement {
  const store = useFollowed(run);
  return (
    <main className="column run">
      <RunContext value={store}>
        <Run />
      </RunContext>
    </main>
  );
}

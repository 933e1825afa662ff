import type { FolderState } from "@planmesh/contracts";
import { GitBranch } from "lucide-react";
import type { ReactElement } from "react";
import { RunContext, useFollowed, useRun } from "../data/run-store.ts";
import { formatTokens, formatUsd } from "../format.ts";
import { useTitle } from "../pages/page.tsx";
import { Attention } from "../run/attention.tsx";
import { Queue } from "../run/queue-view.tsx";
import { QueueDelivery } from "./delivery.tsx";
import { FolderGraph } from "./folder-graph.tsx";
import { RequestBox } from "./request-box.tsx";

function Changes({ folder }: { folder: FolderState }): ReactElement {
  const { queue, spending } = useRun().view;
  return (
    <section className="stack part" aria-label="Queue">
      <header className="sheet-head">
        <h2>Queue</h2>
        {spending.calls > 0 && (
          <span className="muted small">
            {formatTokens(spending)} tokens · {formatUsd(spending.costUsd)}
          </span>
        )}
      </header>
      <Attention />
      <QueueDelivery folder={folder} />
      {queue.size > 0 ? (
        <Queue commits={folder.commits} />
      ) : (
        <p className="muted">
          Nothing is queued. Each change is proven and lands here, and your files stay as they are until you deliver it.
        </p>
      )}
    </section>
  );
}

/** The repository that the system is up in. */
export function HomePage({ folder }: { folder: FolderState }): ReactElement {
  const { name, path, branch, head, project } = folder;
  const store = useFollowed(project);
  useTitle(name);
  return (
    <main className="home">
      <div className="stack home-work">
        <header className="stack">
          <h1 className="clip" title={path}>
            {name}
          </h1>
          <p className="row muted small">
            <GitBranch aria-hidden />
            <span className="clip">{[branch ?? "detached HEAD", head?.slice(0, 7)].filter(Boolean).join(" · ")}</span>
          </p>
        </header>
        <RequestBox path={path} />
        <RunContext value={store}>
          <Changes folder={folder} />
        </RunContext>
      </div>
      <FolderGraph head={head} />
    </main>
  );
}

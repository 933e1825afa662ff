import type { Presence, ReplyOf } from "@planmesh/contracts";
import type { ReactElement } from "react";
import { usePolled } from "../data/queries.ts";
import { formatNumber } from "../format.ts";
import { Bar } from "../parts/badges.tsx";
import { Loaded } from "../parts/notes.tsx";
import { Page } from "./page.tsx";

function QueueRow({
  queue,
  workers,
}: {
  queue: ReplyOf<"queues">["queues"][number];
  workers: Presence[];
}): ReactElement {
  return (
    <tr>
      <th scope="row">{queue.role}</th>
      <td className="number">{formatNumber(queue.waiting)}</td>
      <td className="number">{formatNumber(queue.working)}</td>
      <td className="wide">
        {workers.length === 0 && (
          <span className="toned warn">
            No worker. Start one with <code>planmesh serve {queue.role}</code>
          </span>
        )}
        {workers.map(({ worker, busy, slots }) => (
          <div key={worker} className="worker">
            <code className="clip">{worker}</code>
            <span className="gauge">
              <Bar parts={[["busy", busy]]} total={slots} />
              {busy} of {slots} slots busy
            </span>
          </div>
        ))}
      </td>
    </tr>
  );
}

export function WorkersPage(): ReactElement {
  return (
    <Page title="Queues and workers" about="Each role has one queue of tasks, which its workers share across all runs.">
      <Loaded query={usePolled<"queues">("queues")}>
        {({ queues, workers }) => (
          <table>
            <thead>
              <tr>
                <th>Role</th>
                <th className="number">Waiting</th>
                <th className="number">In hand</th>
                <th>Workers</th>
              </tr>
            </thead>
            <tbody>
              {queues.map((queue) => (
                <QueueRow key={queue.role} queue={queue} workers={workers.filter(({ role }) => role === queue.role)} />
              ))}
            </tbody>
          </table>
        )}
      </Loaded>
    </Page>
  );
}

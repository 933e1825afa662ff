import type { Presence, ReplyOf } from "@planmesh/contracts";
import type { ReactElement } from "react";
import { usePolled } from "../data/queries.ts";
import { formatNumber } from "../format.ts";
import { Bar } from "../parts/badges.tsx";
import { Loaded } from "../parts/notes.tsx";
import { numeric, Table } from "../parts/table.tsx";
import { Page } from "./page.tsx";

type Queue = ReplyOf<"queues">["queues"][number];

function QueueRow({ queue, workers }: { queue: Queue; workers: Presence[] }): ReactElement {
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
          <Table className="workers" columns={["Role", ...numeric("Waiting", "In hand"), "Workers"]}>
            {queues.map((queue) => (
              <QueueRow key={queue.role} queue={queue} workers={workers.filter(({ role }) => role === queue.role)} />
            ))}
          </Table>
        )}
      </Loaded>
    </Page>
  );
}

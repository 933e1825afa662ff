// A dashboard of your own: a line of counts whenever a component's state changes. It may join a run at any time.
//   node subscribe-dashboard.mjs RUN
import { applyEvent, Client, countStates, emptyView } from "planmesh";

const run = process.argv[2];
const client = await Client.connect();
const view = emptyView(run);

for await (const event of client.followToRest(run)) {
  applyEvent(view, event);
  if (!event.type.startsWith("planmesh.component.")) continue;
  console.log([...countStates(view)].map(([state, count]) => `${count} ${state}`).join(", "));
}
console.log(`${view.status} after ${view.spending.calls} model calls`);
await client.close();

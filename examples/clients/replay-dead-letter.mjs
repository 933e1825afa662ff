// Replays a run's dead letters, once their cause is fixed.
//   node replay-dead-letter.mjs RUN
import { Client } from "planmesh";

const client = await Client.connect();
const { letters } = await client.query("letters", { run: process.argv[2] });

for (const { id, error } of letters) {
  await client.settleLetters("replay", { letter: id });
  console.log(`Replayed ${id}, which had died of: ${JSON.stringify(error)}`);
}
await client.close();

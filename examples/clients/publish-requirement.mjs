// Starts a build from a plain NATS client, with nothing of Planmesh imported, and waits for its outcome.
//   node publish-requirement.mjs "A command that prints the most frequent word"
import { randomUUID } from "node:crypto";
import { connect } from "nats";

const text = process.argv[2];
if (!text?.trim() || !process.env.NATS_URL) {
  console.error('Usage: NATS_URL=nats://USER:PASSWORD@HOST:4222 node publish-requirement.mjs "REQUIREMENT"');
  process.exit(2);
}

const { host, username, password } = new URL(process.env.NATS_URL);
const nats = await connect({
  servers: host,
  user: decodeURIComponent(username) || undefined,
  pass: decodeURIComponent(password) || undefined,
});

// Naming the run lets us subscribe before it starts, and makes sending it twice harmless.
const run = randomUUID();
const events = nats.subscribe(`planmesh.event.${run}.run.*`);
nats.publish("planmesh.requirement.submitted", JSON.stringify({ run, text, yes: true }));

for await (const message of events) {
  const { type } = message.json();
  console.log(run, type);
  if (type === "planmesh.run.started") continue;
  process.exitCode = type === "planmesh.run.succeeded" ? 0 : 1;
  break;
}
await nats.close();

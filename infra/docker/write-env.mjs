// Adds what docker-compose.yml needs to .env: `node infra/docker/write-env.mjs [FILE]`. Values that are there stay.
import { randomBytes } from "node:crypto";
import { appendFileSync, chmodSync, existsSync, readFileSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseEnv } from "node:util";

const NATS_USERS = ["CLIENT", "ORCHESTRATOR", "PLANNER", "GRAPH_BUILDER", "CODER", "DEBUGGER", "REVIEWER", "RUNNER"];
const SECRETS = [
  ...NATS_USERS.map((user) => `PLANMESH_NATS_${user}_PASSWORD`),
  "PLANMESH_REDIS_PASSWORD",
  "PLANMESH_GATEWAY_TOKEN",
];

/** On Linux the runner joins the socket's group. Elsewhere the engine is in a virtual machine, and the defaults fit. */
function socketSettings() {
  const socket = /^unix:\/\/(.+)/.exec(process.env.DOCKER_HOST ?? "")?.[1] ?? "/var/run/docker.sock";
  if (process.platform !== "linux" || !existsSync(socket)) return {};
  return { PLANMESH_DOCKER_SOCKET: socket, PLANMESH_DOCKER_GID: statSync(socket).gid };
}

const file = process.argv[2] ?? fileURLToPath(new URL("../../.env", import.meta.url));
const earlier = existsSync(file) ? readFileSync(file, "utf8") : "";
const present = parseEnv(earlier.replace(/^\uFEFF/, ""));
// NATS reads a value that starts with a digit as a number.
const fresh = Object.fromEntries(SECRETS.map((name) => [name, `p${randomBytes(24).toString("hex")}`]));
const added = Object.entries({ ...fresh, ...socketSettings() }).filter(([name]) => !present[name]);
const lines = added.map(([name, value]) => `${name}=${value}\n`).join("");
appendFileSync(file, /[^\n]$/.test(earlier) ? `\n${lines}` : lines, { mode: 0o600 });
chmodSync(file, 0o600);

const settings = { ...present, ...Object.fromEntries(added) };
const password = encodeURIComponent(settings.PLANMESH_NATS_CLIENT_PASSWORD);
console.error(`Added ${added.length} settings to ${file}. Start with: docker compose up --build --wait`);
console.error(
  `Dashboard: http://127.0.0.1:${settings.PLANMESH_GATEWAY_PORT || 4780}/#token=${settings.PLANMESH_GATEWAY_TOKEN}`,
);
console.log(`export NATS_URL=nats://client:${password}@127.0.0.1:${settings.PLANMESH_NATS_PORT || 4222}`);

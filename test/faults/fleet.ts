import { createHash, randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import type { Bus } from "@planmesh/bus";
import { MODEL_ROLES } from "@planmesh/contracts";
import type { Backend, User } from "../cluster/backend.ts";
import { serve } from "../support/system.ts";

const LEASE_MS = 4_000;
const DUPLICATED_SHARE = 0.1;
const WORKERS: User[] = [...MODEL_ROLES, "coder", "reviewer", "runner", "runner"];

export type Random = () => number;

/** A stream of numbers for each purpose, so that one's draws never shift another's. */
export const seeded =
  (seed: string) =>
  (purpose: string): Random => {
    let draws = 0;
    return () => createHash("sha256").update(`${seed} ${purpose} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  };

/** Deals a shuffled deck of the faults again and again, until the work is over. */
export async function disturb(
  faults: Record<string, (random: Random) => Promise<void>>,
  random: Random,
  over: AbortSignal,
  { logFile, count, dealt }: { logFile: string; count(name: string): void; dealt(): void },
) {
  while (!over.aborted) {
    const deck = Object.keys(faults).map((name) => ({ name, place: random() }));
    for (const { name } of deck.sort((a, b) => a.place - b.place)) {
      await delay(1_000 + random() * 9_000);
      if (over.aborted) return;
      appendFileSync(logFile, `${JSON.stringify({ time: Date.now(), fault: name })}\n`);
      await faults[name](random);
      count(name);
    }
    dealt();
  }
}

/** Each service as a process of the bundle under its own NATS user, and the ways to disturb them. */
export async function startFleet(backend: Backend, model: Record<string, string>, logFile: string) {
  const settings = {
    PLANMESH_LEASE_MS: `${LEASE_MS}`,
    PLANMESH_RETRY_MS: "100",
    // No task is to become a dead letter, however unlucky.
    PLANMESH_MAX_DELIVERIES: "100",
    PLANMESH_RUNNER_SLOTS: "2",
  };
  async function start(role: User) {
    // Its own key tells which process a request comes from.
    const key = `sk-${randomUUID()}`;
    const asking = MODEL_ROLES.includes(role) && { ...model, OPENAI_API_KEY: key };
    const served = await serve([role], { ...settings, ...asking, ...backend.as(role) });
    const member = { role, key, ...served, killed: false };
    served.child.stderr.on("data", (text) => appendFileSync(logFile, text));
    void served.ended.then(
      ({ text }) => member.killed || crashes.push(`a ${role} ended by itself: ${text.slice(-800)}`),
    );
    return member;
  }
  async function kill(member: (typeof workers)[number]): Promise<void> {
    member.killed = true;
    member.child.kill("SIGKILL");
    await member.ended;
  }

  const crashes: string[] = [];
  const orchestrators = await Promise.all([start("orchestrator"), start("orchestrator")]);
  const workers = await Promise.all(WORKERS.map(start));
  const pick = (group: unknown[], random: Random): number => Math.floor(random() * group.length);
  const outage = (random: Random): Promise<void> => delay(random() * 1_500);

  let onRequest = (_place: number): void => {};
  /** Mostly a worker that is waiting for the model or settling its reply, since to hit an idle one shows little. */
  async function victim(random: Random): Promise<number> {
    const [any, wantsBusy, waitMs] = [pick(workers, random), random() < 0.7, random() * 500];
    if (!wantsBusy) return any;
    const asking = new Promise<number>((resolve) => {
      onRequest = resolve;
    });
    return delay(waitMs, await Promise.race([asking, delay(5_000, any)]));
  }
  async function replace(group: typeof workers, places: number[], random: Random): Promise<void> {
    await Promise.all(places.map((place) => kill(group[place])));
    await outage(random);
    await Promise.all(places.map(async (place) => group.splice(place, 1, await start(group[place].role))));
  }
  async function pause({ child }: (typeof workers)[number], random: Random): Promise<void> {
    child.kill("SIGSTOP");
    await delay(LEASE_MS * (0.5 + random() * 1.5));
    child.kill("SIGCONT");
  }
  async function restart(
    servers: Backend["servers"],
    random: Random,
    meanwhile?: () => Promise<unknown>,
  ): Promise<void> {
    await Promise.all(servers.map((server) => server.kill()));
    await Promise.all([outage(random), meanwhile?.()]);
    await Promise.all(servers.map((server) => server.start()));
  }

  return {
    crashes,
    noteRequest(authorization = ""): void {
      const place = workers.findIndex(({ key }) => authorization.endsWith(key));
      if (place >= 0) onRequest(place);
    },
    /** Faults in one list never overlap. The lists run at the same time. */
    faults: [
      {
        "killed a worker": async (random) => replace(workers, [await victim(random)], random),
        "paused a worker": async (random) => pause(workers[await victim(random)], random),
      },
      {
        "killed an orchestrator": (random) => replace(orchestrators, [pick(orchestrators, random)], random),
        "killed both orchestrators": (random) => replace(orchestrators, [0, 1], random),
        "paused an orchestrator": (random) => pause(orchestrators[pick(orchestrators, random)], random),
        "restarted NATS": (random) => restart([backend.servers[pick(backend.servers, random)]], random),
        "erased JetStream": (random) =>
          restart(backend.servers, random, () =>
            Promise.all(backend.storage.map((it) => rm(it, { recursive: true, force: true }))),
          ),
        "restarted Redis": (random) => restart([backend.redis], random),
      },
    ] as Record<string, (random: Random) => Promise<void>>[],
    stop: () => Promise.all([...orchestrators, ...workers].map(kill)),
  };
}

/** Sends some messages again a little later, without the header that lets JetStream drop a repeat. */
export function duplicateMessages({ connection }: Bus, random: Random, onSent: () => void): void {
  for (const group of ["requirement", "command", "permit", "task", "result", "dead"]) {
    connection.subscribe(`planmesh.${group}.>`, {
      callback(error, message) {
        if (error || random() >= DUPLICATED_SHARE) return;
        const [subject, copy] = [message.subject, Buffer.from(message.data)];
        void delay(random() ** 3 * LEASE_MS, undefined, { ref: false }).then(() => {
          if (connection.isClosed()) return;
          connection.publish(subject, copy);
          onSent();
        });
      },
    });
  }
}

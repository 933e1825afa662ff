import { existsSync } from "node:fs";
import { join } from "node:path";
import { createLogger } from "@planmesh/bus";
import { Client } from "@planmesh/client";
import { InputError } from "@planmesh/contracts";
import { Journal } from "@planmesh/repository";
import { type Claim, claimFolder, type FolderOwner, startServers } from "@planmesh/servers";
import { type Context, commandLine } from "../context.ts";
import { type Role, Services } from "./services.ts";

export interface System {
  client: Client;
  /** This process started the servers, and runs whichever services it starts. */
  isOwn: boolean;
  /** Starts services in a system of this process's own, and gives the dashboard's link if one is the gateway. */
  start(roles: readonly Role[]): Promise<string | undefined>;
}

/** `building` writes the working tree, so it shares a folder only with `planmesh up`. `owning` shares it with nobody. */
export type Need = "joining" | "building" | "owning";

type Use<Value> = (system: System) => Promise<Value>;

async function asClient<Value>(environment: Context["environment"], use: Use<Value>): Promise<Value> {
  const client = await Client.connect(environment);
  try {
    return await use({ client, isOwn: false, start: async () => undefined });
  } finally {
    await client.close();
  }
}

/** A local server's address carries its password, and no setting meant for another server applies to it. */
function localEnvironment({ environment }: Context, natsUrl: string, redisUrl?: string): Context["environment"] {
  const others = Object.entries(environment).filter(([name]) => !/^(NATS|REDIS)_/.test(name));
  return { ...Object.fromEntries(others), NATS_URL: natsUrl, REDIS_URL: redisUrl };
}

async function asOwner<Value>(context: Context, journal: Journal, claim: Claim, use: Use<Value>): Promise<Value> {
  const servers = await startServers({ folder: join(journal.folder, "servers"), environment: context.environment });
  const environment = localEnvironment(context, servers.natsUrl, servers.redisUrl);
  try {
    const services = new Services(context, {
      environment,
      logger: createLogger(environment, join(journal.folder, "services.log")),
    });
    const start = async (roles: readonly Role[]): Promise<string | undefined> => {
      await services.start(roles);
      return services.link;
    };
    try {
      await start(["orchestrator"]);
      await claim.publish(servers.natsUrl);
      return await asClient(environment, ({ client }) => use({ client, isOwn: true, start }));
    } finally {
      await services.stop(0);
    }
  } finally {
    await servers.stop();
  }
}

function held(context: Context, { command, pid }: FolderOwner): InputError {
  return new InputError(
    `"planmesh ${command}" (process ${pid}) holds this folder. Wait for it, or follow it with: ${commandLine(context, "watch")}`,
  );
}

/** The system at `NATS_URL`; or the one that is up in the project's folder; or one that is started for as long as `use` runs. */
export async function withSystem<Value>(context: Context, need: Need, use: Use<Value>): Promise<Value> {
  if (context.environment.NATS_URL) return asClient(context.environment, use);
  const journal = new Journal(context.folder);
  if (need === "joining" && !existsSync(journal.folder)) {
    throw new InputError(
      `Nothing has run in ${context.folder}. Name a project with -C, or a running system with NATS_URL.`,
    );
  }
  journal.create();
  const outcome = await claimFolder(journal.folder, { command: context.command });
  if ("claim" in outcome) return asOwner(context, journal, outcome.claim, use).finally(() => outcome.claim.release());
  const { owner } = outcome;
  const mayJoin = need === "joining" || (need === "building" && owner.command === "up");
  if (!mayJoin || !owner.natsUrl) throw held(context, owner);
  return asClient(localEnvironment(context, owner.natsUrl), use);
}

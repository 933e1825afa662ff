import { existsSync } from "node:fs";
import { join } from "node:path";
import { createLogger } from "@planmesh/bus";
import { Client } from "@planmesh/client";
import { InputError } from "@planmesh/contracts";
import { Journal } from "@planmesh/repository";
import { type Claim, claimFolder, findOwner, startServers } from "@planmesh/servers";
import { unlessServersFail } from "./local-faults.ts";
import { commandLine, type HostRequest } from "./request.ts";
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

async function asClient<Value>(environment: HostRequest["environment"], use: Use<Value>): Promise<Value> {
  const client = await Client.connect(environment);
  try {
    return await use({ client, isOwn: false, start: async () => undefined });
  } finally {
    await client.close();
  }
}

/** A local server's address carries its password, and no setting meant for another server applies to it. */
function localEnvironment(
  { environment }: HostRequest,
  natsUrl: string,
  redisUrl?: string,
): HostRequest["environment"] {
  const others = Object.entries(environment).filter(([name]) => !/^(NATS|REDIS)_/.test(name));
  return { ...Object.fromEntries(others), NATS_URL: natsUrl, REDIS_URL: redisUrl };
}

async function asOwner<Value>(request: HostRequest, journal: Journal, claim: Claim, use: Use<Value>): Promise<Value> {
  const servers = await startServers({ folder: join(journal.folder, "servers"), environment: request.environment });
  const environment = {
    ...localEnvironment(request, servers.natsUrl, servers.redisUrl),
    PLANMESH_FILES_FOLDER: join(journal.folder, "files"),
  };
  try {
    const services = new Services(request, {
      environment,
      logger: createLogger(environment, join(journal.folder, "services.log")),
    });
    const start = async (roles: readonly Role[]): Promise<string | undefined> => {
      await services.start(roles);
      return services.link;
    };
    try {
      const watched = <Result>(work: Promise<Result>): Promise<Result> =>
        unlessServersFail(journal.folder, servers, work);
      await watched(start(["orchestrator"]));
      await claim.publish(servers.natsUrl);
      return await asClient(environment, ({ client }) => watched(use({ client, isOwn: true, start })));
    } finally {
      await services.stop(0);
    }
  } finally {
    await servers.stop();
  }
}

/** The command that holds the local servers of the project's folder, if any does. */
export async function holdingCommand({ folder }: HostRequest): Promise<string | undefined> {
  return (await findOwner(new Journal(folder).folder))?.command;
}

/** The system at `NATS_URL`; or the one that is up in the project's folder; or one that is started for as long as `use` runs. */
export async function withSystem<Value>(request: HostRequest, need: Need, use: Use<Value>): Promise<Value> {
  if (request.environment.NATS_URL) return asClient(request.environment, use);
  const journal = new Journal(request.folder);
  if (need === "joining" && !existsSync(journal.folder)) {
    throw new InputError(
      `Nothing has run in ${request.folder}. Name a project with -C, or a running system with NATS_URL.`,
    );
  }
  journal.create();
  const outcome = await claimFolder(journal.folder, { command: request.command });
  if ("claim" in outcome) return asOwner(request, journal, outcome.claim, use).finally(() => outcome.claim.release());
  const { owner } = outcome;
  const mayJoin = need === "joining" || (need === "building" && owner.command === "up");
  if (mayJoin && owner.natsUrl) return asClient(localEnvironment(request, owner.natsUrl), use);
  throw new InputError(
    `"planmesh ${owner.command}" (process ${owner.pid}) holds this folder. Wait for it, or follow it with: ${commandLine(request, "watch")}`,
  );
}

export { type Claim, claimFolder, type FolderOwner, findOwner } from "./claim.ts";
export type { Server } from "./launch.ts";
export { type LocalServers, startServers } from "./local-servers.ts";
export { type NatsOptions, startNats } from "./nats.ts";
export { startRedis } from "./redis.ts";

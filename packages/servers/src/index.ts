export { type Claim, claimFolder, findHolder, type Holder } from "./claim.ts";
export { freePort } from "./free-port.ts";
export type { Server } from "./launch.ts";
export { type LocalServers, startServers } from "./local-servers.ts";
export { type NatsOptions, startNats } from "./nats.ts";
export { killIfAlive } from "./processes.ts";
export { type Environment, findProgram, installCommand } from "./programs.ts";
export { type RedisOptions, startRedis } from "./redis.ts";
export { spawnTethered, type Tethered } from "./tether.ts";

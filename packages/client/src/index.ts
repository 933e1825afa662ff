export * from "@planmesh/contracts";
export * from "./client.ts";
export type { FollowOptions } from "./follow.ts";
export * from "./view.ts";

export * from "@planmesh/contracts";
export * from "./client.ts";
export * from "./view.ts";

export * from "./profile.ts";
export * from "./registry.ts";

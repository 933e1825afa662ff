export * from "./commands.ts";
export * from "./paths.ts";
export * from "./profile.ts";
export * from "./registry.ts";

export * from "./layout.ts";
export * from "./profile.ts";

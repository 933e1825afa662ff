export * from "./profile.ts";
export * from "./requirement.ts";

export * from "./free-port.ts";
export * from "./processes.ts";
export * from "./programs.ts";
export * from "./watchdog.ts";

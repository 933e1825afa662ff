import getPort from "get-port";

/** A loopback port that was free a moment ago. Another process may still take it first. */
export const freePort = (): Promise<number> => getPort({ host: "127.0.0.1" });

import { persistentAtom } from "@nanostores/persistent";
import { runLink } from "./route.ts";

export const token = persistentAtom<string>("planmesh.token", "", { listen: false });

/** Keeps the token of `#token=…` and takes it out of the address, so that the address is safe to share. */
export function takeTokenFromLink(): void {
  if (!location.hash.startsWith("#token=")) return;
  const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  const run = given.get("run");
  token.set(given.get("token") ?? "");
  location.replace(run ? runLink(run) : "#/");
}

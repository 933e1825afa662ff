import { persistentAtom } from "@nanostores/persistent";
import { atom, computed } from "nanostores";
import { runLink } from "./route.ts";

/** Shared by all tabs, so a new link that is opened in one lets the others go on. */
export const token = persistentAtom<string>("planmesh.token", "");
/** Only this tab's opinion: another may have stored a newer token, or be talking to another gateway. */
export const refusedToken = atom("");
export const isSignedIn = computed([token, refusedToken], (given, refused) => given !== "" && given !== refused);

const lastPlace = persistentAtom<string>("planmesh.place", "#/");
let restored: string | undefined;

export function signInWith(given: string): void {
  refusedToken.set("");
  token.set(given);
}

/** Whether the address is one that a link with no place of its own went back to. */
export function isRestoredPlace(): boolean {
  return location.hash === restored;
}

/** Keeps the token of `#token=…` and takes it out of the address, so that the address is safe to share. */
export function followLink(event?: HashChangeEvent): void {
  if (!location.hash.startsWith("#token=")) {
    lastPlace.set(location.hash || "#/");
    return;
  }
  const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  const run = given.get("run");
  const before = event && new URL(event.oldURL).hash;
  restored = run ? undefined : before?.startsWith("#/") ? before : lastPlace.get();
  signInWith(given.get("token") ?? "");
  location.replace(restored ?? runLink(run ?? ""));
}

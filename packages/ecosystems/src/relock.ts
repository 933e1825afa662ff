import { HaltError } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";
import { checkInstalled, onlineCommand } from "./install.ts";
import type { Checkout } from "./setup.ts";
import { decode, textOf } from "./tree.ts";

/** A relock script writes here the addresses of this machine's registries, one a line. */
const REGISTRIES = ".planmesh-registries";
const ADDRESS = /https?:\/\/[^\s"',}]+/g;

/** Where the public registry keeps what a mirror has at `address`. */
function publicAddress(address: string, registry: string, lock: string, old: string): string | undefined {
  if (/(uv|poetry)\.lock$/.test(lock)) {
    if (address.replace(/\/$/, "") === registry) return "https://pypi.org/simple";
    const file = /\/packages\/\w\w\/\w\w\/\w{60}\/[^/]+$/.exec(address)?.[0];
    return file && `https://files.pythonhosted.org${file}`;
  }
  const isYarn = lock.endsWith("yarn.lock") && !old.includes("//registry.npmjs.org/");
  const base = isYarn ? "https://registry.yarnpkg.com" : "https://registry.npmjs.org";
  return address.startsWith(registry) ? base + address.slice(registry.length) : undefined;
}

/** The lock with the public registry in place of each of this machine's that the repository did not already use. */
export function withoutMirrors(path: string, text: string, registries: string[], known: string): string {
  const withoutLogin = (address: string): string => address.replace(/\/\/[^/]*@/, "//");
  const hostOf = (address: string): string => address.split("/")[2] ?? "";
  const mirrors = registries
    .map((address) => withoutLogin(address).replace(/\/$/, ""))
    .filter((address) => !known.includes(`//${hostOf(address)}`));
  return text.replace(ADDRESS, (found) => {
    const address = withoutLogin(found);
    const mirror = mirrors.find((one) => hostOf(one) === hostOf(address));
    if (!mirror) return found;
    const replaced = publicAddress(address, mirror, path, known);
    if (replaced) return replaced;
    throw new HaltError(`${path} would record this machine's registry. Use the registry that the project uses.`);
  });
}

/** Runs a package manager with the network, and returns the lock files that it changed. */
export async function relocked(checkout: Checkout, script: string, locks: string[]): Promise<Files> {
  const command = onlineCommand(`registries="$PWD/${REGISTRIES}"\n${script}`, checkout);
  const result = await checkout.sandbox.runOnline({ ...command, collect: [...locks, REGISTRIES] });
  checkInstalled(result, `Bringing ${locks.join(" and ")} up to date`);
  const registries = decode(result.collected.get(REGISTRIES)).match(ADDRESS) ?? [];
  const settings = [".npmrc", ".yarnrc", ".yarnrc.yml", "pyproject.toml", "uv.toml"];
  const changed = new Map<string, Uint8Array>();
  for (const path of locks.filter((lock) => result.collected.has(lock))) {
    const known = [path, ...settings].map((file) => textOf(checkout.files, file)).join("\n");
    const text = withoutMirrors(path, decode(result.collected.get(path)), registries, known);
    if (text !== textOf(checkout.files, path)) changed.set(path, Buffer.from(text));
  }
  return changed;
}

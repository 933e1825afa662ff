import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("../../", import.meta.url);

/** Runs `npm ci` unless node_modules holds what the lock file names. Returns whether all is well. */
export function installNpmPackages({ say }) {
  if (matchesLock()) return true;
  say("installing the npm packages (npm ci)");
  const { status } = spawnSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], {
    cwd: fileURLToPath(root),
    stdio: ["ignore", process.stderr, process.stderr],
  });
  if (status !== 0) say("npm ci failed. Fix what it reports, and try again.");
  return status === 0;
}

/** Compares contents rather than dates, which a change of branch moves. npm writes its record last. */
function matchesLock() {
  const packagesOf = (file) => JSON.parse(readFileSync(new URL(file, root), "utf8")).packages;
  try {
    const installed = packagesOf("node_modules/.package-lock.json");
    return Object.entries(packagesOf("package-lock.json")).every(([path, { version, optional }]) =>
      installed[path] ? installed[path].version === version : optional || !path.includes("node_modules/"),
    );
  } catch {
    return false;
  }
}

// Usage: node npm.mjs pin|install|build FOLDER, beside a package.json and perhaps its lock file.
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";

const [action, folder] = process.argv.slice(2);
for (const name of ["package.json", "package-lock.json"]) if (existsSync(name)) copyFileSync(name, join(folder, name));

const command = action === "pin" ? ["install", "--package-lock-only", "--lockfile-version=3"] : ["ci", "--include=dev"];
const options = [
  "--ignore-scripts",
  "--omit-lockfile-registry-resolved",
  "--no-audit",
  "--no-fund",
  "--no-update-notifier",
  "--fetch-retries=1",
  "--fetch-retry-mintimeout=500",
  "--loglevel=error",
];
const { status, error } = spawnSync("npm", [...command, ...options, "--prefix", folder], {
  cwd: folder,
  stdio: "inherit",
});
if (error) throw error;
if (status !== 0) process.exit(1);

if (action === "build") {
  const rebuilt = spawnSync("npm", ["rebuild", "--loglevel=error"], { cwd: folder, stdio: "inherit" });
  if (rebuilt.status !== 0) process.exit(3);
}

if (action !== "pin") {
  // The native compiler, called directly, saves a start of Node on every check.
  const native = `node_modules/@typescript/typescript-${process.platform}-${process.arch}/lib/tsc`;
  mkdirSync(join(folder, "bin"));
  symlinkSync(join("..", existsSync(join(folder, native)) ? native : "node_modules/.bin/tsc"), join(folder, "bin/tsc"));
}

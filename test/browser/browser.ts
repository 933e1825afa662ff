import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** The machine's own Chromium: `PLANMESH_CHROMIUM`, or the first on PATH. */
export function launchChromium() {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const executablePath = process.env.PLANMESH_CHROMIUM || onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("These tests need Chromium. Install it, or set PLANMESH_CHROMIUM to its path.");
  const quiet = ["quic", "gpu", "background-networking", "component-update", "sync"];
  return chromium.launch({ executablePath, args: quiet.map((feature) => `--disable-${feature}`) });
}

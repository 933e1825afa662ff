// Usage: node read-packages.mjs OUTPUT NAME... Writes each package's README and declaration files, and imports none.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_BYTES = 1_500_000;
const TOTAL_BYTES = 12_000_000;
const [output, ...requested] = process.argv.slice(2);
const names = new Set(requested);
const packages = [];
let totalBytes = 0;

for (const name of names) {
  const folder = join("node_modules", name);
  if (!existsSync(join(folder, "package.json"))) continue;
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const paths = readdirSync(folder, { recursive: true })
    .filter((path) => /\.d\.[cm]?ts$|^readme(\.md|\.markdown)?$/i.test(path) && !path.includes("node_modules/"))
    .sort((a, b) => a.split("/").length - b.split("/").length || a.localeCompare(b, "en"));
  const texts = new Map();
  let bytes = 0;
  for (const path of paths) {
    const file = statSync(join(folder, path));
    if (!file.isFile() || bytes + file.size > PACKAGE_BYTES || totalBytes + file.size > TOTAL_BYTES) continue;
    const text = readFileSync(join(folder, path), "utf8");
    if (texts.has(text)) continue;
    texts.set(text, path);
    bytes += file.size;
    totalBytes += file.size;
  }
  const typed = paths.some((path) => path.endsWith("ts"));
  packages.push({ name, version: manifest.version, typed, files: [...texts].map(([text, path]) => ({ path, text })) });
  // Declarations often stand in a package that these ones pass on whole, as @types/express does.
  for (const dependency of Object.keys(manifest.dependencies ?? {})) {
    const isPassedOn = dependency.startsWith("@types/") || [...texts.keys()].some((text) => passesOn(text, dependency));
    if (isPassedOn && dependency !== "@types/node") names.add(dependency);
  }
}
writeFileSync(output, JSON.stringify(packages));

function passesOn(text, dependency) {
  return [...text.matchAll(/^export [^;]*? from ["']([^"']+)/gm)].some((match) => match[1] === dependency);
}

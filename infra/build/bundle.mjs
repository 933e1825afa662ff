// Builds dist/: the command, the client and the dashboard. With --package it starts clean, and adds the
// client's declarations and the libraries' licences.
import { chmod, readFile, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { buildDashboard } from "../../packages/dashboard/build.mjs";
import { writeDeclarations } from "./declarations.mjs";
import { libraryOptions } from "./libraries.mjs";
import { notices } from "./notices.mjs";
import { copyTreeSitter, TREE_SITTER } from "./tree-sitter.mjs";

const root = resolve(import.meta.dirname, "../..");
const dist = join(root, "dist");

const forPackage = process.argv.includes("--package");

const textFiles = {
  name: "text-files",
  setup(plugin) {
    plugin.onResolve({ filter: /\?raw$/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.slice(0, -"?raw".length)),
      suffix: "?raw",
    }));
    plugin.onLoad({ filter: /./ }, async ({ path, suffix }) =>
      suffix === "?raw" ? { contents: await readFile(path), loader: "text" } : undefined,
    );
  },
};

if (forPackage) await rm(dist, { recursive: true, force: true });
// Libraries are bundled too: one file loads several times faster than their hundreds.
const { metafile } = await build({
  ...libraryOptions,
  absWorkingDir: root,
  entryPoints: {
    planmesh: "packages/cli/src/main.ts",
    client: "packages/client/src/index.ts",
    "merge-graph": "packages/repository/src/merge-graph.ts",
  },
  outdir: dist,
  bundle: true,
  splitting: true,
  platform: "node",
  format: "esm",
  target: "node20",
  minifyWhitespace: true,
  lineLimit: 240,
  legalComments: "none",
  banner: {
    js: 'import { createRequire as requireAt } from "node:module"; const require = requireAt(import.meta.url);',
  },
  plugins: [textFiles],
  metafile: true,
  logLevel: "warning",
});
await chmod(join(dist, "planmesh.js"), 0o755);
await copyTreeSitter(root, join(dist, "tree-sitter"));
await buildDashboard(join(dist, "dashboard"));
if (forPackage) {
  await writeFile(join(dist, "licenses.txt"), await notices(metafile, root, [TREE_SITTER]));
  await writeDeclarations(root, join(dist, "types"));
}

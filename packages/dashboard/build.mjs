import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { notices } from "../../infra/build/notices.mjs";

const here = fileURLToPath(new URL(".", import.meta.url));

/** Fills `outdir` with the page and all that it loads, as one flat folder. */
export async function buildDashboard(outdir) {
  const { metafile } = await build({
    absWorkingDir: here,
    entryPoints: {
      index: "static/index.html",
      icon: "static/icon.svg",
      app: "src/main.tsx",
      style: "src/styles/index.css",
    },
    outdir,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2023",
    loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
    assetNames: "[name]",
    define: { "process.env.NODE_ENV": '"production"' },
    legalComments: "none",
    metafile: true,
    logLevel: "warning",
  });
  await writeFile(join(outdir, "licenses.txt"), await notices(metafile, here));
}

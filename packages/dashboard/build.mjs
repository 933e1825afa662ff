import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));

/** The licences of the bundled libraries and fonts ask that their text goes wherever they go. */
async function notices(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const texts = [...folders].sort().map(async (folder) => {
    const read = (file) => readFile(join(here, folder, file), "utf8");
    const { name, license } = JSON.parse(await read("package.json"));
    const candidates = ["LICENSE", "license", "LICENSE.md"].map(read);
    return `${name} (${license})\n\n${await Promise.any(candidates).catch(() => "")}`;
  });
  return (await Promise.all(texts)).join("\n\n");
}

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
  const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  await writeFile(join(outdir, "licenses.txt"), await notices(bundled));
}

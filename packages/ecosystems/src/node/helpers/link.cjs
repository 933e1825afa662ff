// Run in the toolchain's copy of the tree: `before FOLDER…` the install, and `after WORKSPACE FOLDER…`.
// The folders are the tree's own packages. Each later workspace gets node_modules folders of links: to the toolchain
// for what was installed, and to its own code for those packages.
const fs = require("node:fs");
const path = require("node:path");

const tree = process.cwd();
const overlay = path.join(process.env.PLANMESH_TOOLCHAIN, "workspace");
const entriesOf = (folder) => fs.readdirSync(folder, { withFileTypes: true });

/** What `prepare` builds from the source would be out of date at the first edit, and git hooks need a repository. */
function before(folders) {
  for (const file of folders.map((folder) => path.join(folder, "package.json")).filter(fs.existsSync)) {
    const text = fs.readFileSync(file, "utf8");
    fs.writeFileSync(file, text.replace(/"(prepare|prepublish)"(?=\s*:)/g, '"left-out-$1"'));
  }
}

function modulesFolders(folder) {
  return entriesOf(folder)
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name }) =>
      name === "node_modules" ? path.join(folder, name) : modulesFolders(path.join(folder, name)),
    );
}

/** Vitest's type tests have the compiler write beside Vitest's own code, which later runs can only read. */
function discardBuildInfo(vitest) {
  for (const folder of ["", "vendor", "chunks"].map((name) => path.join(vitest, name)).filter(fs.existsSync)) {
    const file = path.join(folder, "tsconfig.tmp.tsbuildinfo");
    if (!fs.existsSync(file)) fs.symlinkSync("/dev/null", file);
  }
}

function after(workspace, folders) {
  const nameOf = (folder) => JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8")).name;
  const isOwn = (target) => `${target}/`.startsWith(`${tree}/`) && !target.includes("/node_modules/");
  // pnpm and Yarn install a `file:` dependency as a copy.
  const manifestOf = (folder) => fs.readFileSync(path.join(folder, "package.json"), "utf8");
  const originOf = (entry) =>
    fs.existsSync(path.join(entry, "package.json")) &&
    folders.slice(1).find((folder) => entry.endsWith(`/${nameOf(folder)}`) && manifestOf(folder) === manifestOf(entry));

  function mirror(folder) {
    fs.mkdirSync(path.join(overlay, folder), { recursive: true });
    for (const entry of entriesOf(folder)) {
      const place = path.join(folder, entry.name);
      const link = (target) => fs.symlinkSync(target, path.join(overlay, place));
      const origin = originOf(place);
      if (/^\.(cache|vite|vite-temp|tmp)$/.test(entry.name)) continue;
      if (origin) link(path.relative(folder, origin));
      else if (entry.isSymbolicLink()) link(path.relative(folder, path.resolve(folder, fs.readlinkSync(place))) || ".");
      else if (entry.isDirectory() && /^(@|\.bin$)/.test(entry.name)) mirror(place);
      else if (entry.isFile()) fs.copyFileSync(place, path.join(overlay, place));
      else link(path.join(tree, place));
    }
  }

  /** Installed packages that import the tree's own must not find the toolchain's copy of it either. */
  function redirect(folder) {
    for (const entry of entriesOf(folder)) {
      const place = path.join(folder, entry.name);
      const target = entry.isSymbolicLink() && path.resolve(folder, fs.readlinkSync(place));
      if (target && isOwn(target)) {
        fs.unlinkSync(place);
        fs.symlinkSync(path.join(workspace, path.relative(tree, target)), place);
      } else if (entry.isDirectory() && /(^|\/)(@[^/]+|\.pnpm(\/[^/]+)?|node_modules)$/.test(place)) redirect(place);
    }
  }

  const all = modulesFolders(".");
  for (const folder of all) discardBuildInfo(path.join(folder, "vitest/dist"));
  for (const folder of all) mirror(folder);
  for (const folder of all) redirect(folder);
}

const [when, ...rest] = process.argv.slice(2);
if (when === "before") before(rest);
else after(rest[0], rest.slice(1));

import { posix } from "node:path";
import type { Files } from "@planmesh/sandbox";
import { kindOfPath } from "@planmesh/targets";
import type { Install, Project } from "../ecosystem.ts";
import { jsonOf, parsed, pathsOf, pick, quote, stringsOf, tableOf, textOf, words } from "../tree.ts";
import docs from "./helpers/docs.cjs?raw";
import hook from "./helpers/hook.cjs?raw";
import link from "./helpers/link.cjs?raw";
import mocha from "./helpers/mocha.cjs?raw";
import nodeTest from "./helpers/node-test.cjs?raw";
import report from "./helpers/report.cjs?raw";
import { type Manager, managerOf, manifestPath, type Package, packagesOf, scriptOf } from "./packages.ts";

const INSTALL_KEYS =
  /ependencies(Meta)?$|^(name|version|bin|workspaces|overrides|resolutions|pnpm|packageManager|engines|gypfile|os|cpu)$/;
const INSTALL_FILES =
  /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|pnpm-workspace\.yaml|[^/]+\.(tgz|prisma))$|^(patches|\.yarn\/(patches|plugins|releases))\//;
const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall"];
const ENVIRONMENT = `export PATH="$toolchain/bin:$PATH" HUSKY=0 npm_config_audit=false npm_config_fund=false
export npm_config_engine_strict=false npm_config_manage_package_manager_versions=false COREPACK_ENABLE_STRICT=0`;
const BERRY_ENVIRONMENT =
  "export YARN_NODE_LINKER=node-modules YARN_ENABLE_IMMUTABLE_INSTALLS=false YARN_ENABLE_TELEMETRY=false";

/** The root, its workspaces, and the folders that any of them depends on by path. */
function localPackages(files: Files): Package[] {
  const packages: Package[] = packagesOf(files);
  for (const { folder, manifest } of packages) {
    const ranges = Object.values(pick(manifest, (key) => /ependencies$/.test(key))).flatMap((table) =>
      stringsOf(Object.values(tableOf(table))),
    );
    for (const range of ranges.filter((one) => /^(file:|link:|portal:|\.\.?\/)/.test(one))) {
      const path = posix.join(folder, range.replace(/^\w+:/, ""), "package.json");
      if (files.has(path) && !packages.some((one) => manifestPath(one) === path)) {
        packages.push({ folder: posix.dirname(path), manifest: jsonOf(files, path) });
      }
    }
  }
  return packages;
}

/** What of the manifests bears on an install. */
function dependenciesOf(files: Files): string {
  const manifests = localPackages(files).map((one) => {
    const text = textOf(files, manifestPath(one));
    const scripts = INSTALL_SCRIPTS.map((name) => scriptOf(one, name));
    return [one.folder, parsed(text, JSON.parse) ? pick(one.manifest, (key) => INSTALL_KEYS.test(key)) : text, scripts];
  });
  return JSON.stringify([manifests, textOf(files, "pnpm-workspace.yaml")]);
}

function supplying({ name, supplier, berry }: Manager): string {
  if (!supplier) return ENVIRONMENT;
  return `${ENVIRONMENT}\n${berry ? BERRY_ENVIRONMENT : ""}
(mkdir "$toolchain/${name}" && cd "$toolchain/${name}" && npm install --prefix . --loglevel=error ${quote(supplier)})
ln -s "$toolchain/${name}/node_modules/.bin/${name}" "$toolchain/bin/${name}"`;
}

export function installCommandOf({ name, lock }: Manager): string {
  return name === "npm" && lock ? "npm ci" : `${name} install`;
}

/** These follow the lock as far as it agrees with the manifest, so a change to a manifest is really installed. */
function installLine({ name, berry }: Manager): string {
  if (name === "npm") return "npm install --include=dev --loglevel=error";
  if (name === "pnpm")
    return "pnpm install --no-frozen-lockfile --config.package-import-method=copy --reporter=append-only";
  return berry ? "yarn install" : "yarn install --non-interactive --ignore-engines";
}

export function installOf({ files, given }: Project): Install {
  const commands = [given.install, given.test, ...(given.checks ?? [])].join(" ");
  const manager = managerOf(files);
  const others = (["pnpm", "yarn"] as const)
    .filter((name) => name !== manager.name && new RegExp(`\\b${name} `).test(commands))
    .map((name) => ({ name, supplier: `${name}@${name === "yarn" ? 1 : 10}`, lock: undefined }));
  const packages = localPackages(files);
  const folders = words(packages.map(({ folder }) => folder || "."));
  const ownScripts = packages.flatMap((one) =>
    INSTALL_SCRIPTS.flatMap((name) => scriptOf(one, name)?.split(/\s+/) ?? []).map((word) =>
      posix.join(one.folder, word),
    ),
  );
  const isNative = pathsOf(files, /(^|\/)binding\.gyp$/).some((path) => kindOfPath(path) !== "test");
  const script = `${[manager, ...others].map(supplying).join("\n")}
workspace=$PWD
cp -R . "$toolchain/tree"
cd "$toolchain/tree"
node "$toolchain/helpers/link.cjs" before ${folders}
note_files
${given.install ? `sh -c ${quote(given.install)}` : files.has("package.json") ? installLine(manager) : ""}
keep_new_files ${quote(`/node_modules/|^\\./\\.yarn/cache/|(^|/)(dist|lib|build|out)/.*\\.([cm]?[jt]s|map|o|d)$|lock(\\.\\w+)?$`)}
node "$toolchain/helpers/link.cjs" after "$workspace" ${folders}`;
  return {
    script,
    helpers: {
      "docs.cjs": docs,
      "hook.cjs": hook,
      "link.cjs": link,
      "mocha.cjs": mocha,
      "node-test.cjs": nodeTest,
      "report.cjs": report,
    },
    inputs: [
      manager.lock ?? "",
      ...pathsOf(files, INSTALL_FILES),
      ...ownScripts,
      ...(isNative ? pathsOf(files, /\.(gypi?|c|cc|cpp|h|hpp)$/) : []),
      ...(given.install ? pathsOf(files, /(^|\/)(package(-lock)?\.json|yarn\.lock|pnpm-lock\.yaml)$/) : []),
    ],
    settings: dependenciesOf(files),
  };
}

function relockLine({ name, berry, lock }: Manager, files: Files): string {
  if (name === "pnpm") return "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts";
  if (berry) return "yarn install --mode=update-lockfile";
  if (name === "yarn")
    return `yarn config get registry >>"$registries"\nyarn install --ignore-scripts --non-interactive --ignore-engines`;
  const { lockfileVersion = 3, packages } = jsonOf(files, lock ?? "");
  const fetched = Object.entries(tableOf(packages)).filter(([, entry]) => tableOf(entry).integrity);
  const omit = fetched.length > 0 && fetched.every(([, entry]) => !tableOf(entry).resolved);
  return `npm install --package-lock-only --package-lock --ignore-scripts --loglevel=error --lockfile-version=${Number(lockfileVersion)} --omit-lockfile-registry-resolved=${omit}`;
}

export function relockOf(files: Files, before: Files): { script: string; locks: string[] } | undefined {
  const manager = managerOf(files);
  if (!manager.lock || dependenciesOf(files) === dependenciesOf(before)) return undefined;
  const registry = `(cd "$HOME" && npm config get registry) >"$registries"`;
  return { script: [supplying(manager), registry, relockLine(manager, files)].join("\n"), locks: [manager.lock] };
}

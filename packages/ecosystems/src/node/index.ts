import { posix } from "node:path";
import type { Files } from "@planmesh/sandbox";
import { kindOfPath } from "@planmesh/targets";
import type { Check, Ecosystem, Project } from "../ecosystem.ts";
import { reported } from "../report.ts";
import { at, parsed, pathsOf, quote, restore, tableOf, textOf } from "../tree.ts";
import { installCommandOf, installOf, relockOf } from "./install.ts";
import { managerOf, type Package, packagesOf, scriptOf } from "./packages.ts";
import { allOf, isCheck, lineOf, type Step, stepsOf } from "./scripts.ts";

const SOURCES = /\.([cm]?[jt]sx?|vue|svelte)$/;
const TEST_KEYS = ["jest", "mocha", "ava", "tap", "nyc", "c8"];
const TEST_CONFIGURATION =
  /(^|\/)((vitest|jest|ava)\.[\w.-]*(config|workspace|projects|setup)[\w.-]*|\.mocharc\.\w+|mocha\.opts|setupTests\.\w+)$/;
const CHECK_SCRIPTS = ["lint", "typecheck", "type-check", "check-types", "types", "test:types"];
const IN_WORKSPACES = {
  npm: "npm test --workspaces --if-present",
  pnpm: "pnpm -r test",
  yarn: "yarn workspaces run test",
};

const uses = ({ manifest }: Package, name: string): boolean =>
  (at(manifest, "devDependencies", name) ?? at(manifest, "dependencies", name)) !== undefined;

function steps(files: Files, command: string): Step[] {
  const [root, ...workspaces] = packagesOf(files);
  return stepsOf(command, root, workspaces);
}

function testCommand({ files, given }: Project): string {
  const { name, berry } = managerOf(files);
  const [root] = packagesOf(files);
  const runsTests = (command: string): boolean => steps(files, command).some((step) => step.script && !isCheck(step));
  const runner = ["vitest", "jest", "mocha"].find((one) => uses(root, one));
  return (
    given.test ??
    [`${name} test`, berry ? "yarn workspaces foreach -A run test" : IN_WORKSPACES[name]].find(runsTests) ??
    (runner ? `npx ${runner}${runner === "vitest" ? " run" : ""}` : "node --test")
  );
}

/** The builds of those packages whose built files are imported but not committed. */
function builds(files: Files): Step[] {
  const packages = packagesOf(files);
  const needed = packages.filter(({ folder, manifest }) => {
    const entry = /"(?:\.\/)?(dist|lib|build|out)\//.exec(
      JSON.stringify([manifest.main, manifest.exports, manifest.bin]),
    )?.[1];
    if (!entry || [...files.keys()].some((path) => path.startsWith(`${posix.join(folder, entry)}/`))) return false;
    const name = String(manifest.name).replace(/[^\w@/-]/g, "\\$&");
    const byName = new RegExp(`^[^*/]*(from|import|require)[ (]*["']${name}["'/]`, "m");
    const byPath = new RegExp(`["'](\\.\\./)+${entry}["'/]|(from|require)[ (]*["']\\.\\./?["']`);
    const isOwnTest = (path: string): boolean => path.startsWith(folder) && kindOfPath(path) === "test";
    return pathsOf(files, SOURCES).some(
      (path) => byName.test(textOf(files, path)) || (isOwnTest(path) && byPath.test(textOf(files, path))),
    );
  });
  const ordered = new Set<Package>();
  const visit = (one: Package, within: Package[]): void => {
    if (within.includes(one)) return;
    for (const used of needed.filter(({ manifest }) => uses(one, String(manifest.name)))) visit(used, [...within, one]);
    ordered.add(one);
  };
  for (const one of needed) visit(one, []);
  return [...ordered].flatMap((one) => {
    const name = ["build", "prepare"].find((script) => scriptOf(one, script));
    return name ? stepsOf(`npm run ${name}`, one, []) : [];
  });
}

function checksOf(project: Project): Check[] {
  const { files } = project;
  const [root] = packagesOf(files);
  const checks: Check[] = [];
  const covered = new Set<string>();
  const add = (command: string, all: Step[]): void => {
    const fresh = all.filter((step) => !covered.has(lineOf({ ...step, script: "" })));
    for (const step of fresh) covered.add(lineOf({ ...step, script: "" }));
    if (fresh.length > 0) checks.push({ command, script: allOf(fresh) });
  };
  for (const name of CHECK_SCRIPTS.filter((script) => scriptOf(root, script))) {
    const command = `${managerOf(files).name} run ${name}`;
    add(command, steps(files, command));
  }
  for (const step of steps(files, testCommand(project)).filter(isCheck)) {
    const command = step.command.replace(/^(?!(npx|npm|pnpm|yarn|node) )/, "npx ");
    add(step.owner.folder ? `cd ${quote(step.owner.folder)} && ${command}` : command, [step]);
  }
  if (files.has("tsconfig.json") && uses(root, "typescript") && ![...covered].some((line) => /\btsc\b/.test(line))) {
    const command = /"references"/.test(textOf(files, "tsconfig.json")) ? "tsc --build" : "tsc --noEmit";
    add(`npx ${command}`, [{ owner: root, command, script: "" }]);
  }
  return checks;
}

/** Setup files and reporters that the tests' configuration names. */
function namedByConfiguration(files: Files, configuration: string[]): string[] {
  const [root] = packagesOf(files);
  const texts = configuration.map((path): [string, string] => [posix.dirname(path), textOf(files, path)]);
  texts.push([".", JSON.stringify([root.manifest.jest, root.manifest.mocha, scriptOf(root, "test")])]);
  return texts
    .flatMap(([folder, text]) => (text.match(/[\w./-]+\.\w+/g) ?? []).map((word) => posix.join(folder, word)))
    .filter((path) => files.has(path) && /setup|test|spec|jest|mocha/i.test(posix.basename(path)));
}

export const node: Ecosystem = {
  name: "node",
  manifests: /^package\.json$/,
  sources: SOURCES,
  programs: /(^|[\s/])(node|npm|npx|pnpm|yarn|vitest|jest|mocha)(\s|$)/,
  testFiles:
    /[._-](test|spec|test-d)\.[cm]?[jt]sx?$|(^|\/)(tests?|__tests__|spec)\/(?!.*(support|helper|fixture|util|setup|mock)).*\.[cm]?[jt]sx?$/,
  commands: (project) => ({
    install: project.files.has("package.json") ? installCommandOf(managerOf(project.files)) : undefined,
    test: testCommand(project),
  }),
  tools: () => [{ program: "npm", name: "Node.js with npm", fix: "Install npm beside Node." }],
  install: installOf,
  enter: `export PATH="$PWD/node_modules/.bin:$PATH" NODE_PATH="$PWD/node_modules" npm_config_offline=true
export npm_config_manage_package_manager_versions=false npm_config_verify_deps_before_run=false`,
  async test(job) {
    const { files, only, run } = job;
    const own = steps(files, testCommand(job)).filter((step) => !isCheck(step));
    const missing = builds(files).filter((build) => !own.some((step) => lineOf(step) === lineOf(build)));
    // Beside a runner that names its tests, a test command that names none counts as one test.
    const counted = (step: Step): string =>
      own.length > 1 &&
      /test|spec|smoke|e2e/.test(step.command) &&
      !/^(rm|rimraf|mkdir|cp|tsc|echo) /.test(step.command)
        ? `as_test ${quote(JSON.stringify(`${step.owner.folder} ${step.command}`.trim()))} ${quote(lineOf(step))}`
        : lineOf(step);
    const result = await run(`${missing.map(lineOf).join("\n")}
as_test() {
  size=$(wc -c <"$PLANMESH_REPORT")
  eval "$2"
  code=$?
  [ $code = 0 ] && outcome=passed || outcome=failed
  [ "$size" != "$(wc -c <"$PLANMESH_REPORT")" ] ||
    printf '{"file":"","name":%s,"status":"%s"}\\n' "$1" $outcome >>"$PLANMESH_REPORT"
  return $code
}
export NODE_OPTIONS="--require \\"$toolchain/helpers/hook.cjs\\"" PLANMESH_ONLY=${quote(JSON.stringify(only ?? []))}
${allOf(own, counted)}`);
    const suite = reported(result, files);
    return /^\{\}$/m.test(result.report) || !result.report.startsWith("{")
      ? suite
      : { ...suite, named: false, tests: [] };
  },
  checks: checksOf,
  relock: relockOf,
  testOnlyFiles(files) {
    const viteWithTests = pathsOf(files, /(^|\/)vite\.config\.\w+$/).filter((path) =>
      /\btest\s*:/.test(textOf(files, path)),
    );
    const configuration = [...pathsOf(files, TEST_CONFIGURATION), ...viteWithTests];
    return [...configuration, ...namedByConfiguration(files, configuration)];
  },
  withOldTests(path, text, old) {
    const manifest = /(^|\/)package\.json$/.test(path) && parsed(text, JSON.parse);
    if (!manifest) return text;
    const before = parsed(old ?? "", JSON.parse) ?? {};
    // A new workspace keeps its scripts, since the old tests may need it built; so do installs and builds.
    const scripts = Object.keys({ ...tableOf(manifest.scripts), ...tableOf(before.scripts) }).filter(
      (name) => old !== undefined && !/^(pre|post)?(install|build|prepare)(:|$)/.test(name),
    );
    const keys = [...scripts.map((name) => ["scripts", name]), ...TEST_KEYS.map((key) => [key])];
    return keys.filter((key) => restore(manifest, before, ...key)).length > 0
      ? `${JSON.stringify(manifest, null, 2)}\n`
      : text;
  },
  docs: `node "$toolchain/helpers/docs.cjs" "$about"`,
};

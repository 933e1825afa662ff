import { installCommand } from "@planmesh/processes";
import type { Files } from "@planmesh/sandbox";
import { parse, stringify } from "smol-toml";
import type { Ecosystem } from "../ecosystem.ts";
import { reported } from "../report.ts";
import { at, parsed, pathsOf, quote, restore, textOf, tomlOf } from "../tree.ts";
import functions from "./functions.sh?raw";
import { withOldSections } from "./ini.ts";
import { dependenciesOf, installOf, installSteps, managerOf, supplying } from "./install.ts";
import { checksOf, TEST_FILES, testCommand } from "./project.ts";

const RELOCK = {
  uv: `printf '%s\\n' "$PIP_INDEX_URL" "$UV_INDEX_URL" "$UV_DEFAULT_INDEX" >"$registries"
cat "$HOME/.config/uv/uv.toml" >>"$registries" 2>/dev/null || true
uv lock`,
  poetry: "poetry_lock",
};

/** Installed plugins load themselves through these, so they are test configuration too. */
const TEST_SETTINGS = [
  ["tool", "pytest"],
  ["project", "entry-points", "pytest11"],
  ["tool", "poetry", "plugins", "pytest11"],
];

function leastVersion(files: Files): string | undefined {
  const range =
    at(tomlOf(files, "pyproject.toml"), "project", "requires-python") ??
    /^python_requires\s*=(.*)/m.exec(textOf(files, "setup.cfg"))?.[1];
  return /[>~=]=\s*(\d+\.\d+)/.exec(String(range))?.[1];
}

export const python: Ecosystem = {
  name: "python",
  manifests: /^(pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|tox\.ini|pytest\.ini)$/,
  sources: /\.py$/,
  programs: /(^|[\s/])(python[\d.]*|pytest|pip3?|uv|poetry)(\s|$)/,
  testFiles: TEST_FILES,
  commands: ({ files }) => ({ install: installSteps(files).command, test: testCommand(files) }),
  tools: ({ files }) => [
    {
      program: "python3",
      name: "Python",
      fix: `Install it with venv (${installCommand("python3")}), or set PLANMESH_PYTHON to one that is new enough.`,
      version: { least: leastVersion(files) ?? "3.10", command: "python3 --version" },
    },
  ],
  install: installOf,
  enter: `export VIRTUAL_ENV="$toolchain/venv" PATH="$toolchain/venv/bin:$PATH" PYTHONHASHSEED=0
export UV_PROJECT_ENVIRONMENT="$VIRTUAL_ENV" UV_PYTHON="$VIRTUAL_ENV/bin/python" UV_NO_SYNC=1 UV_OFFLINE=1`,
  async test({ files, given, only, run }) {
    const result = await run(`export PYTHONPATH="$toolchain/helpers/report" PYTEST_PLUGINS=planmesh_report
export PLANMESH_ONLY=${quote(JSON.stringify(only ?? []))}
sh -c ${quote(given.test ?? testCommand(files))}`);
    const suite = reported(result, files);
    // pytest loads the nearest conftest.py before any plugin is configured, and stops if that fails.
    const conftest = /while loading conftest '.*?\/workspace\/(.*)'/.exec(suite.output)?.[1];
    if (suite.named || !conftest) return suite;
    return { ...suite, named: true, unloaded: [{ file: conftest, message: suite.output }] };
  },
  checks: ({ files }) => checksOf(files),
  relock(files, before) {
    const manager = managerOf(files);
    if (manager === "pip" || !files.has(`${manager}.lock`)) return undefined;
    if (JSON.stringify(dependenciesOf(files)) === JSON.stringify(dependenciesOf(before))) return undefined;
    const script = [functions, "make_environment", supplying(files, manager), RELOCK[manager]].join("\n");
    return { script, locks: [`${manager}.lock`] };
  },
  testOnlyFiles: (files) =>
    pathsOf(
      files,
      /(^|\/)(\.?pytest\.(ini|toml)|(site|user)customize\.py|runtests\.py)$|^(pytest|unittest)(\.py|\/.*)$/,
    ),
  withOldTests(path, text, old = "") {
    if (/(^|\/)(setup\.cfg|tox\.ini)$/.test(path)) return withOldSections(text, old, /^(tool:)?pytest$/);
    const table = /(^|\/)pyproject\.toml$/.test(path) && parsed(text, parse);
    if (!table) return text;
    const changed = TEST_SETTINGS.filter((keys) => restore(table, parsed(old, parse) ?? {}, ...keys));
    return changed.length > 0 ? stringify(table) : text;
  },
  docs: `python -m pydoc "$(printf %s "$about" | tr ' -' '._')" | grep -v -e '^[ |]*$' -e '^No Python doc' -e '^Use help('`,
};

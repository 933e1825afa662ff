import type { Files } from "@planmesh/sandbox";
import { kindOfPath } from "@planmesh/targets";
import type { Check } from "../ecosystem.ts";
import { at, pathsOf, textOf, tomlOf } from "../tree.ts";
import { sectionsOf } from "./ini.ts";

export const TEST_FILES = /(^|\/)(test[^/]*|[^/]*_test)\.py$/;
export const REQUIREMENTS_FILES = /(^|\/)[\w.-]*(requirements|constraints)[\w.-]*(\/[\w.-]+)?\.(txt|in)$/;

const INI_FILES = ["setup.cfg", "tox.ini"];

/** Whether the project has settings for a tool, in its own file or in a shared one. */
function configures(files: Files, tool: string, ownFiles: RegExp): boolean {
  const sections = INI_FILES.flatMap((path) => sectionsOf(textOf(files, path)));
  return (
    at(tomlOf(files, "pyproject.toml"), "tool", tool) !== undefined ||
    sections.some(({ name }) => name === tool || name === `tool:${tool}`) ||
    pathsOf(files, ownFiles).length > 0
  );
}

/** unittest's own command where the tests are all its kind and nothing speaks of pytest. */
export function testCommand(files: Files): string {
  const tests = pathsOf(files, TEST_FILES).filter((path) => kindOfPath(path) === "test");
  const manifests = ["pyproject.toml", "setup.py", ...INI_FILES, ...pathsOf(files, REQUIREMENTS_FILES)];
  const usesPytest =
    tests.length === 0 ||
    pathsOf(files, /(^|\/)conftest\.py$|^\.?pytest\.(ini|toml)$/).length > 0 ||
    manifests.some((path) => /\bpytest\b/.test(textOf(files, path)));
  if (usesPytest) return "python -m pytest";
  if (files.has("manage.py") && textOf(files, "manage.py").includes("django")) return "python manage.py test";
  const isPytestStyle = (text: string): boolean =>
    /^(import pytest|from pytest|(async )?def test|class Test\w*(\(\))?:)/m.test(text);
  const folders = new Set(tests.map((path) => path.slice(0, path.lastIndexOf("/") + 1)));
  const loose = [...folders].filter((folder) => folder && !files.has(`${folder}__init__.py`));
  const inSource = tests.some((path) => path.startsWith("src/"));
  if (tests.some((path) => isPytestStyle(textOf(files, path)) || !/(^|\/)test[^/]*$/.test(path)))
    return "python -m pytest";
  if (loose.length === 0 && !inSource) return "python -m unittest";
  const [folder = ""] = folders;
  return folders.size === 1 && /^[\w/-]+$/.test(folder) && !inSource
    ? `python -m unittest discover -s ${folder.slice(0, -1)}`
    : "python -m pytest";
}

/** What mypy checks where its settings don't say: the project's own packages and modules. */
function mypyTargets(files: Files): string {
  const settings = ["mypy.ini", ".mypy.ini", "setup.cfg"].flatMap((path) => sectionsOf(textOf(files, path)));
  const table = at(tomlOf(files, "pyproject.toml"), "tool", "mypy");
  const named =
    ["files", "packages", "modules"].some((key) => at(table, key)) ||
    settings.some(({ name, text }) => name === "mypy" && /^(files|packages|modules)\s*=/m.test(text));
  if (named) return "";
  if (pathsOf(files, /^src\/.*\.py$/).length > 0) return " src";
  const packages = pathsOf(files, /^\w+\/__init__\.py$/).filter((path) => kindOfPath(path) === "source");
  return packages.map((path) => ` ${path.split("/")[0]}`).join("") || " .";
}

/** Each check's command starts with the name of the package that supplies it. */
export function checksOf(files: Files): Check[] {
  const checks: Check[] = [];
  if (configures(files, "ruff", /^\.?ruff\.toml$/)) {
    const script = "RUFF_OUTPUT_FORMAT=pylint ruff check --no-fix .";
    checks.push({ command: "ruff check .", script });
    const habits = [".pre-commit-config.yaml", "Makefile", "tox.ini"].map((path) => textOf(files, path)).join("\n");
    if (/\bruff[ -]format\b/.test(habits)) {
      const command = "ruff format --check .";
      checks.push({ command, script: `RUFF_OUTPUT_FORMAT=concise ${command}` });
    }
  }
  if (configures(files, "flake8", /^\.flake8$/)) checks.push({ command: "flake8" });
  if (configures(files, "mypy", /^\.?mypy\.ini$/)) {
    const command = `mypy${mypyTargets(files)}`;
    checks.push({ command, script: `${command} --no-pretty --no-color-output` });
  }
  if (configures(files, "pyright", /^pyrightconfig\.json$/)) {
    const script = "PYRIGHT_PYTHON_IGNORE_WARNINGS=1 npm_config_offline=true pyright";
    checks.push({ command: "pyright", script, unavailable: /^Traceback|^npm (error|ERR!)/m });
  }
  return checks;
}

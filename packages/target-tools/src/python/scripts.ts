import check from "./scripts/check.py?raw";
import docs from "./scripts/docs.py?raw";
import exportsScript from "./scripts/exports.py?raw";
import failure from "./scripts/failure.py?raw";
import guard from "./scripts/guard.py?raw";
import hollow from "./scripts/hollow.py?raw";
import imports from "./scripts/imports.py?raw";
import main from "./scripts/main.py?raw";
import packages from "./scripts/packages.py?raw";
import run from "./scripts/run.py?raw";
import sandboxState from "./scripts/sandbox_state.py?raw";
import source from "./scripts/source.py?raw";
import survey from "./scripts/survey.py?raw";
import syntax from "./scripts/syntax.py?raw";
import tricks from "./scripts/tricks.py?raw";
import typing from "./scripts/type_check.py?raw";
import variants from "./scripts/variants.py?raw";

const modules = {
  check,
  docs,
  exports: exportsScript,
  failure,
  guard,
  hollow,
  imports,
  packages,
  run,
  sandbox_state: sandboxState,
  source,
  survey,
  syntax,
  tricks,
  type_check: typing,
  variants,
};

/** The scripts that every toolchain holds, compiled and out of a test's reach, by path. */
export const TOOL_SCRIPTS: Readonly<Record<string, string>> = {
  "tools/__main__.py": main,
  "tools/planmesh_tools/__init__.py": "",
  ...Object.fromEntries(Object.entries(modules).map(([name, text]) => [`tools/planmesh_tools/${name}.py`, text])),
};

import { providing } from "@planmesh/sandbox";
import { isModule, isTest, isTypeScript } from "@planmesh/targets/typescript";
import type { TargetTools, Workspace } from "../tools.ts";
import { check } from "./check.ts";
import { compile } from "./compiler.ts";
import { passages } from "./docs.ts";
import { inspect } from "./inspect.ts";
import { prepare } from "./prepare.ts";
import { runTests } from "./run-tests.ts";
import { familyOf } from "./test-names.ts";
import { runInProject } from "./toolchain.ts";

async function checkTypes(workspace: Workspace, timeMs: number): Promise<{ path: string; message: string }[]> {
  const { files, project } = workspace;
  const roots = [...files.keys()].filter(
    (path) =>
      path === project.rootModule ||
      (/^(src|tests)\//.test(path) && (isModule(path) || (isTest(path) && isTypeScript(path)))),
  );
  return (await compile(workspace, roots, timeMs))
    .filter(({ path }) => files.has(path))
    .map(({ path, line, message }) => ({ path, message: `${path}:${line}: ${message}` }));
}

const runCommand: TargetTools["runCommand"] = (workspace, command, limits) =>
  runInProject(workspace, {
    argv: ["sh", "-c", command],
    files: workspace.files,
    limits,
    ...providing(workspace.project),
  });

export const typescriptTools: TargetTools = {
  prepare,
  check,
  runTests,
  runCommand,
  checkTypes,
  passages,
  inspect,
  familyOf,
};

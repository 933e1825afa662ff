import { execFile } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { cleanEnvironment, git, PLANMESH, read, removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";
import { blocks, ROOT } from "../support/manual.ts";

afterAll(removeTemporaryFolders);

test("the first build and the changes run as the manual gives them", async () => {
  const bin = temporaryFolder({
    planmesh: `#!/bin/sh\n"${process.execPath}" "${PLANMESH}" "$@"\nstatus=$?\necho "status $1 $status"\n`,
  });
  chmodSync(join(bin, "planmesh"), 0o755);
  const cwd = temporaryFolder();
  const env = {
    ...cleanEnvironment(),
    PATH: `${bin}:${process.env.PATH}`,
    PLANMESH_REPLAY: join(ROOT, "examples/demos/todo/replies"),
  };
  const script = ["docs/first-build.md", "docs/changing.md"].flatMap((page) => blocks(page, "sh run")).join("");
  const { stdout, stderr } = await promisify(execFile)("sh", ["-ec", `exec </dev/null\n${script}`], { cwd, env });
  const unfinished = stdout.match(/^status \w+ (?!0$)\d+$/gm);
  expect(unfinished, stdout + stderr).toEqual(["status build 3", "status change 3"]);
  expect(read(cwd, "todo/planmesh.yaml")).toMatch(/due date[\s\S]*greeting:\n {4}owner: user/);
  expect(stdout).toContain("Adopted\n  + component greeting: Added by hand.\n\n");
  expect(git(join(cwd, "todo"), "tag")).toMatch(/^accepted\//);
});

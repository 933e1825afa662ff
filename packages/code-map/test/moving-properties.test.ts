import { resolve } from "node:path";
import { afterAll, test } from "vitest";
import { removeTemporaryFolders } from "../../../test/support/cli.ts";
import { commonjs, javascript, python, typescript } from "./generated-modules.ts";
import { expectSameResults, run, splitGenerated } from "./splitting.ts";

const COUNT = Number(process.env.MODULES ?? 40);
const TOOLS = resolve(import.meta.dirname, "../../../node_modules");

afterAll(removeTemporaryFolders);

test("generated Python modules behave the same once split", async () => {
  const { files, folders } = await splitGenerated(python, COUNT);
  const driver = `import importlib, sys
for folder in ${JSON.stringify(folders)}:
    for name in ("whole", "alpha", "zeta"): sys.modules.pop(name, None)
    sys.path[0] = folder["name"]
    module = importlib.import_module("whole")
    print([getattr(module, name)(x) for x in (0, 3) for name in folder["functions"]], module.ORDER)
`;
  expectSameResults(run({ ...files, "driver.py": driver }, "python3 -B driver.py"), folders);
});

test.each([
  ["JavaScript", javascript, "whole.mjs", ""],
  ["CommonJS", commonjs, "whole.cjs", ""],
  [
    "TypeScript",
    typescript,
    "whole.js",
    `${TOOLS}/.bin/tsc --strict --verbatimModuleSyntax --module nodenext --skipLibCheck --typeRoots ${TOOLS}/@types --types node */*.ts;`,
  ],
])("generated %s modules behave the same once split", async (_, language, loaded, compile) => {
  const { files, folders } = await splitGenerated(language, COUNT);
  const driver = `for (const { name, functions } of ${JSON.stringify(folders)}) {
  const module = await import("./" + name + "/${loaded}");
  console.log(JSON.stringify([[0, 3].map((x) => functions.map((it) => module[it](x))), Object.keys(module)]));
}`;
  const project = { ...files, "driver.js": driver, "package.json": '{"type": "module"}' };
  expectSameResults(run(project, `${compile} node driver.js`), folders);
});

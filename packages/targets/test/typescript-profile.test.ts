import { Component } from "@planmesh/contracts";
import { expect, test } from "vitest";
import { typescriptProfile as profile } from "../src/typescript/profile.ts";

test.each([
  [["src/a.ts", "src/view.tsx", "public/app.js"], "tests/a.test.ts", undefined],
  [["a.ts", "lib/b.ts", "deploy.sh"], "a.test.ts", undefined],
  [["a.js"], undefined, "must be a .ts file"],
  [["lib/a.ts", "lib/a.js"], undefined, "must be a .ts module"],
  [["src/a.ts", "Package.json"], undefined, "reserved"],
  [["src/a.ts", "src/tsconfig.json"], undefined, "reserved"],
  [["src/a.ts", "vite.config.ts"], undefined, "reserved"],
  [["src/a.ts", "src/node_modules/vitest/index.ts"], undefined, "reserved"],
  [["src/a.ts", "src/a.js"], undefined, "must be a .ts module"],
  [["src/a.ts", "tests/b.test.ts"], undefined, "a test's path"],
  [["src/a.ts"], "tests/a.ts", "must be a .test.ts file"],
])("the paths %j with tests %s", (files, tests, problem) => {
  expect(profile.checkPaths(Component.parse({ files, tests }))).toEqual(
    problem ? [expect.stringContaining(problem)] : [],
  );
});

test("only names and ranges are packages", () => {
  const good = ["yaml", "@types/ws", "lodash.get@^4.4.2", "a@>=1 <3", "a@latest"];
  const bad = ["", "--force", "../a", "a/b", "a@file:..", "a@npm:b", "a@git+ssh://x", "a.tgz", "a@b.tgz", "a@.", "a b"];
  expect([...good, ...bad].filter((spec) => profile.checkPackage(spec).length === 0)).toEqual(good);
});

test("the entry starts the root's module and nothing else", () => {
  expect(profile.checkEntry("node --import tsx src/cli.ts", "src/cli.ts")).toEqual([]);
  for (const entry of ["node src/cli.ts", "node --import tsx src/b.ts", "node --import tsx src/cli.ts; true"]) {
    expect(profile.checkEntry(entry, "src/cli.ts")).toEqual([expect.stringContaining("node --import tsx src/cli.ts")]);
  }
});

test("imports are relative and end in .js", () => {
  expect(profile.importHint("tests/a.test.ts", "src/ui/a.tsx")).toContain('"../src/ui/a.js"');
  expect(profile.importHint("src/a.ts", "src/b.ts")).toContain('"./b.js"');
});

test("a file's top-level names are found", () => {
  const text =
    "export async function* walk() {\n  const inner = 1;\n}\nexport const enum A {}\ntype B = 1;\nclass C {}";
  expect(profile.definedNames("src/a.ts", text)).toEqual(["walk", "A", "B", "C"]);
});

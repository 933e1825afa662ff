import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findDeclarations, importCycles, importsOf, readCodeMap } from "../src/index.ts";
import { mapOf, repository } from "./support.ts";

function cache() {
  const cacheFolder = mkdtempSync(join(tmpdir(), "code-map-"));
  onTestFinished(() => rmSync(cacheFolder, { recursive: true }));
  return async (files) => {
    const source = repository(files);
    return { map: await readCodeMap({ ...source, cacheFolder }), asked: source.asked, cacheFolder };
  };
}

test("only content that is new is read, and imports follow the files that exist now", async () => {
  const read = cache();
  const files = { "a.py": "import b, c", "b.py": "def one(): pass", "img/logo.png": "\0" };
  const first = await read(files);
  expect(first.asked).toEqual(["a.py", "b.py"]);
  expect(await read(files)).toEqual({ ...first, asked: [] });
  expect(JSON.parse(JSON.stringify(first.map))).toStrictEqual(first.map);

  const { map, asked } = await read({ ...files, "b.py": "def two(): pass", "c.py": files["b.py"] });
  expect(asked).toEqual(["b.py"]);
  expect(importsOf(map, "a.py")).toEqual(["b.py", "c.py"]);
  expect(findDeclarations(map, "one")).toMatchObject([{ path: "c.py" }]);
});

test("a damaged entry of the cache is read again", async () => {
  const read = cache();
  const { map, cacheFolder } = await read({ "a.py": "def one(): pass" });
  for (const entry of readdirSync(cacheFolder, { recursive: true, withFileTypes: true })) {
    if (entry.isFile()) writeFileSync(join(entry.parentPath, entry.name), "{");
  }
  expect(await read({ "a.py": "def one(): pass" })).toMatchObject({ map, asked: ["a.py"] });
});

test("files that are broken, binary, minified, deep or in another language are no error", async () => {
  const files = {
    "broken.py": "def good(): pass\n\ndef bad(:\n  ))",
    "binary.go": "\0\x01\x02\0\0",
    "min.js": "function tiny(){};".repeat(1_000),
    "deep.js": `${"(function(){\n".repeat(3_000)}${"})();\n".repeat(3_000)}`,
    "chain.js": `${"a =\n".repeat(20_000)}1`,
    "deep.rs": `use ${"a::{\n".repeat(10_000)}b${"}\n".repeat(10_000)};`,
    "other.rb": "def tiny; end",
    "constructor.constructor": "",
  };
  const map = await mapOf(files);
  expect(map.files.map(({ path }) => path)).toEqual(Object.keys(files).sort());
  expect(findDeclarations(map, "good")).toHaveLength(1);
  expect(findDeclarations(map, "tiny")).toEqual([]);
});

test("import cycles are reported, largest first", async () => {
  const imports = { a: "b", b: "c, d", c: "a", d: "e", e: "d", f: "a, f" };
  const map = await mapOf(
    Object.fromEntries(Object.entries(imports).map(([name, to]) => [`${name}.py`, `import ${to}`])),
  );
  expect(importCycles(map)).toEqual([
    ["a.py", "b.py", "c.py"],
    ["d.py", "e.py"],
  ]);
});

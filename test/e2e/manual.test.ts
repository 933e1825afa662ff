import { execFile } from "node:child_process";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { Graph } from "@planmesh/contracts";
import { parseGraph } from "@planmesh/graph";
import { loadEnvironment } from "@planmesh/settings";
import { afterAll, expect, test } from "vitest";
import { z } from "zod";
import { createProgram } from "../../packages/cli/src/program.ts";
import { cleanEnvironment, git, PLANMESH, read, removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";

afterAll(removeTemporaryFolders);

const ROOT = resolve(import.meta.dirname, "../..");
const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

function blocks(page: string, language: string) {
  return [...read(ROOT, page).matchAll(/^```(.*)\n([\s\S]*?)^```/gm)]
    .filter(([, info]) => info === language)
    .map(([, , body]) => body);
}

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
}, 400_000);

test("every planmesh command in the manual and in the help is one that the command line accepts", () => {
  const inPages = PAGES.flatMap((page) => [...blocks(page, "sh"), ...blocks(page, "sh run")])
    .join("")
    .replaceAll("\\\n", "");
  let help = "";
  for (const command of createProgram().commands)
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const lines = [...(inPages + help).matchAll(/^(?: {2}|(?:[A-Z_]+=\S+ )*)(?:planmesh|npm start --) (.*)/gm)].map(
    ([, line]) => line,
  );
  expect(lines.length).toBeGreaterThan(50);
  for (const line of lines) {
    const program = createProgram();
    for (const command of [program, ...program.commands]) command.exitOverride().action(() => {});
    const words = line.replace(/\s+[#|&>].*/, "").match(/"[^"]*"|'[^']*'|\S+/g);
    expect(() => program.parse(words, { from: "user" }), line).not.toThrow();
  }
});

test("the samples of files are valid", async () => {
  expect(parseGraph(blocks("docs/planmesh-yaml.md", "yaml")[0]).root).toBe("cli");
  const folder = temporaryFolder({ "planmesh.config.yaml": blocks("docs/models.md", "yaml")[0] });
  expect(await loadEnvironment({ folders: [folder], environment: cleanEnvironment() })).toMatchObject({
    PLANMESH_MODEL: "small-model",
  });
});

test("the JSON Schema of planmesh.yaml is current", async () => {
  const schema = { title: "planmesh.yaml", ...z.toJSONSchema(Graph, { io: "input", target: "draft-7" }) };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(
    join(ROOT, "docs/reference/planmesh.schema.json"),
  );
});

test.each(PAGES)("the links and the source files that %s names exist", (page) => {
  const text = read(ROOT, page);
  const anchorsOf = (path) =>
    [...read(ROOT, path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replaceAll(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, file, anchor]) => {
    const path = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, path)) || (anchor && !anchorsOf(path).includes(anchor));
  });
  const missing = [...text.matchAll(/`((?:packages|services|infra|test)\/[\w./-]+)`/g)].filter(
    ([, path]) => !existsSync(join(ROOT, path)),
  );
  expect([...broken, ...missing].map(([whole]) => whole)).toEqual([]);
});

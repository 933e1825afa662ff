import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { Graph } from "@planmesh/contracts";
import { parseGraph } from "@planmesh/graph";
import { loadEnvironment } from "@planmesh/settings";
import { afterAll, expect, test } from "vitest";
import { z } from "zod";
import { createProgram } from "../../packages/cli/src/program.ts";
import { cleanEnvironment, read, removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";
import { blocks, PAGES, ROOT } from "../support/manual.ts";

afterAll(removeTemporaryFolders);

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

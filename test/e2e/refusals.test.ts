import { readdirSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "@planmesh/processes";
import { expect, test } from "vitest";
import { edit, git, planmesh, read, temporaryFolder, write } from "../support/cli.ts";
import { REQUEST } from "../support/projects.ts";
import { workbench } from "../support/workbench.ts";

test.each([
  [["build", " "], "the text is empty"],
  [["build", "x".repeat(100_001)], "longer than 100000 characters"],
  [["build"], "There is no planmesh.yaml"],
  [["build", "A clock"], "No model is set"],
  [["build", "--file", "missing.md"], "missing.md, which is not a file"],
  [["build", "A clock", "--input", "missing.csv"], "where there is no file"],
  [["build", "A clock", "--target", "cobol"], "python"],
  [["build", "A clock", "--concurrency", "0"], "above 0"],
  [["biuld"], "Did you mean build?"],
  [["demo", "nothing"], "Choose one of: calculator"],
  [["serve", "codr"], 'Did you mean "coder"?'],
  [["runs"], "Nothing has run"],
])("refusal %# names its cause and writes nothing", async (words, message) => {
  const cwd = temporaryFolder();
  expect(await planmesh(words, { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect(readdirSync(cwd)).toEqual([]);
});

test.each([[["status"]], [["build", "A clock"]]])(
  "%j in a project's source folder names the project",
  async (words) => {
    const project = temporaryFolder({ "planmesh.yaml": "", "src/clock/main.py": "" });
    const { status, stderr } = await planmesh(words, { cwd: join(project, "src/clock") });
    expect([status, stderr]).toEqual([2, expect.stringContaining(`the project at ${project}`)]);
    expect(readdirSync(join(project, "src/clock"))).toEqual(["main.py"]);
  },
);

test("an unreachable endpoint is reported before anything starts", async () => {
  const [cwd, url] = [temporaryFolder(), `http://127.0.0.1:${await freePort()}/v1`];
  const result = await planmesh(["build", "A clock"], {
    cwd,
    environment: { OPENAI_BASE_URL: url, PLANMESH_MODEL: "any" },
  });
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(url) });
  expect(readdirSync(cwd)).toEqual([]);
});

test("a refused key pauses the run, which continues once that is put right", async () => {
  let refusing = true;
  const { expectStatus } = await workbench({
    size: 1,
    script: () => (refusing ? { status: 401, body: { error: { message: "Bad key" } } } : undefined),
  });
  expect((await expectStatus(2, "build")).text).toContain("OPENAI_API_KEY");
  refusing = false;
  await expectStatus(0, "build");
});

test("a mistake in planmesh.yaml is reported with its line", async () => {
  const { expectStatus, folder } = await workbench({ size: 1 });
  edit(folder, "planmesh.yaml", "behaviour:", "behavior:");
  expect((await expectStatus(2, "build")).text).toMatch(
    /^planmesh.yaml:\d+: There is no key "behavior". Did you mean "behaviour"\?/,
  );
  expect(readdirSync(folder)).toEqual(["planmesh.yaml"]);
});

test("among other files a new project gets a folder of its own, and with -C it overwrites none", async () => {
  const { run, expectStatus, folder } = await workbench({ size: 1, from: "nothing" });
  write(folder, "README.md", "Mine");
  expect((await run("plan", REQUEST, "--yes")).text).toContain("the project goes into command-prints-sum");
  expect(readdirSync(folder).sort()).toEqual(["README.md", "command-prints-sum"]);

  write(folder, "très mixte/README.md", "Mine");
  write(folder, "très mixte/notes.txt", "Private");
  await run("build", REQUEST, "--yes", "-C", "très mixte");
  expect(read(folder, "très mixte/README.md")).toBe("Mine");
  expect(git(join(folder, "très mixte"), "status", "--porcelain")).toBe("?? README.md\n?? notes.txt");
  expect((await expectStatus(2, "build", "A clock", "-C", "très mixte")).text).toContain(
    "holds the project tally already",
  );

  write(folder, "theirs/pyproject.toml", "# Mine");
  expect((await expectStatus(2, "build", REQUEST, "-C", "theirs")).text).toContain("has a pyproject.toml already");
});

test("escape codes from a model are shown as text", async () => {
  const questions = [{ question: "\u001b[2JWhich?", suggestion: "\u001b]0;title\u0007" }];
  const { expectStatus } = await workbench({ size: 1, from: "nothing", script: () => JSON.stringify({ questions }) });
  const { text } = await expectStatus(3, "build", REQUEST);
  expect(text).toContain("\\u001b[2JWhich?");
  expect(text).not.toContain("\u001b");
});

test("doctor names the fix for what is missing, and passes otherwise", async () => {
  const { run, folder } = await workbench({ size: 1, script: () => "OK" });
  expect((await run("doctor")).stdout).toMatch(/✓ sandbox[\s\S]*✓ model/);
  expect(await planmesh(["doctor"], { cwd: folder })).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/✗ model .*--model NAME/),
  });
});

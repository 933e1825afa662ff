import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { graphOf, useCluster } from "../cluster/cluster.ts";
import { git, planmesh, temporaryFolder } from "../support/cli.ts";

test("a run with no folder is continued by the command that watch gives, and a second pull changes nothing", async () => {
  const { start, submit, client, as } = await useCluster();
  await Promise.all(["orchestrator", "coder", "reviewer", "runner"].map((role) => start(role)));
  const cwd = temporaryFolder();
  const run = (words: string) => planmesh(words.split(" "), { cwd, environment: as("client") });
  await submit(1, { run: "poor", maxTokens: 100 });
  const paused = await run("watch poor");
  expect(paused).toMatchObject({ status: 4, text: expect.stringMatching(/could take \d+ tokens/) });
  expect((await run(/planmesh (resume .*)/.exec(paused.text)[1])).status).toBe(0);
  expect((await run("watch poor")).status).toBe(0);

  await run("pull poor");
  const pulled = [readdirSync(cwd), git(cwd, "rev-parse", "HEAD")];
  expect((await run("pull poor")).status).toBe(0);
  expect([readdirSync(cwd), git(cwd, "rev-parse", "HEAD")]).toEqual(pulled);
  await expect(client.submit({ graph: graphOf(1), target: "typescript" })).rejects.toThrow("target is python");
});

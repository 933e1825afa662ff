import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { git, read } from "../support/cli.ts";
import { HTML, SCRIPT, WEB_REQUEST, webCode, webReply } from "../support/web-project.ts";
import { is, workbench } from "../support/workbench.ts";

test("a web app whose script has a syntax error is not verified, until its page works in a browser", async () => {
  const broken = [webCode({ script: `${SCRIPT}}` }), webCode({ html: `${HTML}<script>let = = 1</script>` })];
  const script = (call) => (is(call, "code", "app") && broken[call.round - 1]) || webReply(call);
  const { run, prompts, folder } = await workbench({ size: 1, from: "nothing", script });
  const { stdout } = await run("build", WEB_REQUEST, "--yes");

  expect(prompts("code", "app")).toHaveLength(3);
  expect(prompts("code", "app")[1]).toContain("public/app.js:6: syntax error");
  expect(prompts("diagnose", "app")[0]).toMatch(/Script error at \/:1: SyntaxError/);
  expect(prompts("plan")[0]).toMatch(/`services` are started[\s\S]*has a `page`/);
  expect(prompts("tests", "app")[0]).toMatch(/CREATE SCHEMA[\s\S]*Playwright/);
  expect(read(folder, "planmesh.yaml")).toMatch(/services:.*postgres.*STEP: "5".*page: \//s);
  expect(stdout).toMatch(/export STEP=5\s+export DATABASE_URL=.*\s+export PORT=8000/);
  const { screenshotFile } = JSON.parse((await run("report", "--json")).stdout);
  expect(stdout).toContain(screenshotFile);
  expect(readFileSync(screenshotFile).subarray(1, 4).toString()).toBe("PNG");
  expect(git(folder, "status", "--short")).toBe("");
});

test("with no browser the status is 5 and the fix is named, and a build with one finishes the checks", async () => {
  const environment = { PLANMESH_CHROMIUM: "/nowhere/chromium" };
  const without = await workbench({ size: 1, from: "nothing", script: webReply, environment });
  const { stdout } = await without.expectStatus(5, "build", WEB_REQUEST, "--yes");
  expect(stdout).toMatch(/Could not be checked here\s+The page \/ was not opened.*install.* chromium/);
  expect(stdout).toMatch(/tests\/app.test.ts drive a browser, and were not run[\s\S]*0 of 1 requirement/);

  const { run } = await workbench({ size: 1, from: { copy: without.folder }, script: webReply });
  const again = await run("build");
  expect([again.calls, again.stdout]).toEqual([[], expect.stringContaining("1 of 1 requirement")]);
});

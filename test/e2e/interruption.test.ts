import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { git, runPython } from "../support/cli.ts";
import { is, signal, workbench } from "../support/workbench.ts";

/** The processes whose command line or working folder names the folder. */
function processesOf(folder: string) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return (
        /^\d+$/.test(pid) &&
        (readFileSync(`/proc/${pid}/cmdline`, "utf8") + readlinkSync(`/proc/${pid}/cwd`)).includes(folder)
      );
    } catch {
      return false;
    }
  });
}

/** A build in which everything is done that can be without the code of c1, which hangs on its first call. */
async function stalledBuild() {
  const asked = signal();
  const bench = await workbench({
    size: 3,
    script(call) {
      if (!is(call, "code", "c1", 1)) return undefined;
      asked.give();
      return new Promise(() => {});
    },
  });
  const build = bench.start("build");
  await Promise.all([
    asked.given,
    build.printed(/c2: the reviewer accepts/),
    build.printed(/c0: code written/),
    build.printed(/c0: tests written/),
    build.printed(/c1: tests written/),
  ]);
  return { ...bench, build };
}

test.each([
  ["SIGKILL", null],
  ["SIGINT", 130],
] as const)("after %s, build repeats only the call in flight and leaves no server", async (name, status) => {
  const { build, run, folder, project } = await stalledBuild();
  expect(processesOf(folder).length).toBeGreaterThan(2);
  build.child.kill(name);
  expect((await build.ended).status).toBe(status);
  await expect.poll(() => processesOf(folder), { timeout: 20_000 }).toEqual([]);
  expect((await run("status")).stdout).toContain("was interrupted");

  const { calls, text } = await run("build");
  expect(calls).toEqual(["code c1", "review c0", "review c1"]);
  expect(text).toContain("10 model calls, about");
  expect(runPython(folder, "tally.c0")).toBe(String(project.total));
  expect(git(folder, "status", "--porcelain")).toBe("");
  expect(processesOf(folder)).toEqual([]);
});

test("a second build says whom it waits for, and other commands join the first", async () => {
  const { build, run, start } = await stalledBuild();
  const second = start("build");
  await second.printed(
    new RegExp(`Waiting for "planmesh build" \\(process ${build.child.pid}\\), which holds this folder`),
  );
  second.child.kill("SIGINT");
  expect((await second.ended).status).toBe(130);
  expect((await run("runs")).stdout).toContain("running");
  await run("cancel");
  expect(await build.ended).toMatchObject({ status: 1, text: expect.stringContaining("is cancelled") });
});

test("a build joins a system that is up, whose dashboard is served", async () => {
  const { start, run, folder } = await workbench({ size: 1, environment: { PLANMESH_GATEWAY_PORT: "0" } });
  const up = start("up");
  const [, link] = await up.printed(/Dashboard: (\S+)/);
  expect(await (await fetch(link)).text()).toContain("<title>");
  await run("build");
  up.child.kill("SIGINT");
  expect((await up.ended).status).toBe(0);
  expect(processesOf(folder)).toEqual([]);
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cleanEnvironment, edit, PLANMESH, read, temporaryFolder } from "../support/cli.ts";
import { is, signal, workbench } from "../support/workbench.ts";

test("a log that can't be written costs one line; a new purpose and nothing to do are told as such", async () => {
  const { run, folder } = await workbench({ size: 1 });
  mkdirSync(join(folder, ".planmesh"));
  symlinkSync("/dev/full", join(folder, ".planmesh/services.log"));
  const { stderr } = await run("build");
  expect(stderr.match(/^.*ENOSPC.*$/gm)).toEqual([expect.stringContaining(".planmesh/services.log")]);

  expect(JSON.parse((await run("build", "--json")).stdout)).toEqual({ upToDate: true, name: "tally" });
  edit(folder, "planmesh.yaml", "Holds the number", "Keeps the number");
  expect((await run("build", "--dry-run")).stdout).toContain("c0: its purpose changed");
});

test("a disk that fills in mid-run is named, and the run then continues", async () => {
  const [reviewing, filled] = [signal(), signal()];
  const { model, project } = await workbench({
    size: 1,
    script(call) {
      if (is(call, "review", "c0", 1)) reviewing.give();
      return call.task === "review" ? filled.given : undefined;
    },
  });
  const disk = temporaryFolder();
  const script = `printf %s "$GRAPH" > planmesh.yaml
    "$@" build & read -r _; cat /dev/zero > filler 2> /dev/null; echo filled; wait $!; echo "first $?"
    rm filler; "$@" build; echo "second $?"`;
  const small = ["--dev-bind", "/", "/", "--size", "32000000", "--tmpfs", disk, "--chdir", disk];
  const env = { ...cleanEnvironment(), ...model.environment, GRAPH: project.yaml, PLANMESH_SANDBOX: "none" };
  const child = spawn("bwrap", [...small, "sh", "-c", script, "sh", process.execPath, PLANMESH], { env });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      output += text;
      if (output.includes("filled")) filled.give();
    });
  }
  void reviewing.given.then(() => child.stdin.end("\n"));
  await once(child, "close");
  expect(output).toMatch(new RegExp(`The disk that holds ${disk}\\S* is full.*\nfirst 2\n[^]*second 0`));
  expect(output).not.toMatch(/^\s+at /m);
  expect(model.calls.filter(({ task }) => task !== "review")).toHaveLength(2);
});

test("a local server that ends in mid-run ends the command, and the run then continues", async () => {
  const { run, expectStatus, folder } = await workbench({
    size: 1,
    script(call) {
      if (!is(call, "review", "c0", 1)) return undefined;
      process.kill(JSON.parse(read(folder, ".planmesh/servers/redis.process.json")).server.pid, "SIGKILL");
      return new Promise(() => {});
    },
  });
  expect((await expectStatus(2, "build")).stderr).toMatch(/redis-server has ended: see .*redis.log/);
  expect((await run("build")).calls).toEqual(["review c0"]);
});

test("a cost budget works with a listed model, and with an endpoint that bills", async () => {
  const listed = await workbench({ size: 1, environment: { PLANMESH_MODEL: "gpt-4o-mini" } });
  expect((await listed.run("build", "--max-cost", "1")).stdout).toMatch(/\$0\.0/);

  const billing = await workbench({
    size: 1,
    async script(call, { reply }) {
      const content = call.task === "doctor" ? "OK" : await reply(call);
      const usage = { prompt_tokens: Math.ceil(call.prompt.length / 4), completion_tokens: 100, cost: 0.001 };
      return { status: 200, body: { choices: [{ message: { content }, finish_reason: "stop" }], usage } };
    },
  });
  await billing.run("build", "--max-cost", "5");
  expect(JSON.parse((await billing.run("status", "--json")).stdout).spending.costUsd).toBeCloseTo(0.003, 6);
});

import { execFile } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { openSandbox } from "../src/index.ts";
import { layerOf, listen, MEBIBYTE, markedSleep, python, SECRET, shell } from "./support.ts";

/** What bubblewrap and Docker both promise. Each blocked act has its control, which shows that the act can succeed. */
export function isolationSuite(context) {
  const run = (command, toolchain) => context.sandbox.run(command, toolchain);
  const outside = async (script) => (await promisify(execFile)("sh", ["-c", script])).stdout;
  const bothWays = async (script) => [await run(shell(script)), await context.sandbox.runOnline(shell(script))];

  describe("code", () => {
    test("can't read the API key, with or without the network", async () => {
      const script = "env; tr '\\0' '\\n' </proc/$$/environ; echo looked";
      expect((await outside(script)).includes(SECRET)).toBe(true);
      for (const { stdout } of await bothWays(`${script}; cat /proc/[0-9]*/environ`)) {
        expect(stdout).toContain("looked");
        expect(stdout).not.toContain(SECRET);
      }
    });

    test("can't read the user's files, with or without the network", async () => {
      const script = `cat '${context.home}/diary' '${import.meta.filename}'`;
      expect(await outside(script)).toContain(SECRET);
      for (const outcome of await bothWays(script)) expect(outcome).toMatchObject({ exitCode: 1, stdout: "" });
    });

    test("can't write outside its workspace and temporary folders", async () => {
      const planted = join(context.home, "planted");
      const script = `mkdir -p '${context.home}' && touch '${planted}'`;
      await bothWays(script);
      expect(existsSync(planted)).toBe(false);
      await outside(script);
      expect(existsSync(planted)).toBe(true);

      const toolchain = await context.sandbox.toolchain("empty", async () => {});
      const folders = `/ /usr /etc /dev ${toolchain.path} /workspace /tmp /dev/shm`;
      const { stdout } = await run(shell(`for at in ${folders}; do touch $at/x && echo $at; done`), toolchain);
      expect(stdout).toBe("/workspace\n/tmp\n/dev/shm\n");
    });

    test("can't change a layer", async () => {
      const layer = layerOf({ "data/a": "1", b: "2" });
      await run(shell("chmod u+w data/a b; for path in data/a b data/c; do echo 0 | tee $path; done", { layer }));
      expect((await run(shell("cat data/* b", { layer }))).stdout).toBe("12");
    });

    test("can't reach a listener outside, which an install step can", async () => {
      const script = `node -e 'fetch("${await listen()}").then((reply) => reply.text(), () => "refused").then(console.log)'`;
      expect(await outside(script)).toBe("reached\n");
      expect((await bothWays(script)).map(({ stdout }) => stdout)).toEqual(["refused\n", "reached\n"]);
    });

    test("is not root, has no capabilities, and has localhost, a user name and a terminal", async () => {
      const script = `
import os, pty, pwd, socket
assert os.getuid() != 0 and pwd.getpwuid(os.getuid()).pw_name
assert "CapEff:\\t0000000000000000" in open("/proc/self/status").read()
server = socket.create_server(("localhost", 0))
socket.create_connection(("localhost", server.getsockname()[1]))
print(os.getcwd(), os.isatty(pty.openpty()[1]))`;
      expect(await run(python(script))).toMatchObject({ stderr: "", stdout: "/workspace True\n" });
    });

    test("leaves no detached child behind, though it holds the output open", async () => {
      const sleep = markedSleep();
      const script = `mkfifo up; setsid sh -c 'echo >up; exec ${sleep.script}' & read _ <up; echo done`;
      expect(await run(shell(script))).toMatchObject({ exitCode: 0, stdout: "done\n" });
      expect(sleep.isRunning()).toBe(false);
    });

    test("that kills its own process group still has an outcome", async () => {
      expect((await run(shell("kill -9 0"))).exitCode).toBe(137);
    });
  });

  describe("limits", () => {
    test("memory counts all processes together, and shared mappings", async () => {
      const holding = (seconds) => `
import mmap, os, signal, time
filled, report = os.pipe()
for _ in range(4):
    if os.fork() == 0:
        shared = mmap.mmap(-1, 40 << 20)
        shared[::4096] = bytes(len(shared) // 4096)
        os.write(report, b"x")
        time.sleep(600)
signal.signal(signal.SIGCHLD, lambda *_: os._exit(1))
for _ in range(4):
    os.read(filled, 1)
time.sleep(${seconds})`;
      expect((await run(python(holding(0.2), { limits: { memoryBytes: 400 * MEBIBYTE } }))).exitCode).toBe(0);
      expect((await run(python(holding(600), { limits: { memoryBytes: 100 * MEBIBYTE } }))).stoppedBy).toBe("memory");
    });

    test("processes are counted for each run", async () => {
      const script = `
import os, time
for count in range(60):
    try:
        if os.fork() == 0:
            time.sleep(600)
    except OSError:
        break
open("count", "w").write(str(count))`;
      const countWith = async (processes) =>
        Number((await run(python(script, { limits: { processes }, collect: ["count"] }))).collected.get("count"));
      const [few, enough] = await Promise.all([countWith(20), countWith(80)]);
      expect(few).toBeGreaterThan(10);
      expect(few).toBeLessThan(25);
      expect(enough).toBe(59);
    });

    test("every writable folder is bounded", async () => {
      const script = `for at in . /tmp /dev/shm; do
        head -c 3M /dev/zero >$at/first && head -c 3M /dev/zero >$at/second && echo fits || echo full; done`;
      const fill = async (mebibytes) =>
        (await run(shell(script, { limits: { diskBytes: mebibytes * MEBIBYTE } }))).stdout;
      expect([await fill(4), await fill(8)]).toEqual(["full\n".repeat(3), "fits\n".repeat(3)]);
    });
  });

  test("installs get the registries that the user has set", async () => {
    const asked = [];
    const registry = await listen((request, response) => {
      asked.push(`${request.url} ${request.headers.authorization ?? ""}`.trim());
      response.writeHead(404).end("{}");
    });
    const npmrc = join(context.home, ".npmrc");
    writeFileSync(npmrc, `registry=${registry}/npm/\n${registry.slice("http:".length)}/npm/:_authToken=reader\n`);
    onTestFinished(() => rmSync(npmrc));
    const { PATH, DOCKER_HOST, PLANMESH_CACHE, PLANMESH_SANDBOX_IMAGE, PLANMESH_SANDBOX_INSTALL_NETWORK } =
      context.environment;
    const sandbox = await openSandbox({
      kind: context.kind,
      environment: {
        ...{ PATH, DOCKER_HOST, PLANMESH_CACHE, PLANMESH_SANDBOX_IMAGE, PLANMESH_SANDBOX_INSTALL_NETWORK },
        HOME: context.home,
        PIP_INDEX_URL: `${registry}/pip/`,
      },
    });
    const { stdout } = await sandbox.runOnline(shell("npm view a-package; echo $PIP_INDEX_URL"));
    await sandbox.close();
    expect(asked).toEqual(["/npm/a-package Bearer reader"]);
    expect(stdout).toBe(`${registry}/pip/\n`);
  });
}

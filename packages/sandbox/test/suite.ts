import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { PermanentError, TransientError } from "@planmesh/contracts";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { bundleProgram, startProgram } from "../../servers/test/support.ts";
import { openSandbox } from "../src/index.ts";

const MEBIBYTE = 1024 * 1024;
const SECRET = `sk-${randomUUID()}`;

export const patiently = { timeout: 60_000, interval: 20 };
export const shell = (script, more = {}) => ({ argv: ["sh", "-c", script], files: new Map(), ...more });
const python = (script, more = {}) => ({ argv: ["python3", "-c", script], files: new Map(), ...more });

/** A sleep that can be told from every other process of this machine. */
export function markedSleep() {
  const seconds = `600.${Math.floor(Math.random() * 1e9)}`;
  const commandLine = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  return {
    script: `sleep ${seconds}`,
    isRunning: () => readdirSync("/proc").some((pid) => commandLine(pid) === `sleep\0${seconds}\0`),
  };
}

/** Another process with the same kind of sandbox open as `sandbox`. */
export async function startRunner({ kind, environment }, body) {
  const source = `
    import { openSandbox } from "@planmesh/sandbox";
    const sandbox = await openSandbox({ kind: "${kind}", environment: process.env });
    const shell = (script) => ({ argv: ["sh", "-c", script], files: new Map() });
    ${body}`;
  return startProgram(await bundleProgram(source), { env: environment });
}

/** Opens a sandbox for the enclosing tests, as a user who has an API key and a private file. */
export function useSandbox(kind) {
  const context = { kind };
  beforeAll(async () => {
    context.home = mkdtempSync(join(tmpdir(), "planmesh é "));
    writeFileSync(join(context.home, "diary"), SECRET);
    vi.stubEnv("OPENAI_API_KEY", SECRET);
    context.environment = { ...process.env, HOME: context.home, PLANMESH_CACHE: join(context.home, "cache") };
    context.sandbox = await openSandbox(context);
  });
  afterAll(async () => {
    await context.sandbox?.close();
    vi.unstubAllEnvs();
    rmSync(context.home, { recursive: true, force: true });
  });
  return context;
}

export async function listen(answer = (_request, response) => response.end("reached")) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

/** What every sandbox does, even the one that isolates nothing. */
export function commandSuite(context) {
  const run = (command, toolchain) => context.sandbox.run(command, toolchain);

  describe("a command", () => {
    test("gets its files, links, arguments and variables byte for byte", async () => {
      const text = `it's "$(date)" \`x\` \\ é\n😀`;
      const path = `-odd é/${"long".repeat(40)}/a 'b'*\\n.bin`;
      const bytes = Buffer.alloc(5 * MEBIBYTE, Buffer.from(Array.from({ length: 257 }, (_, index) => index)));
      const outcome = await run({
        argv: ["sh", "-c", 'printf %s "$1"; printf %s "$WORD" >&2; cp link copy; exit 3', "sh", text],
        files: new Map([[path, bytes]]),
        links: { link: `./${path}` },
        environment: { WORD: text },
        collect: ["copy", path],
      });
      expect(outcome).toMatchObject({ exitCode: 3, stdout: text, stderr: text });
      expect([bytes.equals(outcome.collected.get("copy")), bytes.equals(outcome.collected.get(path))]).toEqual([
        true,
        true,
      ]);
    });

    test("brings back no missing file, link, folder, pipe or huge file", async () => {
      const script = "ln -s report link; mkdir folder; mkfifo pipe; truncate -s 21M huge; echo done >report";
      const { collected } = await run(shell(script, { collect: ["gone", "link", "folder", "pipe", "huge", "report"] }));
      expect([...collected.keys()]).toEqual(["report"]);
    });

    test("starts in an empty workspace, with standard input closed", async () => {
      await run(shell('touch left "$TMPDIR/left"'));
      const { stdout } = await run(shell('ls; ls "$TMPDIR"; read line || echo closed'));
      expect(stdout).toBe("closed\n");
    });

    test("finds node, npm and python3, and gets 127 for a program that is missing", async () => {
      expect((await run(shell("node -v; npm -v; python3 -V"))).stdout).toMatch(/^v\d+.*\n\d+.*\nPython 3/);
      expect((await run({ argv: ["no-such-program"], files: new Map() })).exitCode).toBe(127);
    });

    test("that never ends is stopped, with its output so far", async () => {
      const sleep = markedSleep();
      const outcome = await run(shell(`echo begun; ${sleep.script}`, { limits: { timeMs: 1500 } }));
      expect(outcome).toMatchObject({ exitCode: null, stoppedBy: "time", stdout: "begun\n" });
      await expect.poll(sleep.isRunning, patiently).toBe(false);
    });

    test("ends on its signal", async () => {
      const [sleep, controller] = [markedSleep(), new AbortController()];
      const outcome = run(shell(sleep.script, { signal: controller.signal }));
      await expect.poll(sleep.isRunning, patiently).toBe(true);
      controller.abort(new Error("cancelled"));
      await expect(outcome).rejects.toThrow("cancelled");
      await expect.poll(sleep.isRunning, patiently).toBe(false);
    });

    test("ends when its sandbox is closed", async () => {
      const [sleep, sandbox] = [markedSleep(), await openSandbox(context)];
      const outcome = sandbox.run(shell(sleep.script)).catch((error) => error);
      await expect.poll(sleep.isRunning, patiently).toBe(true);
      await sandbox.close();
      expect(await outcome).toBeInstanceOf(TransientError);
      await expect.poll(sleep.isRunning, patiently).toBe(false);
    });

    test("keeps the head and tail of 20 MB of output, and any bytes", async () => {
      const script = "printf 'head\\377'; yes é | tr -d '\\n' | head -c 20000000; printf tail";
      const { stdout } = await run(shell(script, { limits: { outputBytes: 1000 } }));
      expect(stdout).toMatch(/^head\uFFFDé{247}\n\[19999009 bytes left out\]\né{248}tail$/);
    });

    test.each([
      { files: new Map([["../x", Buffer.from("")]]) },
      { files: new Map([["/tmp/x", Buffer.from("")]]) },
      { files: new Map([["link/x", Buffer.from("")]]), links: { link: "/tmp" } },
      { files: new Map([["big", Buffer.alloc(9)]]), limits: { diskBytes: 8 } },
      { collect: ["a/../../x"] },
      { environment: { "A B": "" } },
      { argv: [] },
    ])("that is malformed is refused (%#)", async (part) => {
      await expect(run(shell("true", part))).rejects.toBeInstanceOf(PermanentError);
    });
  });

  describe("a toolchain", () => {
    const writing = (word) => async (step, path) => {
      expect((await step(shell(`echo ${word} >>'${path}/mark'`))).exitCode).toBe(0);
    };
    const markOf = async (toolchain) => (await run(shell(`cat '${toolchain.path}/mark'`), toolchain)).stdout;

    test("is installed once, and of two installs that race, one counts for both", async () => {
      const [key, other] = [randomUUID(), await openSandbox(context)];
      const install = vi.fn(async (step, path) => {
        await writing("slow")(step, path);
        await other.toolchain(key, writing("fast"));
      });
      const [toolchain] = await Promise.all([1, 2].map(() => context.sandbox.toolchain(key, install)));
      expect(await markOf(toolchain)).toBe("fast\n");
      expect(await context.sandbox.toolchain(key, install)).toEqual(toolchain);
      expect(install).toHaveBeenCalledTimes(1);
      await other.close();
    });

    test("keeps nothing of an install that failed or was killed", async () => {
      const [key, sleep] = [randomUUID(), markedSleep()];
      const failing = async (step, path) => {
        await writing("failed")(step, path);
        throw new Error("no such package");
      };
      await expect(context.sandbox.toolchain(key, failing)).rejects.toThrow("no such package");
      const runner = await startRunner(
        context,
        `await sandbox.toolchain("${key}", (step, path) => step(shell(\`echo killed >'\${path}/mark'; ${sleep.script}\`)));`,
      );
      await expect.poll(sleep.isRunning, patiently).toBe(true);
      await runner.kill();
      await expect.poll(sleep.isRunning, patiently).toBe(false);
      expect(await markOf(await context.sandbox.toolchain(key, writing("whole")))).toBe("whole\n");
    });
  });
}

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

import { randomUUID } from "node:crypto";
import { PermanentError, TransientError } from "@planmesh/contracts";
import { describe, expect, test, vi } from "vitest";
import { hasProgram, openSandbox, withLayer } from "../src/index.ts";
import { layerOf, MEBIBYTE, markedSleep, POLLING, shell, startRunner } from "./support.ts";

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

    test("can run a file that starts with #!, and a caller can ask what else it can run", async () => {
      const files = new Map(Object.entries({ "bin/tool": Buffer.from("#!/bin/sh\necho ran"), plain: Buffer.from("") }));
      expect((await run(shell("bin/tool; test -x plain || echo plain", { files }))).stdout).toBe("ran\nplain\n");
      const answers = ["node", "no-such-program", "sh; true"].map((name) => hasProgram(context.sandbox, name));
      expect(await Promise.all(answers)).toEqual([true, false, false]);
    });

    test("that never ends is stopped, with its output so far", async () => {
      const sleep = markedSleep();
      const outcome = await run(shell(`echo begun; ${sleep.script}`, { limits: { timeMs: 1500 } }));
      expect(outcome).toMatchObject({ exitCode: null, stoppedBy: "time", stdout: "begun\n" });
      await expect.poll(sleep.isRunning, POLLING).toBe(false);
    });

    test("ends on its signal", async () => {
      const [sleep, controller] = [markedSleep(), new AbortController()];
      const outcome = run(shell(sleep.script, { signal: controller.signal }));
      await expect.poll(sleep.isRunning, POLLING).toBe(true);
      controller.abort(new Error("cancelled"));
      await expect(outcome).rejects.toThrow("cancelled");
      await expect.poll(sleep.isRunning, POLLING).toBe(false);
    });

    test("ends when its sandbox is closed", async () => {
      const [sleep, sandbox] = [markedSleep(), await openSandbox(context)];
      const outcome = sandbox.run(shell(sleep.script)).catch((error) => error);
      await expect.poll(sleep.isRunning, POLLING).toBe(true);
      await sandbox.close();
      expect(await outcome).toBeInstanceOf(TransientError);
      await expect.poll(sleep.isRunning, POLLING).toBe(false);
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

  describe("a layer", () => {
    test("is read once, by any sandbox, and shows at its paths beneath the command's own files", async () => {
      const layer = layerOf({ "src/data/é/a": "1", "src/b": "2", "src/own": "hidden", "gone/c": "hidden" });
      const files = new Map([["src/own", Buffer.from("3")]]);
      const script = "cat src/data/é/a src/b src/own; test -e gone/c || echo 4 >src/new; cat src/new";
      const command = shell(script, { files, links: { gone: "nowhere" } });
      const other = await openSandbox(context);
      for (const sandbox of [context.sandbox, other]) {
        expect(await withLayer(sandbox, layer).run(command)).toMatchObject({ stdout: "1234\n", stderr: "" });
      }
      await other.close();
      expect(layer.read).toHaveBeenCalledTimes(1);
    });

    test("with a path that leads out, or one that it does not hold, is refused", async () => {
      for (const layer of [layerOf({ "../a": "" }), { ...layerOf({}), paths: ["a"] }]) {
        await expect(run(shell("true", { layer }))).rejects.toBeInstanceOf(PermanentError);
      }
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
      await expect.poll(sleep.isRunning, POLLING).toBe(true);
      await runner.kill();
      await expect.poll(sleep.isRunning, POLLING).toBe(false);
      expect(await markOf(await context.sandbox.toolchain(key, writing("whole")))).toBe("whole\n");
    });
  });
}

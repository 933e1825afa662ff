import { chmodSync, chownSync, copyFileSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HaltError, InputError } from "@planmesh/contracts";
import { findProgram } from "@planmesh/processes";
import { expect, onTestFinished, test, vi } from "vitest";
import { bundleProgram, startProgram, temporaryFolder } from "../../servers/test/support.ts";
import { openSandbox } from "../src/index.ts";
import { commandSuite } from "./command-suite.ts";
import { isolationSuite } from "./isolation-suite.ts";
import { layerOf, shell, useSandbox } from "./support.ts";

const context = useSandbox("bubblewrap");
commandSuite(context);
isolationSuite(context);

function pathWithOnly(...programs) {
  const folder = temporaryFolder();
  for (const name of programs) symlinkSync(findProgram(name, process.env), join(folder, name));
  return folder;
}

test("a new layer removes those beyond the latest four that are not in use", async () => {
  const PLANMESH_CACHE = temporaryFolder();
  const sandbox = await openSandbox({ kind: "bubblewrap", environment: { ...context.environment, PLANMESH_CACHE } });
  const layers = Array.from({ length: 6 }, () => layerOf({ a: "" }));
  const count = () => readdirSync(join(PLANMESH_CACHE, "bubblewrap")).filter((name) => /^layer-.*\./.test(name)).length;
  for (const layer of layers.slice(1)) await sandbox.run(shell("true", { layer }));
  expect(count()).toBe(5);
  vi.setSystemTime(Date.now() + 2 * 3_600_000);
  onTestFinished(() => void vi.useRealTimers());
  await sandbox.run(shell("true", { layer: layers[0] }));
  expect(count()).toBe(4);
  for (const layer of [layers[5], layers[1]]) await sandbox.run(shell("true", { layer }));
  expect([layers[5].read.mock.calls.length, layers[1].read.mock.calls.length]).toEqual([1, 2]);
});

test("without Python, only Python commands are refused", async () => {
  const PATH = pathWithOnly("bwrap", "prlimit", "setpriv", "npm");
  const sandbox = await openSandbox({ environment: { PATH, DOCKER_HOST: `unix://${PATH}/absent.sock` } });
  expect(sandbox.kind).toBe("bubblewrap");
  expect((await sandbox.run(shell("node -p 6*7"))).stdout).toBe("42\n");
  await expect(sandbox.run({ argv: ["python3"], files: new Map() })).rejects.toBeInstanceOf(HaltError);
});

test("a PLANMESH_PYTHON that is no Python is refused by name", async () => {
  const environment = { ...process.env, PLANMESH_PYTHON: "/bin/false" };
  await expect(openSandbox({ kind: "bubblewrap", environment })).rejects.toThrow(/PLANMESH_PYTHON is "\/bin\/false"/);
});

test("with no sandbox that can start, the error names each fix", async () => {
  const folder = pathWithOnly("prlimit", "setpriv");
  const environment = { PATH: folder, HOME: folder, DOCKER_HOST: `unix://${folder}/absent.sock` };
  const missing = await openSandbox({ environment }).catch((error) => error);
  expect(missing).toBeInstanceOf(InputError);
  expect(missing.message).toMatch(/needs bwrap\. Install it.*absent\.sock.*--sandbox none/s);

  const forbidden = '[ "$1" = --version ] || { echo "setting up uid map: Permission denied" >&2; exit 1; }';
  writeFileSync(join(folder, "bwrap"), `#!/bin/sh\n${forbidden}\n`, { mode: 0o755 });
  await expect(openSandbox({ environment })).rejects.toThrow(/uid map: Permission denied.*sysctl/s);
});

test("a user other than root, whose Node is in a home with spaces and accents, shows the code only that", async () => {
  const home = temporaryFolder();
  const node = join(home, ".nvm/bin/node");
  mkdirSync(join(home, ".nvm/bin"), { recursive: true });
  copyFileSync(process.execPath, node);
  chmodSync(node, 0o755);
  writeFileSync(join(home, "diary"), "");
  const user = process.getuid() === 0 ? { uid: 4321, gid: 4321 } : {};
  if (user.uid) chownSync(home, user.uid, user.gid);
  const bundle = await bundleProgram(`
    import { openSandbox } from "@planmesh/sandbox";
    const sandbox = await openSandbox({ kind: "bubblewrap", environment: process.env });
    const shell = (script, limits) => ({ argv: ["sh", "-c", script], files: new Map(), limits });
    const toolchain = await sandbox.toolchain("key", (step) => step(shell("echo installed >/toolchain/mark")));
    console.log(JSON.stringify([
      await sandbox.run(shell(\`cat /toolchain/mark; node -p process.execPath; ls -A '${home}'\`), toolchain),
      await sandbox.run(shell("node -e 'held = Buffer.alloc(2e8, 1); setInterval(() => {}, 1000)'", { memoryBytes: 1e8 })),
    ]));`);
  const program = startProgram(bundle, { node, ...user, cwd: home, env: { HOME: home, PATH: "/usr/bin:/bin" } });
  expect(await program.next()).toMatchObject([{ stdout: `installed\n${node}\n.nvm\n` }, { stoppedBy: "memory" }]);
  expect(readdirSync(join(home, ".cache/planmesh"))).toEqual(["bubblewrap"]);
});

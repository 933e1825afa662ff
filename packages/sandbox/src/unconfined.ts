import { spawn } from "node:child_process";
import { once } from "node:events";
import { lstat, mkdir, mkdtemp, readFile, realpath, rm, symlink, writeFile } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { messageOf, TransientError } from "@planmesh/contracts";
import { killIfAlive } from "@planmesh/processes";
import type { Environment } from "@planmesh/settings";
import { BoundedOutput } from "./bounded-output.ts";
import { FolderStore } from "./folder-store.ts";
import { CONTAINER_LAYOUT, type Launch, modeOf, prepareLaunch } from "./launch.ts";
import { MAX_COLLECTED_BYTES } from "./limits.ts";
import { readRegistrySettings } from "./registry-settings.ts";
import { Running } from "./running.ts";
import { checkRuntime, findRuntimes } from "./runtimes.ts";
import type { Command, CommandResult, Sandbox } from "./sandbox.ts";
import { sandboxOn } from "./toolchains.ts";

/** A child that left the process group may hold the output open for ever. */
const OUTPUT_GRACE_MS = 500;
/** Descriptor 3 closes when Planmesh dies, and the group is then killed. */
const LAUNCH = '((read -r _; kill -9 0) <&3 >/dev/null 2>&1 &); exec "$@" 3<&-';

/** No isolation: only a cleared environment, a temporary workspace, and limits on time and output. */
export async function openUnconfined(environment: Environment): Promise<Sandbox> {
  const runtimes = await findRuntimes(environment);
  const store = new FolderStore(environment, "none");
  const running = new Running();

  async function execute(command: Command, online: boolean): Promise<CommandResult> {
    checkRuntime(command, runtimes);
    const downloads = online ? await store.downloads() : "";
    const root = await realpath(await mkdtemp(join(tmpdir(), "planmesh-")));
    try {
      const layout = { ...CONTAINER_LAYOUT, temporary: join(root, "tmp"), home: join(root, "home"), downloads };
      const registry = online ? readRegistrySettings(environment) : undefined;
      const launch = prepareLaunch(command, { ...runtimes, layout, registry });
      const workspace = join(root, "workspace");
      await Promise.all([mkdir(workspace), mkdir(layout.temporary)]);
      for (const [path, text] of launch.homeFiles)
        await writeFile(await placed(layout.home, path), text, { mode: 0o700 });
      for (const [path, bytes] of command.files) {
        await writeFile(await placed(workspace, path), bytes, { mode: modeOf(bytes) });
      }
      for (const [path, to] of Object.entries(command.links ?? {})) await symlink(to, await placed(workspace, path));
      return await runInGroup(launch, workspace, running);
    } finally {
      await rm(root, { recursive: true, force: true }).catch(() => undefined);
    }
  }

  return sandboxOn({ kind: "none", store, identity: runtimes.identity, execute, close: () => running.close() });
}

async function placed(folder: string, path: string): Promise<string> {
  await mkdir(dirname(join(folder, path)), { recursive: true });
  return join(folder, path);
}

async function runInGroup(launch: Launch, workspace: string, running: Running): Promise<CommandResult> {
  const child = spawn("/bin/sh", ["-c", LAUNCH, "sandbox", ...launch.command.argv], {
    cwd: workspace,
    env: launch.variables,
    detached: true,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const [stdout, stderr] = [new BoundedOutput(launch.limits.outputBytes), new BoundedOutput(launch.limits.outputBytes)];
  child.stdout?.pipe(stdout);
  child.stderr?.pipe(stderr);
  const kill = (): void => {
    if (child.pid) killIfAlive(-child.pid);
  };
  child.once("exit", () => {
    kill();
    setTimeout(() => {
      for (const stream of child.stdio) stream?.destroy();
    }, OUTPUT_GRACE_MS).unref();
  });
  const ended = once(child, "close").catch((error: unknown) => {
    throw new TransientError(`The command did not start: ${messageOf(error)}`);
  });
  const stoppedBy = await running.wait(launch, { ended, kill });
  const output = { stdout: stdout.text(), stderr: stderr.text() };
  if (stoppedBy) return { exitCode: null, stoppedBy, ...output, collected: new Map() };
  const exitCode = child.signalCode ? 128 + constants.signals[child.signalCode] : child.exitCode;
  return { exitCode, ...output, collected: await collect(workspace, launch.command.collect ?? []) };
}

async function collect(workspace: string, paths: readonly string[]): Promise<Map<string, Uint8Array>> {
  const collected = new Map<string, Uint8Array>();
  for (const path of paths) {
    const file = join(workspace, path);
    const status = await lstat(file).catch(() => undefined);
    if (!status?.isFile() || status.size > MAX_COLLECTED_BYTES) continue;
    const bytes = await readFile(file).catch(() => undefined);
    if (bytes) collected.set(path, bytes);
  }
  return collected;
}

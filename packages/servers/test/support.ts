import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { build } from "esbuild";
import { onTestFinished } from "vitest";
import { libraryOptions } from "../../../infra/build/libraries.mjs";

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "planmesh é "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

const rawText = {
  name: "raw-text",
  setup(bundler) {
    bundler.onLoad({ filter: /\.(sh|py)$/ }, ({ path }) => ({ contents: readFileSync(path), loader: "text" }));
  },
};

/** Bundles a program that imports this repository's packages, so that a test can run it as a process of its own. */
export async function bundleProgram(source) {
  const { outputFiles } = await build({
    ...libraryOptions,
    stdin: { contents: source, resolveDir: dirname(import.meta.filename) },
    banner: { js: 'import { createRequire } from "node:module"; const require = createRequire("/");' },
    bundle: true,
    platform: "node",
    format: "esm",
    write: false,
    plugins: [rawText],
  });
  return outputFiles[0].text;
}

/** Starts a bundled program in a process group of its own. `next` gives its next line of output, as JSON. */
export function startProgram(bundle, { node = process.execPath, ...options } = {}) {
  const child = spawn(node, ["--input-type=module"], {
    detached: true,
    stdio: ["pipe", "pipe", "inherit"],
    ...options,
  });
  child.stdin.end(bundle);
  const exited = once(child, "exit");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const kill = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  onTestFinished(kill);
  return { pid: child.pid, kill, next: async () => JSON.parse((await lines.next()).value) };
}

/** Sends text to a server, and returns what it has said once that matches `until`. */
export async function talk(url, text, until) {
  const { hostname, port } = new URL(url);
  const socket = connect(Number(port), hostname);
  socket.write(text);
  let heard = "";
  for await (const chunk of socket) {
    heard += chunk;
    if (until.test(heard)) break;
  }
  return heard;
}

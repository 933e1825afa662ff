import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const PLANMESH = process.env.PLANMESH_BUNDLE ?? resolve(import.meta.dirname, "../../dist/planmesh.js");

const scratch: string[] = [];

/** Removes the folders that `temporaryFolder` has made. */
export function removeTemporaryFolders() {
  for (const folder of scratch.splice(0)) rmSync(folder, { recursive: true, force: true });
}

/** A new folder, with these files in it. */
export function temporaryFolder(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "planmesh-test-"));
  scratch.push(folder);
  for (const [path, content] of Object.entries(files)) write(folder, path, content);
  return folder;
}

export function write(folder: string, path: string, content: string | Uint8Array) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), content);
}

export function read(folder: string, path: string) {
  return readFileSync(join(folder, path), "utf8");
}

export function edit(folder: string, path: string, from: string | RegExp, to: string) {
  const text = read(folder, path);
  if (text.search(typeof from === "string" ? from.replaceAll(/[^\w\s]/g, "\\$&") : from) < 0)
    throw new Error(`${path} has no ${from}`);
  write(folder, path, text.replace(from, to));
}

/** The machine's environment, without any setting of Planmesh, of a model or of a server. */
export function cleanEnvironment() {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(OPENAI|NATS|REDIS|PLANMESH_(?!CACHE|PYTHON|SANDBOX))/.test(name),
  );
  return { ...Object.fromEntries(kept), XDG_CONFIG_HOME: join(tmpdir(), "planmesh-no-configuration") };
}

export interface Invocation {
  cwd: string;
  environment?: Record<string, string | undefined>;
  input?: string;
}

/** Starts the built command. `ended` gives its status, both outputs, and the two together as `text`. */
export function startPlanmesh(words: string[], { cwd, environment, input = "" }: Invocation) {
  const child = spawn(process.execPath, [PLANMESH, ...words], { cwd, env: { ...cleanEnvironment(), ...environment } });
  child.stdin.on("error", () => {}).end(input);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended = new Promise<{ status: number | null; stdout: string; stderr: string; text: string }>((done) =>
    child.on("close", (status) => done({ status, ...output, text: output.stderr + output.stdout })),
  );
  /** Resolves with the match once the output holds it. */
  const printed = (pattern: RegExp) =>
    new Promise<RegExpExecArray>((done, fail) => {
      const look = () => {
        const match = pattern.exec(output.stderr + output.stdout);
        if (!match) return;
        for (const stream of [child.stdout, child.stderr]) stream.off("data", look);
        done(match);
      };
      for (const stream of [child.stdout, child.stderr]) stream.on("data", look);
      look();
      void ended.then(({ text }) => fail(new Error(`It ended without printing ${pattern}:\n${text}`)));
    });
  return { child, ended, printed };
}

export function planmesh(words: string[], invocation: Invocation) {
  return startPlanmesh(words, invocation).ended;
}

export function git(folder: string, ...words: string[]) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost"];
  return execFileSync("git", [...identity, ...words], { cwd: folder, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

/** Runs a built Python project's module, outside Planmesh. */
export function runPython(folder: string, module: string, input = "") {
  const env = { ...process.env, PYTHONPATH: "src", PYTHONDONTWRITEBYTECODE: "1" };
  return execFileSync("python3", ["-m", module], { cwd: folder, env, input, encoding: "utf8" }).trim();
}

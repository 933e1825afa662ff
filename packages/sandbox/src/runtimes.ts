import { execFile } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { HaltError, InputError } from "@planmesh/contracts";
import { findProgram, installCommand } from "@planmesh/processes";
import type { Environment } from "@planmesh/settings";
import { findCompilers, librariesIn } from "./compilers.ts";
import describePython from "./describe-python.py?raw";
import type { Command, Sandbox } from "./sandbox.ts";

/** The machine's real Node, Python and compilers, behind whatever shims and links a version manager puts on the PATH. */
export interface Runtimes {
  programs: Record<string, string>;
  programFolders: string[];
  /** The files and folders that those programs need. */
  paths: string[];
  /** The folder whose `include` has Node's headers, which native add-ons are built against. */
  nodePrefix: string | undefined;
  /** Changes when toolchains made with these runtimes would no longer work. */
  identity: string;
}

interface Python {
  executable: string;
  prefix: string;
  version: string;
}

const PYTHON_NAMES = ["python3", "python3.14", "python3.13", "python3.12", "python3.11", "python3.10"];

export async function findRuntimes(environment: Environment): Promise<Runtimes> {
  const node = realpathSync(process.execPath);
  const programs: Record<string, string> = { node };
  const paths = [node];
  const libraries = resolve(node, "../../lib");
  if (existsSync(libraries) && readdirSync(libraries).some((name) => name.startsWith("libnode"))) paths.push(libraries);

  const npm = [join(dirname(node), "npm"), join(libraries, "node_modules/npm/bin/npm-cli.js")]
    .concat(findProgram("npm", environment) ?? [])
    .filter(existsSync)
    .map((path) => realpathSync(path))
    .find((path) => path.endsWith("npm-cli.js"));
  if (npm) {
    Object.assign(programs, { npm, npx: join(dirname(npm), "npx-cli.js") });
    paths.push(resolve(npm, "../.."));
    const gyp = resolve(npm, "../../node_modules/node-gyp/bin/node-gyp.js");
    if (existsSync(gyp)) programs["node-gyp"] = gyp;
  }
  const headers = resolve(node, "../../include/node");
  paths.push(headers);

  const [python, compilers] = await Promise.all([findPython(environment), findCompilers(environment)]);
  for (const compiler of compilers) {
    Object.assign(programs, compiler.programs);
    paths.push(...compiler.paths);
  }
  if (python) {
    programs.python3 = python.executable;
    paths.push(python.executable, ...librariesIn(python.prefix));
  }
  if (environment.PLANMESH_CHROMIUM) {
    const chosen = resolve(environment.PLANMESH_CHROMIUM);
    const browser = existsSync(chosen) ? realpathSync(chosen) : chosen;
    programs.chromium = browser;
    // Its folder is shown only if that is the browser's own.
    paths.push(existsSync(join(dirname(browser), "icudtl.dat")) ? dirname(browser) : browser);
  }
  const versions = [process.versions.modules, python?.version, ...compilers.flatMap(({ version }) => version ?? [])];
  return {
    programs,
    programFolders: compilers.flatMap(({ folder }) => folder ?? []),
    paths: [...new Set(paths)].filter(existsSync),
    nodePrefix: existsSync(headers) ? resolve(node, "../..") : undefined,
    identity: JSON.stringify([process.arch, python?.executable, ...versions]),
  };
}

/** A missing runtime stops only the commands that need it. */
export function checkRuntime({ argv: [program], pathPrefix }: Command, { programs }: Runtimes): void {
  if (pathPrefix?.length) return;
  if (program === "python3" && !programs.python3) {
    throw new HaltError(
      `Python projects need Python 3.10 or later with venv. Run \`${installCommand("python3")}\`, or set PLANMESH_PYTHON.`,
    );
  }
  if (program === "npm" && !programs.npm) {
    throw new HaltError("TypeScript projects need npm, which is neither beside Node nor on the PATH. Install it.");
  }
}

/** Whether commands in this sandbox find the program on their PATH. */
export async function hasProgram(sandbox: Sandbox, program: string): Promise<boolean> {
  const { exitCode } = await sandbox.run({ argv: ["sh", "-c", 'command -v -- "$1"', "sh", program], files: new Map() });
  return exitCode === 0;
}

async function findPython(environment: Environment): Promise<Python | undefined> {
  const chosen = environment.PLANMESH_PYTHON;
  if (chosen) {
    const python = await describe(chosen.includes("/") ? resolve(chosen) : chosen, environment);
    if (python) return python;
    throw new InputError(`PLANMESH_PYTHON is "${chosen}", which is not Python 3.10 or later with venv and ensurepip.`);
  }
  const folders = (environment.PATH ?? "").split(delimiter).filter(Boolean);
  const candidates = PYTHON_NAMES.flatMap((name) => folders.map((folder) => resolve(folder, name)));
  for (const candidate of candidates.filter(existsSync)) {
    const python = await describe(candidate, environment);
    if (python) return python;
  }
  return undefined;
}

async function describe(program: string, environment: Environment): Promise<Python | undefined> {
  try {
    const options = { env: environment, timeout: 30_000 };
    return JSON.parse((await promisify(execFile)(program, ["-I", "-c", describePython], options)).stdout);
  } catch {
    return undefined;
  }
}

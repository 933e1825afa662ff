import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { findProgram } from "@planmesh/processes";
import type { Environment } from "@planmesh/settings";
import { CONTAINER_LAYOUT } from "./launch.ts";

/** Programs that were installed together, with the files and folders that they need. */
export interface Installation {
  programs?: Record<string, string>;
  /** For the PATH. A shell script in front of `rustc` would drop variables such as `CARGO_BIN_EXE_my-tool`. */
  folder?: string;
  paths: string[];
  version?: string;
}

const RUST_PROGRAMS = ["cargo", "rustc", "rustdoc", "rustfmt", "cargo-fmt", "cargo-clippy", "clippy-driver"];
const BUILD_TOOLS = ["make", "cc", "c++", "gcc", "g++", "git"];

/** The machine's Go, Rust and C tools, where it has them. */
export async function findCompilers(environment: Environment): Promise<Installation[]> {
  const found = await Promise.all([findGo(environment), findRust(environment)]);
  return [...found, ...BUILD_TOOLS.map((name) => findBuildTool(name, environment))].filter((one) => one !== undefined);
}

async function findGo(environment: Environment): Promise<Installation | undefined> {
  const go = findProgram("go", environment);
  const [root, version = ""] = await ask(go, ["env", "GOROOT", "GOVERSION"], { ...environment, GOTOOLCHAIN: "local" });
  return root ? { folder: join(root, "bin"), paths: [root], version } : undefined;
}

async function findRust(environment: Environment): Promise<Installation | undefined> {
  const rustc = findProgram("rustc", environment);
  // rustup keeps its toolchains beside its shims, in a home that need not be this process's.
  const beside = resolve(rustc ?? "/", "../../../.rustup");
  const settings = { ...(existsSync(beside) && { RUSTUP_HOME: beside }), ...environment, RUSTUP_AUTO_INSTALL: "0" };
  const [[root], [version = ""]] = await Promise.all([
    ask(rustc, ["--print", "sysroot"], settings),
    ask(rustc, ["--version"], settings),
  ]);
  if (!root) return undefined;
  const folder = join(root, "bin");
  return { folder, paths: [...RUST_PROGRAMS.map((name) => join(folder, name)), ...librariesIn(root)], version };
}

/** Only one that the system's own folders lack, since every sandbox shows those. */
function findBuildTool(name: string, environment: Environment): Installation | undefined {
  const found = findProgram(name, environment);
  if (!found || CONTAINER_LAYOUT.systemPath.split(":").some((at) => existsSync(join(at, name)))) return undefined;
  const real = realpathSync(found);
  return { programs: { [name]: real }, paths: [real, ...librariesIn(resolve(real, "../.."))] };
}

export function librariesIn(prefix: string): string[] {
  return ["lib", "lib64", "libexec", "include"].map((name) => join(prefix, name));
}

/** The lines that a program prints, or none if it fails. It is asked outside any project, which could choose its version. */
async function ask(program: string | undefined, args: string[], env: Environment): Promise<string[]> {
  if (!program) return [];
  const answer = promisify(execFile)(program, args, { cwd: "/", env, timeout: 30_000 });
  return answer.then(({ stdout }) => stdout.trim().split("\n")).catch(() => []);
}

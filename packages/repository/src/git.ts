import { spawn } from "node:child_process";
import { buffer, text } from "node:stream/consumers";
import { InputError, PlanmeshError } from "@planmesh/contracts";

export interface GitResult {
  ok: boolean;
  output: Buffer;
  complaint: string;
}

/** A file in a tree or in the index. */
export interface Entry {
  mode: string;
  id: string;
}

export const SUBMODULE_MODE = "160000";
export const GIT_MISSING = "git is not installed. Run planmesh doctor for the command that installs it.";
const OWN_IDENTITY = { NAME: "Planmesh", EMAIL: "planmesh@localhost" };

/** Hooks may be files of the project, or run them, and what a model wrote runs only in the sandbox. */
const SETTINGS = ["core.hooksPath=/dev/null", "core.safecrlf=false"];

export function gitEnvironment(): NodeJS.ProcessEnv {
  return {
    ...process.env,
    // Inside a git hook, these would point every command at another repository.
    GIT_DIR: undefined,
    GIT_INDEX_FILE: undefined,
    GIT_WORK_TREE: undefined,
    GIT_LITERAL_PATHSPECS: "1",
    GIT_OPTIONAL_LOCKS: "0",
    LANGUAGE: "en",
  };
}

/** Paths as `-z --stdin` takes them. */
export function terminated(paths: Iterable<string>): string {
  return [...paths].map((path) => `${path}\0`).join("");
}

/** The folders that hold a relative path, nearest first. */
export function foldersAbove(path: string): string[] {
  const names = path.split("/");
  return names.slice(1).map((_, up) => names.slice(0, -1 - up).join("/"));
}

/** Git in one folder. Paths are literal, and relative to that folder. */
export class Git {
  constructor(
    readonly folder: string,
    private readonly environment = gitEnvironment(),
    private readonly settings: readonly string[] = SETTINGS,
  ) {}

  with(environment: NodeJS.ProcessEnv, ...settings: string[]): Git {
    return new Git(this.folder, { ...this.environment, ...environment }, [...this.settings, ...settings]);
  }

  async attempt(words: readonly string[], input?: Uint8Array | string): Promise<GitResult> {
    const child = spawn("git", [...this.settings.flatMap((setting) => ["-c", setting]), ...words], {
      cwd: this.folder,
      env: this.environment,
      // Ctrl-C must not cut git short, but a signing key's passphrase is asked for on the terminal.
      detached: !words.includes("--gpg-sign"),
    });
    const exited = new Promise<number | null>((resolve, reject) => {
      child.on("close", resolve);
      child.on("error", () => reject(new InputError(GIT_MISSING)));
    });
    child.stdin.on("error", () => {}).end(input);
    const [code, output, complaint] = await Promise.all([exited, buffer(child.stdout), text(child.stderr)]);
    return { ok: code === 0, output, complaint: complaint.trim() };
  }

  async bytes(words: readonly string[], input?: Uint8Array | string): Promise<Buffer> {
    const { ok, output, complaint } = await this.attempt(words, input);
    if (!ok) throw new PlanmeshError(`git ${words[0]} failed: ${complaint}`);
    return output;
  }

  async run(words: readonly string[], input?: Uint8Array | string): Promise<string> {
    return (await this.bytes(words, input)).toString().trimEnd();
  }

  /** The output, or undefined where the command fails. */
  async ask(...words: string[]): Promise<string | undefined> {
    const { ok, output } = await this.attempt(words);
    return ok ? output.toString().trimEnd() : undefined;
  }

  async paths(...words: string[]): Promise<string[]> {
    return (await this.run(words)).split("\0").filter(Boolean);
  }

  /** The paths at which two commits differ. */
  differing(from: string, to: string): Promise<string[]> {
    return this.paths("diff-tree", "-r", "--relative", "--name-only", "-z", from, to, "--");
  }

  resolve(name: string): Promise<string | undefined> {
    return this.ask("rev-parse", "--verify", "--quiet", name);
  }

  head(): Promise<string | undefined> {
    return this.resolve("HEAD");
  }

  /** The branch that is checked out, as `refs/heads/NAME`; or `HEAD`, where that is detached. */
  async currentRef(): Promise<string> {
    return (await this.ask("symbolic-ref", "--quiet", "HEAD")) ?? "HEAD";
  }

  async contains(descendant: string, commit: string): Promise<boolean> {
    return (await this.attempt(["merge-base", "--is-ancestor", commit, descendant])).ok;
  }

  async isOn(setting: string): Promise<boolean> {
    return (await this.ask("config", "--type=bool", "--get", setting)) === "true";
  }

  async tree(commit: string | undefined): Promise<Map<string, Entry>> {
    return commit ? entriesOf(await this.paths("ls-tree", "-r", "-z", commit), 2) : new Map();
  }

  async index(): Promise<Map<string, Entry>> {
    return entriesOf(await this.paths("ls-files", "--stage", "-z"), 1);
  }

  /** The values of one attribute, for those of `paths` that have it. */
  async attribute(name: string, paths: readonly string[]): Promise<Map<string, string>> {
    const values = new Map<string, string>();
    if (paths.length === 0) return values;
    const fields = (await this.run(["check-attr", "-z", "--stdin", name], terminated(paths))).split("\0");
    for (const [at, path] of paths.entries()) {
      const value = fields[at * 3 + 2] as string;
      if (value !== "unspecified" && value !== "unset") values.set(path, value);
    }
    return values;
  }

  /** Those of `paths` that an ignore rule matches, tracked or not. */
  async ignored(paths: readonly string[]): Promise<Set<string>> {
    if (paths.length === 0) return new Set();
    const { ok, output, complaint } = await this.with({ GIT_LITERAL_PATHSPECS: undefined }).attempt(
      ["check-ignore", "--no-index", "-z", "--stdin"],
      terminated(paths.map((path) => `./${path}`)),
    );
    if (!ok && complaint.includes("fatal:")) throw new PlanmeshError(`git check-ignore failed: ${complaint}`);
    const matched = output.toString().split("\0").filter(Boolean);
    return new Set(matched.map((path) => path.slice("./".length)));
  }

  /** Gives Planmesh's name to a user who has none in git. */
  async identity(): Promise<void> {
    for (const role of ["AUTHOR", "COMMITTER"]) {
      if (await this.with({}, "user.useConfigOnly=true").ask("var", `GIT_${role}_IDENT`)) continue;
      for (const [key, value] of Object.entries(OWN_IDENTITY)) this.environment[`GIT_${role}_${key}`] = value;
    }
  }

  /** The files that differ from the last commit, or that are in none and not ignored. */
  async uncommitted(paths: readonly string[]): Promise<Set<string>> {
    const [prefix, lines] = await Promise.all([
      this.run(["rev-parse", "--show-prefix"]),
      this.paths("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", "."),
    ]);
    const changed = new Set(lines.map((line) => line.slice("XY ".length + prefix.length)));
    return new Set(changed.size === 0 ? [] : paths.filter((path) => changed.has(path)));
  }
}

function entriesOf(lines: readonly string[], idField: number): Map<string, Entry> {
  return new Map(
    lines.map((line) => {
      const tab = line.indexOf("\t");
      const fields = line.slice(0, tab).split(" ");
      return [line.slice(tab + 1), { mode: fields[0] as string, id: fields[idField] as string }];
    }),
  );
}

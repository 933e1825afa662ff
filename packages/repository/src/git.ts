import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { GRAPH_FILE, InputError, PlanmeshError } from "@planmesh/contracts";

export interface GitResult {
  ok: boolean;
  output: Buffer;
  complaint: string;
}

const OWN_IDENTITY = { NAME: "Planmesh", EMAIL: "planmesh@localhost" };

/** Git in one folder. Paths are literal, and relative to that folder. */
export class Git {
  /** Inside a git hook, these would point every command at another repository. */
  private readonly environment: NodeJS.ProcessEnv = {
    ...process.env,
    GIT_DIR: undefined,
    GIT_INDEX_FILE: undefined,
    GIT_WORK_TREE: undefined,
    GIT_LITERAL_PATHSPECS: "1",
  };

  constructor(readonly folder: string) {}

  async attempt(words: readonly string[], input?: Uint8Array | string): Promise<GitResult> {
    const child = spawn("git", words, { cwd: this.folder, env: this.environment, detached: true });
    const exited = new Promise<number | null>((resolve, reject) => {
      child.on("close", resolve);
      child.on("error", () =>
        reject(new InputError("git is not installed. Run planmesh doctor for the command that installs it.")),
      );
    });
    child.stdin.on("error", () => {}).end(input);
    const [code, output, complaint] = await Promise.all([exited, buffer(child.stdout), text(child.stderr)]);
    return { ok: code === 0, output, complaint };
  }

  async run(words: readonly string[], input?: Uint8Array | string): Promise<string> {
    const { ok, output, complaint } = await this.attempt(words, input);
    if (!ok) throw new PlanmeshError(`git ${words[0]} failed in ${this.folder}: ${complaint.trim()}`);
    return output.toString().trimEnd();
  }

  /** The output, or undefined where the command fails. */
  async ask(...words: string[]): Promise<string | undefined> {
    const { ok, output } = await this.attempt(words);
    return ok ? output.toString().trimEnd() : undefined;
  }

  async paths(...words: string[]): Promise<string[]> {
    return (await this.run(words)).split("\0").filter(Boolean);
  }

  /** The paths that `git diff` with these words would show. */
  differing(...words: string[]): Promise<string[]> {
    return this.paths("diff", "--relative", "--no-renames", "--name-only", "-z", ...words, "--");
  }

  /** The folder is a repository, or a project that an enclosing repository tracks. */
  async isRepository(): Promise<boolean> {
    if (existsSync(join(this.folder, ".git"))) return true;
    return existsSync(join(this.folder, GRAPH_FILE)) && Boolean(await this.ask("ls-files", "--", GRAPH_FILE));
  }

  head(): Promise<string | undefined> {
    return this.ask("rev-parse", "--verify", "--quiet", "HEAD");
  }

  /** The committer and the time, as a commit holds them. A user with no identity gets Planmesh's. */
  async identity(): Promise<string> {
    const own = await this.ask("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT");
    if (own) return own;
    for (const [key, value] of Object.entries(OWN_IDENTITY)) this.environment[`GIT_COMMITTER_${key}`] = value;
    return this.run(["var", "GIT_COMMITTER_IDENT"]);
  }

  /** The files that differ from the last commit or are in none, ignored ones included. */
  async uncommitted(paths: readonly string[]): Promise<Set<string>> {
    if (!(await this.head())) return new Set(paths);
    const [committed, changed] = await Promise.all([
      this.paths("ls-tree", "-r", "-z", "--name-only", "HEAD"),
      this.differing("HEAD"),
    ]);
    const [known, differing] = [new Set(committed), new Set(changed)];
    return new Set(paths.filter((path) => !known.has(path) || differing.has(path)));
  }
}

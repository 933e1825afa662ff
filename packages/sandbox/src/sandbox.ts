export type SandboxKind = "bubblewrap" | "docker" | "none";

export type ServiceName = "postgres" | "redis" | "chromium";

/** Files by path relative to the workspace. */
export type Files = ReadonlyMap<string, Uint8Array>;

export interface Limits {
  timeMs: number;
  memoryBytes: number;
  processes: number;
  diskBytes: number;
  /** For each of standard output and standard error; the head and the tail are kept. */
  outputBytes: number;
}

/** Installed packages, kept between runs and between builds. Only the sandbox that made it can use it. */
export interface Toolchain {
  key: string;
  /** Where commands see it, read-only. The same path during the install and in every run. */
  path: string;
}

/** Workspace files that are stored once, and then shown read-only to each command that names them. */
export interface Layer {
  /** Stands for its paths and their contents. */
  key: string;
  paths: readonly string[];
  /** Called only when the cache lacks the key. */
  read(): AsyncIterable<readonly [path: string, bytes: Uint8Array]>;
}

export interface Command {
  /** The program is looked up on a PATH that holds `pathPrefix`, then the sandbox's runtimes (`node`, `python3`, `go`, …). */
  argv: readonly string[];
  /** The workspace, which is the working folder. It is writable and is gone after the run. `#!` makes a file executable. */
  files: Files;
  /** Symbolic links to make in the workspace, such as `node_modules`, by path. */
  links?: Readonly<Record<string, string>>;
  /** More of the workspace, for `run`. Where it shares a path with `files` or `links`, those win. */
  layer?: Layer | undefined;
  pathPrefix?: readonly string[];
  /** Added to a minimal environment. Nothing of the caller's is passed on. */
  environment?: Readonly<Record<string, string>>;
  /** For `run`: servers that start afresh, in DATABASE_URL and REDIS_URL; and, if there is one, a browser in CHROMIUM. */
  services?: readonly ServiceName[];
  /** Workspace files to bring back. Missing ones, links and those over 20 MB are left out. */
  collect?: readonly string[];
  limits?: Partial<Limits>;
  signal?: AbortSignal;
}

export interface CommandResult {
  exitCode: number | null;
  /** The limit that ended the command, if one did. */
  stoppedBy?: "time" | "memory";
  stdout: string;
  stderr: string;
  collected: Map<string, Uint8Array>;
}

/** Runs a command with the network and the machine's registry settings, and with the toolchain's folder writable. */
export type InstallStep = (command: Command) => Promise<CommandResult>;

/** Runs untrusted commands. A fault of the sandbox itself is a `TransientError`, never an `CommandResult`. */
export interface Sandbox {
  readonly kind: SandboxKind;
  /** No network, no secrets, closed standard input. Every process that the command started ends with it. */
  run(command: Command, toolchain?: Toolchain): Promise<CommandResult>;
  /** Like an install step with no toolchain: for asking a registry, as when pinning versions. */
  runOnline(command: Command): Promise<CommandResult>;
  /**
   * The toolchain named by `key`, filled by `install` unless an earlier call, in any process, finished that.
   * One that throws leaves nothing behind.
   */
  toolchain(key: string, install: (step: InstallStep, path: string) => Promise<void>): Promise<Toolchain>;
  close(): Promise<void>;
}

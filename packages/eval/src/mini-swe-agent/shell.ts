import { type Commands, isProjectPath } from "@planmesh/contracts";
import { findSetup, InstallFailure } from "@planmesh/ecosystems";
import type { Command, CommandResult, Files, Sandbox } from "@planmesh/sandbox";

const TIME_MS = 120_000;
const CHANGES = ".planmesh-changes";

/**
 * Runs $PLANMESH_COMMAND, then lists the workspace. Each entry is a path and a zero byte; one that changed starts with
 * "+", and its content follows in base64. Installed packages and build output are left out. The sandbox keeps no file
 * modes, so git is told to overlook them.
 */
const SCRIPT = `stamp=$(mktemp); sleep 0.02
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.fileMode GIT_CONFIG_VALUE_0=false
PAGER=cat bash -c "$PLANMESH_COMMAND" 2>&1; status=$?
set -- -name node_modules -o -name .venv -o -name __pycache__ -o -name .pytest_cache -o -name ${CHANGES}
[ ! -f Cargo.toml ] || set -- "$@" -o -path ./target
{ find . \\( "$@" \\) -prune -o -type f -print0
  find . \\( "$@" \\) -prune -o -type f -cnewer "$stamp" -exec sh -c \\
    'for f; do printf "+%s\\0" "$f"; base64 <"$f"; printf "\\0"; done' sh {} +
} >${CHANGES}
exit $status`;

export interface Outcome {
  output: string;
  exitCode: number | null;
  /** What went wrong beside the command itself. */
  problem: string;
  /** The files as the command left them. */
  files: Files;
}

function filesAfter(before: Files, changes: Uint8Array): Files {
  const files = new Map<string, Uint8Array>();
  const entries = Buffer.from(changes).toString().split("\0").values();
  for (const entry of entries) {
    const path = entry.replace(/^\+?\.\//, "");
    const bytes = entry.startsWith("+") ? Buffer.from(entries.next().value ?? "", "base64") : before.get(path);
    if (bytes && isProjectPath(path.replace(/^\.git\//, ""))) files.set(path, bytes);
  }
  return files;
}

/** Runs an agent's command in the sandbox, among the packages that the files declare. Each starts in a new workspace. */
export async function runAgentCommand(
  sandbox: Sandbox,
  { files, commands, signal }: { files: Files; commands: Commands; signal: AbortSignal },
  command: string,
): Promise<Outcome> {
  const extended = (plain: Command): Command => ({
    ...plain,
    environment: { ...plain.environment, PLANMESH_COMMAND: command },
    limits: { ...plain.limits, timeMs: TIME_MS },
    collect: [CHANGES],
  });
  const collecting: Sandbox = {
    kind: sandbox.kind,
    run: (plain, toolchain) => sandbox.run(toolchain ? extended(plain) : plain, toolchain),
    runOnline: (plain) => sandbox.runOnline(plain),
    toolchain: (key, install) => sandbox.toolchain(key, install),
    close: async () => {},
  };
  const problems: string[] = [];
  const result: CommandResult = await findSetup(files, commands)
    .runCommand({ sandbox: collecting, files, signal }, SCRIPT)
    .catch((error: unknown) => {
      if (!(error instanceof InstallFailure)) throw error;
      // The agent must still be able to mend the manifest that it broke.
      problems.push(`No packages are installed. ${error.message}`);
      return sandbox.run(extended({ argv: ["sh", "-c", SCRIPT], files, signal }));
    });
  const changes = result.stoppedBy ? undefined : result.collected.get(CHANGES);
  if (result.stoppedBy) problems.push(`The command reached its limit of ${result.stoppedBy}.`);
  if (!changes) problems.push("Its changes to files were not kept. They may take at most 15 MB.");
  return {
    output: result.stdout + result.stderr,
    exitCode: result.exitCode,
    problem: problems.join(" "),
    files: changes ? filesAfter(files, changes) : files,
  };
}

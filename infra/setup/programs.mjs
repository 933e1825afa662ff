import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const MANAGERS = JSON.parse(readFileSync(fromRoot("packages/processes/src/system-packages.json"), "utf8"));
const PYTHON_CHECK = fromRoot("packages/sandbox/src/describe-python.py");
/** Asking a Python behind a version manager takes longer than all the rest, so its answer is kept. */
const PYTHON_ANSWER = fromRoot("node_modules/.planmesh-python.json");
const PYTHON_NAMES = ["python3", "python3.14", "python3.13", "python3.12", "python3.11", "python3.10"];

const isRoot = process.getuid?.() === 0;

/** Installs the missing programs, or prints the command that does. Returns whether it is worth going on. */
export function installPrograms({ forTests, say }) {
  const sandbox = process.platform === "linux" ? ["bwrap", "prlimit", ...(isRoot ? ["setpriv"] : [])] : [];
  const optional = [...sandbox, "python3"];
  const wanted = ["git", "nats-server", "redis-server", ...optional, ...(forTests ? ["chromium", "postgres"] : [])];
  const missing = () => wanted.filter((program) => !isPresent(program));

  let absent = missing();
  if (absent.length === 0) return true;
  const manager = Object.entries(MANAGERS).find(([name]) => locate([name]).length > 0)?.[1];
  if (manager && mayInstall(manager)) {
    say(`installing ${packagesOf(manager, absent)}`);
    spawnSync("/bin/sh", ["-c", commandOf(manager, absent, "sudo -n DEBIAN_FRONTEND=noninteractive ")], {
      env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
      stdio: ["ignore", process.stderr, process.stderr],
    });
    absent = missing();
    if (absent.length === 0) return true;
  }
  const names = absent.map((program) => (program === "python3" ? "Python 3.10 or later with venv" : program));
  const fix = manager ? `Run:\n\n  ${commandOf(manager, absent, "sudo ")}\n` : "Use your system's package manager.";
  say(`missing: ${names.join(", ")}. ${fix}`);
  return !forTests && absent.every((program) => optional.includes(program));
}

function mayInstall(manager) {
  if (manager.unprivileged) return !isRoot;
  return isRoot || spawnSync("sudo", ["-n", "true"], { stdio: "ignore" }).status === 0;
}

function packagesOf(manager, programs) {
  return [...new Set(programs.map((program) => manager.packages[program]))].join(" ");
}

function commandOf(manager, programs, sudo) {
  const steps = [manager.refresh, `${manager.install} ${packagesOf(manager, programs)}`].filter(Boolean);
  return steps.map((step) => (isRoot || manager.unprivileged ? step : sudo + step)).join(" && ");
}

function isPresent(program) {
  if (program === "python3") return hasPython();
  if (program === "postgres") return locate(["initdb"]).length > 0 || hasDebianPostgres();
  if (program !== "chromium") return locate([program]).length > 0;
  return locate(["chromium", "chromium-browser", "google-chrome"]).length > 0;
}

function hasDebianPostgres() {
  const folder = "/usr/lib/postgresql";
  return existsSync(folder) && readdirSync(folder).some((version) => existsSync(join(folder, version, "bin/initdb")));
}

/** Looks in the same folders as the product's `findProgram`. */
function locate(names) {
  const own = join(process.env.XDG_DATA_HOME || join(homedir(), ".local/share"), "planmesh/bin");
  const folders = [...(process.env.PATH ?? "").split(delimiter), own, "/usr/local/sbin", "/usr/sbin"];
  return names.flatMap((name) => folders.filter(isAbsolute).map((folder) => join(folder, name))).filter(existsSync);
}

function hasPython() {
  // Installing would not help a wrong choice, and the product reports one itself.
  if (process.env.PLANMESH_PYTHON) return true;
  try {
    if (existsSync(JSON.parse(readFileSync(PYTHON_ANSWER, "utf8")).executable)) return true;
  } catch {
    // No answer was kept.
  }
  return locate(PYTHON_NAMES).some((python) => {
    const { status, stdout } = spawnSync(python, ["-I", PYTHON_CHECK]);
    if (status === 0) keepPythonAnswer(stdout);
    return status === 0;
  });
}

function keepPythonAnswer(answer) {
  try {
    writeFileSync(PYTHON_ANSWER, answer);
  } catch {
    // Without a writable node_modules, Python is asked again next time.
  }
}

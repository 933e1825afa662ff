import { createHash } from "node:crypto";
import { HaltError, PermanentError, TransientError } from "@planmesh/contracts";
import type { Command, CommandResult, Files, InstallStep, Toolchain } from "@planmesh/sandbox";
import { kindOfPath } from "@planmesh/targets";
import type { Install } from "./ecosystem.ts";
import functions from "./install-functions.sh?raw";
import { outputOf } from "./output.ts";
import { type Checkout, InstallFailure } from "./setup.ts";

const HELPERS = ".planmesh-helpers";
const LIMITS = { timeMs: 30 * 60_000, memoryBytes: 6 * 1024 ** 3, diskBytes: 8 * 1024 ** 3 };
/** Scripts end with these, from sysexits.h, when they know that the fault is the machine's or the registry's. */
const [UNAVAILABLE, TEMPORARY_FAILURE] = [69, 75];
const REGISTRY_DOWN =
  /\b(ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ECONNRESET|E(SOCKET)?TIMEDOUT|ENETUNREACH|(E|ERR_PNPM_FETCH_)(429|5\d\d))\b|NewConnectionError|ReadTimeoutError|ProxyError|Max retries exceeded|All attempts to connect|Could(n't| not) (resolve (host|proxy)|connect to server)|failure in name resolution|dial tcp|i\/o timeout|TLS handshake timeout|error sending request|spurious network error|Too Many Requests|Internal Server Error|Bad Gateway|Service Unavailable|Gateway Time-?out/i;
const MACHINE_AT_FAULT =
  /\b(ENOSPC|E401|ERR_PNPM_FETCH_401|CERTIFICATE_VERIFY_FAILED|SELF_SIGNED_CERT_IN_CHAIN|UNABLE_TO_GET_ISSUER_CERT\w*)\b|No space left on device|401 Unauthorized|x509: certificate|linker `cc` not found|not found: make|command '\S*(gcc|cc|g\+\+)' failed: No such file/;

/** Throws unless a package manager's run succeeded, with an error that says whose fault it is. */
export function checkInstalled(result: CommandResult, doing: string): void {
  if (result.exitCode === 0) return;
  const reason = outputOf(result, 4000).replace(/(https?:\/\/)[^/\s]+/g, "$1…");
  if (result.stoppedBy) throw new PermanentError(`${doing} reached Planmesh's ${result.stoppedBy} limit.\n${reason}`);
  if (result.exitCode === UNAVAILABLE || MACHINE_AT_FAULT.test(reason)) {
    throw new HaltError(`${doing} failed because of this machine's tools, disk or registry settings.\n${reason}`);
  }
  if (result.exitCode === TEMPORARY_FAILURE || REGISTRY_DOWN.test(reason)) {
    throw new TransientError(`${doing} failed because a registry did not answer.\n${reason}`);
  }
  throw new InstallFailure(`${doing} failed.\n${reason}`);
}

/** A script that may use the network and the functions of install-functions.sh. It stops at the first failure. */
export function onlineCommand(script: string, { files, signal }: Checkout, toolchain?: string): Command {
  const folder = toolchain ? '"$PLANMESH_TOOLCHAIN"' : '"$TMPDIR/toolchain"';
  return {
    argv: ["sh", "-ec", `exec 2>&1\ntoolchain=${folder}\n${functions}\n${script}`],
    files,
    environment: { CI: "1", ...(toolchain && { PLANMESH_TOOLCHAIN: toolchain }) },
    limits: LIMITS,
    signal,
  };
}

function keyOf(install: Install, files: Files, inputs: Iterable<string>): string {
  const hash = createHash("sha256").update(JSON.stringify([functions, install.script, install.helpers]));
  hash.update(JSON.stringify([install.settings]));
  for (const path of [...new Set(inputs)].sort()) {
    const bytes = files.get(path);
    if (bytes) hash.update(`\0${path}\0${bytes.length}\0`).update(bytes);
  }
  return `repository-${hash.digest("hex")}`;
}

async function obtain(checkout: Checkout, key: string, fill: (step: InstallStep, path: string) => Promise<void>) {
  let ours = false;
  try {
    return await checkout.sandbox.toolchain(key, (step, path) => {
      ours = true;
      return fill(step, path);
    });
  } catch (error) {
    // Another caller's install can fail for its own reasons: it was cancelled, or its source is broken.
    if (ours) throw error;
    return checkout.sandbox.toolchain(key, fill);
  }
}

function filling(checkout: Checkout, { script, helpers = {} }: Install) {
  return async (step: InstallStep, path: string): Promise<void> => {
    const files = new Map(checkout.files);
    for (const [name, text] of Object.entries(helpers)) files.set(`${HELPERS}/${name}`, Buffer.from(text));
    const whole = `mkdir -p ${HELPERS}\nmv ${HELPERS} "$toolchain/helpers"\n${script}`;
    checkInstalled(await step(onlineCommand(whole, { ...checkout, files }, path)), "Installing the project's packages");
  };
}

/** The tree's installed packages, from the cache if what they depend on is unchanged. */
export async function installed(checkout: Checkout, install: Install): Promise<Toolchain> {
  const { files, sandbox, signal } = checkout;
  if (!install.mayReadSource)
    return obtain(checkout, keyOf(install, files, install.inputs), filling(checkout, install));

  const isInput = (path: string): boolean =>
    install.inputs.includes(path) || !(["source", "test"].includes(kindOfPath(path)) || /\.(md|rst)$/.test(path));
  const bare = new Map([...files].filter(([path]) => isInput(path)));
  const toolchain = await obtain(checkout, keyOf(install, bare, bare.keys()), (step, path) =>
    filling({ ...checkout, files: bare }, install)(step, path).catch(async (error: unknown) => {
      if (!(error instanceof InstallFailure)) throw error;
      await step({ argv: ["touch", `${path}/needs-source`], files: new Map(), signal });
    }),
  );
  const argv = ["test", "-e", `${toolchain.path}/needs-source`];
  if ((await sandbox.run({ argv, files: new Map(), signal }, toolchain)).exitCode !== 0) return toolchain;
  return obtain(checkout, `${keyOf(install, files, files.keys())}-whole`, filling(checkout, install));
}

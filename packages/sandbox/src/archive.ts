import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { CONTAINER_LAYOUT, CONTAINER_WORKSPACE, type Launch, shellQuote } from "./launch.ts";
import { MAX_COLLECTED_BYTES } from "./limits.ts";

/** The archive that the supervisor unpacks. Variables travel in it, so that none shows on a command line. */
export async function packLaunch(launch: Launch, launcher: readonly string[]): Promise<Buffer> {
  const archive = (await import("tar-stream")).default.pack();
  const workspace = CONTAINER_WORKSPACE.slice(1);
  const home = CONTAINER_LAYOUT.home.slice(1);
  for (const [path, bytes] of launch.command.files) archive.entry({ name: `${workspace}/${path}` }, Buffer.from(bytes));
  for (const [path, linkname] of Object.entries(launch.command.links ?? {})) {
    archive.entry({ name: `${workspace}/${path}`, type: "symlink", linkname });
  }
  for (const [path, text] of launch.homeFiles) archive.entry({ name: `${home}/${path}`, mode: 0o700 }, text);
  archive.entry({ name: `${home}/launch.sh` }, launchScript(launch, launcher));
  archive.finalize();
  return buffer(archive);
}

function launchScript({ command, variables }: Launch, launcher: readonly string[]): string {
  const words = (texts: readonly string[]): string => texts.map(shellQuote).join(" ");
  return [
    "launch() {",
    `export ${words(Object.entries(variables).map(([name, value]) => `${name}=${value}`))}`,
    `exec ${words([...launcher, ...command.argv])}`,
    "}",
    `set -- ${words([...new Set(command.collect)].map((path) => `./${path}`))}`,
  ].join("\n");
}

/** The wanted regular files of an archive. It comes from untrusted code, so a broken one just ends the list. */
export async function unpackCollected(source: Readable, wanted: readonly string[]): Promise<Map<string, Uint8Array>> {
  const collected = new Map<string, Uint8Array>();
  const archive = (await import("tar-stream")).default.extract();
  try {
    for await (const entry of source.pipe(archive)) {
      const { name, type, size = 0 } = entry.header;
      const path = name.slice("./".length);
      if (type === "file" && size <= MAX_COLLECTED_BYTES && wanted.includes(path)) {
        collected.set(path, await buffer(entry));
      } else {
        entry.resume();
      }
    }
  } catch {
    source.unpipe(archive).resume();
  }
  return collected;
}

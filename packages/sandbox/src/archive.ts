import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createTarDecoder, packTar, type TarEntry } from "modern-tar";
import { CONTAINER_LAYOUT, CONTAINER_WORKSPACE, type Launch, modeOf, shellQuote } from "./launch.ts";
import { MAX_COLLECTED_BYTES } from "./limits.ts";

/** The archive that the supervisor unpacks. Variables travel in it, so that none shows on a command line. */
export function packLaunch(launch: Launch, launcher: readonly string[]): Promise<Uint8Array> {
  const [workspace, home] = [CONTAINER_WORKSPACE.slice(1), CONTAINER_LAYOUT.home.slice(1)];
  const file = (name: string, body: Uint8Array, mode: number): TarEntry => ({
    header: { name, mode, size: body.length },
    body,
  });
  const homeFiles = new Map(launch.homeFiles).set("launch.sh", launchScript(launch, launcher));
  return packTar([
    ...[...launch.command.files].map(([path, bytes]) => file(`${workspace}/${path}`, bytes, modeOf(bytes))),
    ...Object.entries(launch.command.links ?? {}).map(([path, linkname]) => ({
      header: { name: `${workspace}/${path}`, type: "symlink" as const, linkname, size: 0 },
    })),
    ...[...homeFiles].map(([path, text]) => file(`${home}/${path}`, Buffer.from(text), 0o700)),
  ]);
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
  try {
    for await (const { header, body } of ReadableStream.from(source).pipeThrough(createTarDecoder({ strict: true }))) {
      const path = header.name.slice("./".length);
      const isWanted = header.type === "file" && header.size <= MAX_COLLECTED_BYTES && wanted.includes(path);
      if (isWanted) collected.set(path, await buffer(body));
      else await body.cancel();
    }
  } catch {
    source.destroy();
  }
  return collected;
}

import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { HaltError, ModelReply, messageOf } from "@planmesh/contracts";
import { decodeText } from "@planmesh/text";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import type { QueryKey } from "./asking.ts";

/** Version 2 has the same fields. Its runs were held to planted faults and the other checks that version 1 predates. */
const VERSION = 2;
const Versioned = z.object({ version: z.int().positive() });

/** `r0.code.counter.1.0.json`. Capitals are escaped too, since some file systems ignore case. */
export function recordingPath(folder: string, key: QueryKey, call: number): string {
  const names = [key.task, ...(key.component === undefined ? [] : [key.component])].map((name) =>
    name.replace(/[^a-z0-9_-]/gu, (character) =>
      /[A-Z]/.test(character) ? `+${character.toLowerCase()}` : `%${Buffer.from(character).toString("hex")}`,
    ),
  );
  return join(folder, [`r${key.revision}`, ...names, key.round, call, "json"].join("."));
}

export async function writeRecording(folder: string, key: QueryKey, call: number, reply: ModelReply): Promise<void> {
  const path = recordingPath(folder, key, call);
  const { model, finish, usage, text } = reply;
  try {
    await mkdir(folder, { recursive: true });
    await writeFileAtomic(path, `${JSON.stringify({ version: VERSION, model, finish, usage, text }, null, 2)}\n`);
  } catch (error) {
    throw new HaltError(`Can't record to ${folder}: ${messageOf(error)}. Give --record a folder that can be written.`);
  }
}

/** Undefined where there is no such file. */
export async function readRecording(path: string): Promise<{ reply: ModelReply; isOld: boolean } | undefined> {
  const damaged = (reason: string): HaltError =>
    new HaltError(`Can't read the recording ${path}: ${reason}. Record it again with --record.`);
  let data: unknown;
  try {
    data = JSON.parse(decodeText(await readFile(path)));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw damaged(messageOf(error));
  }
  const version = Versioned.safeParse(data).data?.version;
  if (version === undefined) throw damaged("it has no version");
  if (version > VERSION) {
    throw new HaltError(
      `${path} is a version ${version} recording, and this Planmesh reads version ${VERSION}. Upgrade Planmesh.`,
    );
  }
  const reply = ModelReply.safeParse(data);
  if (!reply.success) throw damaged(z.prettifyError(reply.error));
  return { reply: reply.data, isOld: version < VERSION };
}

import { chmod, mkdir, readFile } from "node:fs/promises";
import { InputError, messageOf } from "@planmesh/contracts";

export async function makePrivateFolder(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await chmod(folder, 0o700);
  } catch (error) {
    throw new InputError(`Planmesh can't keep its data in ${folder}: ${messageOf(error)}. Use a folder that you own.`);
  }
}

/** An empty record for a file that is missing or was cut short. */
export async function readRecord<Shape>(file: string): Promise<Partial<Shape>> {
  try {
    return JSON.parse(await readFile(file, "utf8")) ?? {};
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (error instanceof SyntaxError || code === "ENOENT" || code === "ENOTDIR") return {};
    throw new InputError(`${file} can't be read: ${messageOf(error)}`);
  }
}

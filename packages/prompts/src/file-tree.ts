import type { TaskContext } from "@planmesh/bus";
import { InputError, type Manifest, type Tree } from "@planmesh/contracts";
import { openSource, type SourceFile } from "@planmesh/text";

/** The files that a task may see, and no others. Paths are keys of a manifest, and never reach a file system. */
export class FileTree {
  private readonly opened = new Map<string, Promise<SourceFile | undefined>>();

  constructor(
    private readonly context: TaskContext,
    private readonly hashes: Readonly<Manifest>,
  ) {}

  static async open(context: TaskContext, tree: Tree | undefined): Promise<FileTree> {
    return new FileTree(context, tree ? await context.bus.files.readTree(context.task.run, tree) : {});
  }

  get paths(): string[] {
    return Object.keys(this.hashes).sort();
  }

  hashOf(path: string): string | undefined {
    return Object.hasOwn(this.hashes, path) ? this.hashes[path] : undefined;
  }

  bytes(paths: readonly string[]): Promise<Map<string, Uint8Array>> {
    const present = paths.flatMap((path) => (this.hashOf(path) ? [[path, this.hashOf(path)]] : []));
    return this.context.bus.files.readAll(this.context.task.run, Object.fromEntries(present));
  }

  /** Undefined for a file that is missing, or is not text. */
  source(path: string): Promise<SourceFile | undefined> {
    const opening = this.opened.get(path) ?? this.bytes([path]).then((files) => sourceOf(files.get(path), path));
    this.opened.set(path, opening);
    return opening;
  }

  async text(path: string): Promise<string | undefined> {
    return (await this.source(path))?.text;
  }

  /** Of those that exist. One that is not text is given as a line that says so. */
  async texts(paths: readonly string[] = this.paths): Promise<Map<string, string>> {
    const present = paths.filter((path) => this.hashOf(path));
    const texts = await Promise.all(present.map((path) => this.text(path)));
    return new Map(present.map((path, index) => [path, texts[index] ?? NOT_TEXT]));
  }

  /** The paths that are new, changed or gone since `before`. */
  changedSince(before: FileTree): string[] {
    const paths = new Set([...Object.keys(before.hashes), ...Object.keys(this.hashes)]);
    return [...paths].filter((path) => before.hashOf(path) !== this.hashOf(path)).sort();
  }
}

export const NOT_TEXT = "(not text)\n";

function sourceOf(bytes: Uint8Array | undefined, path: string): SourceFile | undefined {
  try {
    return bytes && openSource(bytes, path);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

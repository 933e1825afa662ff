import { InputError, LIMITS, type Manifest } from "@planmesh/contracts";
import { BadReply, type Draft } from "@planmesh/model";
import type { FileTree } from "@planmesh/prompts";
import type { SourceFile } from "@planmesh/text";
import type { ModelTaskContext } from "@planmesh/worker";

/** The files that a writer may change, as it finds them. */
export interface OpenFiles {
  tree: FileTree;
  texts: Map<string, string>;
  sources: Map<string, SourceFile | undefined>;
  /** Enough for a reply that holds them whole. */
  replyBytes: number;
}

/** A file's new bytes, or the hash of those that it keeps. */
type Content = Uint8Array | { hash: string };

/** A writer's files as its reply leaves them. */
export interface Writing {
  texts: Map<string, string>;
  contents: Map<string, Content>;
  /** The contents of its first reply, if a later one has bettered their shape. */
  first?: Map<string, Content>;
}

export async function openFiles(tree: FileTree, paths: readonly string[]): Promise<OpenFiles> {
  const texts = await tree.texts(paths);
  const sources = new Map(await Promise.all(paths.map(async (path) => [path, await tree.source(path)] as const)));
  const bytes = Buffer.byteLength([...texts.values()].join(""));
  return { tree, texts, sources, replyBytes: Math.min(bytes * 1.2, LIMITS.replyBytes) };
}

/** Lines that an edit leaves alone keep their bytes, and its own take the file's encoding and line ends. */
export function encode({ tree, texts, sources }: OpenFiles, drafts: ReadonlyMap<string, Draft>): Writing {
  const contentOf = ({ text, origin = "" }: Draft): Content => {
    const hash = tree.hashOf(origin);
    if (hash && text === texts.get(origin)) return { hash };
    try {
      return sources.get(origin)?.withText(text) ?? Buffer.from(text);
    } catch (error) {
      throw error instanceof InputError ? new BadReply(error.message, true) : error;
    }
  };
  return {
    texts: new Map([...drafts].map(([path, { text }]) => [path, text])),
    contents: new Map([...drafts].map(([path, draft]) => [path, contentOf(draft)])),
  };
}

export async function save({ bus, task }: ModelTaskContext, files: ReadonlyMap<string, Content>): Promise<Manifest> {
  const kept = [...files].flatMap(([path, content]) => ("hash" in content ? [[path, content.hash]] : []));
  const changed = [...files].filter((entry): entry is [string, Uint8Array] => !("hash" in entry[1]));
  return { ...Object.fromEntries(kept), ...(await bus.files.write(task.run, new Map(changed))) };
}

import type { SplitPart } from "@planmesh/contracts";

/** Why a module can't be split, or not in that way. Each reason says what to do instead. */
export class Unmovable extends Error {
  override readonly name = "Unmovable";
  constructor(readonly reasons: readonly string[]) {
    super(reasons.join("\n"));
  }
}

export function refuseIfAny(reasons: readonly string[]): void {
  if (reasons.length > 0) throw new Unmovable([...new Set(reasons)]);
}

export interface Source {
  path: string;
  /** With LF line ends. */
  text: string;
  /** Every path of the repository. */
  paths: ReadonlySet<string>;
  /** The texts of the files that may use the module's names, by path. */
  users: ReadonlyMap<string, string>;
  /** The text of the files that configure the repository's linters. */
  settings?: string;
}

/** A top-level statement with its comments, as far as choosing its place needs to know it. */
export interface Unit {
  /** What it declares, or adds to. Units that share a name stay together. */
  names: string[];
  /** The names that it takes from outside itself. */
  uses: ReadonlySet<string>;
  isPublic: boolean;
  lines: number;
  /** Why it can't move, to follow "it". */
  pinned?: string | undefined;
}

export interface Split {
  /** The new text of the module, and of each part. */
  files: Map<string, string>;
  /** `moves` holds all that went there, with the helpers that only it uses. */
  parts: SplitPart[];
}

export interface OpenModule {
  units: readonly Unit[];
  /** Where a part's file goes, such as `src/shop/NAME.py`. */
  pattern: string;
  /** Whether a part may use what stays behind. */
  mayUseRest: boolean;
  /** Throws `Unmovable`. */
  split(parts: readonly SplitPart[]): Split;
}

export const wordsOf = (text: string): Set<string> => new Set(text.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu));

export const unionOf = <Item>(sets: readonly Iterable<Item>[]): Set<Item> => new Set(sets.flatMap((set) => [...set]));

/** `first`, and all units that those need by way of `needs`. */
export function closureOf<Each extends Unit>(
  units: readonly Each[],
  first: Iterable<Each>,
  needs: (unit: Each) => ReadonlySet<string> = ({ uses }) => uses,
): Set<Each> {
  const found = new Set(first);
  for (const unit of found) {
    const wanted = needs(unit);
    for (const other of units) if (other.names.some((name) => wanted.has(name))) found.add(other);
  }
  return found;
}

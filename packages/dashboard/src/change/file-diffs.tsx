import { GRAPH_FILE, type Manifest, type RunResult } from "@planmesh/contracts";
import { useQuery } from "@tanstack/react-query";
import { structuredPatch } from "diff";
import { memo, type ReactElement, useMemo, useState } from "react";
import { useManifest } from "../data/queries.ts";
import { visible } from "../data/visible.ts";
import { counted, type DiffLine, hunkLines } from "../format.ts";
import { Button } from "../parts/buttons.tsx";
import { DiffLines, LineCounts, readFile, SHOWN_CHARACTERS } from "../parts/code.tsx";
import { Loaded } from "../parts/notes.tsx";

const OPEN_AT_FIRST = 12;
const LISTED_AT_FIRST = 100;
const COMPARE_MS = 1_000;
const LOCKS = /(^|\/)([^/]+\.lock|[^/]+-lock\.(json|yaml)|go\.sum)$/;

interface Changed {
  path: string;
  before: string | undefined;
  after: string | undefined;
  /** Where a file with the same content was. */
  from?: string | undefined;
}

/** The code comes first, then the graph, and last the locks, which nobody wrote. */
const rankOf = (path: string): number => (LOCKS.test(path) ? 2 : Number(path === GRAPH_FILE));

function changedFiles(before: Manifest, after: Manifest): Changed[] {
  const paths = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  const gone = new Map(paths.filter((path) => !after[path]).map((path) => [before[path], path]));
  const all = paths.sort().map((path) => {
    const from = before[path] ? undefined : gone.get(after[path]);
    return { path, before: before[from ?? path], after: after[path], from };
  });
  const moved = new Set(all.map(({ from }) => from));
  return all.filter(({ path }) => !moved.has(path)).sort((a, b) => rankOf(a.path) - rankOf(b.path));
}

/** The lines of the diff, or why there are none. */
async function compare(run: string, { before, after }: Changed): Promise<DiffLine[] | string> {
  const sides = await Promise.all([before, after].map((hash) => (hash ? readFile(run, hash) : { text: "", bytes: 0 })));
  const [was, is] = sides.map(({ text }) => text);
  if (was === undefined || is === undefined) return "It is not text.";
  const isHuge = sides.some(({ bytes }) => bytes > 4 * SHOWN_CHARACTERS);
  const patch = isHuge ? undefined : structuredPatch("", "", was, is, "", "", { context: 3, timeout: COMPARE_MS });
  if (!patch) return "It is too large to compare here.";
  if (patch.hunks.length > 0) return hunkLines(patch.hunks);
  return before === after
    ? "Its content is unchanged."
    : before && after
      ? "Only its line ends differ."
      : "It is empty.";
}

function FileDiff({ run, file, startsOpen }: { run: string; file: Changed; startsOpen: boolean }): ReactElement {
  const { path, before, after, from } = file;
  const [open, setOpen] = useState(startsOpen);
  const query = useQuery({
    queryKey: ["diff", before, after],
    queryFn: () => compare(run, file),
    staleTime: "static",
    enabled: open,
  });
  const remark = from ? `moved from ${visible(from)}` : !before ? "new" : !after ? "deleted" : "";
  return (
    <details className="file-diff" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code className="path">{visible(path)}</code> {Array.isArray(query.data) && <LineCounts lines={query.data} />}{" "}
        {remark}
      </summary>
      {open && (
        <Loaded query={query}>
          {(lines) => (typeof lines === "string" ? <p className="muted">{lines}</p> : <DiffLines lines={lines} />)}
        </Loaded>
      )}
    </details>
  );
}

function FileList({ run, before, after }: { run: string; before: Manifest; after: Manifest }): ReactElement {
  const files = useMemo(() => changedFiles(before, after), [before, after]);
  const [all, setAll] = useState(false);
  return (
    <>
      <p className="muted">{files.length > 0 ? counted(files.length, "file") : "No file differs."}</p>
      {files.slice(0, all ? undefined : LISTED_AT_FIRST).map((file, place) => (
        <FileDiff key={file.path} run={run} file={file} startsOpen={place < OPEN_AT_FIRST && !LOCKS.test(file.path)} />
      ))}
      {!all && files.length > LISTED_AT_FIRST && <Button onClick={() => setAll(true)}>Show all {files.length}</Button>}
    </>
  );
}

/** A result against the snapshot that it started from. Only the files that differ and are opened are fetched. */
export const FileDiffs = memo(({ run, result }: { run: string; result: RunResult }): ReactElement => {
  const [before, after] = [useManifest(run, result.source), useManifest(run, result.files)];
  return (
    <Loaded query={before}>
      {(was) => <Loaded query={after}>{(is) => <FileList run={run} before={was} after={is} />}</Loaded>}
    </Loaded>
  );
});

import { GRAPH_FILE, type Manifest } from "@planmesh/contracts";
import { type ReactElement, useMemo, useState } from "react";
import { useStaged } from "../data/queries.ts";
import { linkWith, useRoute } from "../data/route.ts";
import { useRun } from "../data/run-store.ts";
import { visible } from "../data/visible.ts";
import { StoredFile } from "../parts/code.tsx";
import { Tab } from "../parts/links.tsx";
import { Empty, Loaded } from "../parts/notes.tsx";
import { Rows } from "../parts/rows.tsx";
import { matches, Search } from "../parts/search.tsx";

function Browser({ run, files }: { run: string; files: Manifest }): ReactElement {
  const route = useRoute();
  const [search, setSearch] = useState("");
  const paths = useMemo(() => Object.keys(files).sort(), [files]);
  const open = paths.find((path) => path === (route.query.get("file") ?? GRAPH_FILE));
  return (
    <div className="files">
      <div className="column">
        <div className="toolbar">
          <Search label="Find a file" value={search} onChange={setSearch} />
        </div>
        <Rows label="Files" items={paths.filter((path) => matches(search, path))} heightOf={() => 26}>
          {(path) => (
            <Tab link={linkWith(route, { file: path })} current={path === open}>
              {visible(path)}
            </Tab>
          )}
        </Rows>
      </div>
      <div className="scroll" key={open}>
        {open ? <StoredFile run={run} path={open} hash={files[open] as string} /> : <Empty title="Choose a file" />}
      </div>
    </div>
  );
}

function Result({ run, hash }: { run: string; hash: string }): ReactElement {
  return (
    <Loaded query={useStaged<"files">(`runs/${run}/files`, hash)}>
      {({ files }) => <Browser run={run} files={files} />}
    </Loaded>
  );
}

export function FilesView(): ReactElement {
  const { run, result } = useRun(({ view }) => view.result).view;
  if (result) return <Result run={run} hash={result.files} />;
  return <Empty title="This run has no result yet">Open a component to read its code and tests as they stand.</Empty>;
}

import { type ReactElement, type ReactNode, use } from "react";
import { linkWith, useRoute } from "../data/route.ts";
import { counted } from "../format.ts";
import { Code } from "../parts/code.tsx";
import { Empty, Points } from "../parts/notes.tsx";
import { SidePanel } from "../parts/side-panel.tsx";
import { MapContext } from "./map.ts";

const LISTED = 200;

function Links({ title, ids }: { title: string; ids: readonly string[] }): ReactNode {
  const route = useRoute();
  return (
    ids.length > 0 && (
      <section>
        <h3>{title}</h3>
        {ids.slice(0, LISTED).map((id) => (
          <a key={id} className="clip" href={linkWith(route, { component: id })}>
            {id}
          </a>
        ))}
        {ids.length > LISTED && <p className="muted">And {ids.length - LISTED} more.</p>}
      </section>
    )
  );
}

export function ModulePanel({ id }: { id: string }): ReactElement {
  const { components, health } = use(MapContext);
  const contract = components.get(id)?.contract;
  const { lines = 0, complexity = 0, findings = [] } = health?.get(id) ?? {};
  const users = [...components].filter(([, other]) => other.contract.uses.includes(id)).map(([user]) => user);
  return (
    <SidePanel id={id}>
      {contract ? (
        <div className="scroll panel-body">
          {contract.purpose && !contract.files.includes(id) && <p className="prose">{contract.purpose}</p>}
          {lines > 0 && (
            <p className="muted">
              {counted(lines, "line")}
              {complexity > 0 && ` · highest complexity ${complexity}`}
            </p>
          )}
          <Points title="Health" items={findings.map(({ text }) => text)} />
          {contract.interface && (
            <section>
              <h3>Declares</h3>
              <Code text={contract.interface} path={contract.files[0] ?? ""} />
            </section>
          )}
          <Points title="Behaviour" items={contract.behaviour} />
          <Links title={id.endsWith("/") ? "Holds" : "Delegates to"} ids={Object.keys(contract.delegates)} />
          <Links title="Uses" ids={contract.uses} />
          <Links title="Used by" ids={users} />
        </div>
      ) : (
        <Empty title="The graph has no such component" />
      )}
    </SidePanel>
  );
}

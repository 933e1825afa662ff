import type { ComponentView } from "@planmesh/client/view";
import { requirementText } from "@planmesh/contracts";
import type { ReactElement, ReactNode } from "react";
import { useRun } from "../data/run-store.ts";
import { Code } from "../parts/code.tsx";
import { ComponentLink } from "../parts/links.tsx";
import { Points } from "../parts/notes.tsx";

export function Related({ title, entries }: { title: string; entries: [id: string, why?: string][] }): ReactNode {
  return (
    entries.length > 0 && (
      <section>
        <h3>{title}</h3>
        {entries.map(([id, why]) => (
          <p key={id} className="related">
            <ComponentLink id={id} /> <span className="muted">{why}</span>
          </p>
        ))}
      </section>
    )
  );
}

export function ContractTab({ component: { id, contract } }: { component: ComponentView }): ReactElement {
  const { plan, components } = useRun(({ shape }) => shape).view;
  const others = [...components.values()];
  const covered = contract.covers.map((key) => `${key}: ${requirementText(plan?.requirements[key] ?? "")}`);
  return (
    <>
      {contract.kind && <p className="muted">Only declarations: its interface is its code.</p>}
      {contract.owner === "user" && <p className="muted">Yours: Planmesh reads and tests it, and never writes it.</p>}
      {contract.owner === "code" && <p className="muted">A change added it. Its code stands for its contract.</p>}
      {contract.interface && (
        <section>
          <h3>Interface</h3>
          <Code text={contract.interface} path={contract.files[0] ?? ""} />
        </section>
      )}
      <Points title="Behaviour" items={contract.behaviour} />
      <Points title="Covers" items={covered} />
      <Points title="Does itself" items={contract.inline} />
      <Related title="Delegates to" entries={Object.entries(contract.delegates)} />
      <Related title="Uses" entries={contract.uses.map((used) => [used])} />
      <Related
        title="Delegated by"
        entries={others.filter((other) => Object.hasOwn(other.contract.delegates, id)).map((other) => [other.id])}
      />
      <Related
        title="Used by"
        entries={others.filter((other) => other.contract.uses.includes(id)).map((other) => [other.id])}
      />
      <Points title="Notes" items={contract.notes} />
      <Points title="Files" items={[...contract.files, ...(contract.tests ? [contract.tests] : [])]} />
    </>
  );
}

import type { ComponentView } from "@planmesh/client/view";
import type { TestResult } from "@planmesh/contracts";
import { type ReactElement, type ReactNode, use } from "react";
import { RunContext } from "../data/run-store.ts";
import { counted } from "../format.ts";
import { Mark } from "../parts/badges.tsx";
import { Code, StoredFile } from "../parts/code.tsx";
import { Empty } from "../parts/notes.tsx";

export function TestList({ tests }: { tests: readonly TestResult[] }): ReactElement {
  return (
    <ul className="tests">
      {tests.map(({ file, name, status }) => (
        <li key={`${file} ${name}`}>
          <Mark status={status} />
          <code>{name}</code>
        </li>
      ))}
    </ul>
  );
}

export function CodeTab({ component: { contract, files } }: { component: ComponentView }): ReactNode {
  const { run } = use(RunContext).view;
  const written = Object.entries(files).filter(([path]) => path !== contract.tests);
  if (written.length > 0)
    return written.map(([path, hash]) => <StoredFile key={path} run={run} path={path} hash={hash} />);
  return contract.kind ? (
    <Code text={contract.interface} path={contract.files[0] ?? ""} />
  ) : (
    <Empty title="No code has been written" />
  );
}

export function TestsTab({ component }: { component: ComponentView }): ReactElement {
  const { contract, files, story, evidence } = component;
  const { run, approved } = use(RunContext).view;
  const hash = contract.tests && files[contract.tests];
  if (!contract.tests || !hash)
    return <Empty title={contract.tests ? "No tests have been written" : "It has no tests"} />;
  const tests = story.findLast((event) => event.type === "planmesh.tests.ran")?.data.tests ?? [];
  return (
    <>
      {tests.length > 0 && (
        <section>
          <h3>Last run</h3>
          <TestList tests={tests} />
        </section>
      )}
      {evidence.length > 0 && (
        <p className="muted">
          Evidence: {counted(evidence.length, "test")} that{" "}
          {approved?.steps?.some((step) => step.id === component.id)
            ? "the old code fails"
            : "a module which does nothing would fail"}
          .
        </p>
      )}
      <StoredFile run={run} path={contract.tests} hash={hash} />
    </>
  );
}

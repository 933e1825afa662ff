import type { ComponentView } from "@planmesh/client/view";
import type { Manifest, TestResult } from "@planmesh/contracts";
import { type ReactElement, type ReactNode, use } from "react";
import { useManifest } from "../data/queries.ts";
import { RunContext, useRun } from "../data/run-store.ts";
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

/** A component's files as the run's result holds them, or as they stand while there is none. */
function useFiles({ files }: ComponentView): Manifest | undefined {
  const { run, result } = useRun(({ view }) => view.result).view;
  const { data, error } = useManifest(run, result?.files);
  return result && !error ? data : files;
}

export function CodeTab({ component }: { component: ComponentView }): ReactNode {
  const { run } = use(RunContext).view;
  const { contract } = component;
  const files = useFiles(component);
  if (!files) return <p className="empty">Loading…</p>;
  const written = contract.files.filter((path) => files[path]);
  if (written.length > 0)
    return written.map((path) => <StoredFile key={path} run={run} path={path} hash={files[path] as string} />);
  return contract.kind ? (
    <Code text={contract.interface} path={contract.files[0] ?? ""} />
  ) : (
    <Empty title="No code has been written" />
  );
}

export function TestsTab({ component }: { component: ComponentView }): ReactElement {
  const { contract, story, evidence } = component;
  const files = useFiles(component);
  const { run, approved } = use(RunContext).view;
  if (!files) return <p className="empty">Loading…</p>;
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

import { Component, namesRequirement, needsTest, type SplitResult } from "@planmesh/contracts";
import { fileClaim, idFor, pick } from "@planmesh/graph";
import type { Draft } from "./draft.ts";
import { define, graphOf, setShared } from "./graph-state.ts";

type Part = SplitResult["parts"][number];

const written = (draft: Draft, paths: readonly string[]) => ({
  author: "person" as const,
  files: pick(draft.get("shared").files, paths),
  inputs: {},
});

/** In Go and Rust the parts are in the module's own package, and so in its component. */
function addFiles(draft: Draft, id: string, paths: string[]): void {
  const [contract, { code }] = [draft.get("contract", id), draft.get("work", id)];
  const files = { ...code?.files, ...written(draft, paths).files };
  define(draft, id, { ...contract, files: [...contract.files, ...paths] }, { code: code && { ...code, files } });
}

/** A requirement goes with the tests that name it. What only the parts now import, they depend on. */
function addChildren(draft: Draft, id: string, parts: readonly Part[], evidence: readonly string[]): void {
  const before = draft.get("contract", id);
  const { imports = {} } = draft.get("change");
  const isImported = (by: readonly string[], paths: readonly string[]): boolean =>
    by.some((path) => imports[path]?.some((it) => paths.includes(it)));
  const filesOf = (other: string): string[] => draft.contract(other)?.files ?? [];
  const heirOf = (other: string): Part | undefined =>
    before.files.length > 1 || isImported(before.files, filesOf(other))
      ? undefined
      : parts.find(({ file }) => isImported([file], filesOf(other)));
  const delegatesOf = (heir: Part | undefined): Component["delegates"] =>
    Object.fromEntries(Object.entries(before.delegates).filter(([child]) => heirOf(child) === heir));
  const namedIn = (tests: readonly string[]): string[] =>
    before.covers.filter((covered) => tests.some((name) => namesRequirement(name, covered)));
  const moved = parts.flatMap(({ testNames }) => testNames);
  const stillShown = namedIn(evidence.filter((name) => !moved.includes(name)));
  const covers = before.covers.filter(
    (it) => stillShown.includes(it) || !namedIn(moved).includes(it) || !needsTest(draft.plan.requirements[it]),
  );
  const delegates = delegatesOf(undefined);
  define(draft, id, {
    ...before,
    covers,
    delegates: { ...delegates },
    uses: before.uses.filter((other) => !heirOf(other)),
  });
  for (const part of parts) {
    const { purpose, file, tests, testNames } = part;
    const child = draft.contract(part.id) ? idFor(file, graphOf(draft).components) : part.id;
    const contract = Component.parse({
      owner: "code",
      purpose,
      files: [file],
      tests,
      covers: namedIn(testNames),
      delegates: delegatesOf(part),
    });
    define(draft, child, contract, {
      code: written(draft, [file]),
      tests: tests ? written(draft, [tests]) : undefined,
    });
    if (isImported(before.files, [file])) delegates[child] = purpose;
  }
  define(draft, id, { ...draft.get("contract", id), delegates });
}

/** Puts the parts of a split module into the graph. `evidence` names the tests that its component had. */
export function addParts(draft: Draft, module: string, parts: readonly Part[], evidence: readonly string[]): void {
  const id = draft.find("claim", fileClaim(module));
  if (id === undefined) return;
  const paths = parts.flatMap(({ file, tests }) => (tests ? [file, tests] : file));
  if (/\.(go|rs)$/.test(module)) addFiles(draft, id, paths);
  else addChildren(draft, id, parts, evidence);
  const { files: shared } = draft.get("shared");
  setShared(
    draft,
    pick(
      shared,
      Object.keys(shared).filter((path) => !paths.includes(path)),
    ),
  );
}

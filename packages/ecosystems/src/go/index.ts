import { posix } from "node:path";
import { installCommand } from "@planmesh/processes";
import type { Files } from "@planmesh/sandbox";
import type { Ecosystem, TestJob } from "../ecosystem.ts";
import { shortened } from "../output.ts";
import { reported } from "../report.ts";
import type { SuiteRun } from "../setup.ts";
import { folderOf, pathsOf, quote, textOf, words } from "../tree.ts";
import { moduleFolders, readEvents } from "./events.ts";

const MANIFESTS = /(^|\/)go\.(mod|sum|work|work\.sum)$/;
/** How often a package whose tests crash is started again, without those that have had their turn. */
const RESTARTS = 5;

/** Stands in for `go`, so that whatever command runs the tests gets their names. */
const GO_WITH_NAMES = `#!/bin/sh
[ "$1" = test ] || exec "$PLANMESH_GO" "$@"
shift
for word; do shift; [ "$word" = -failfast ] || set -- "$@" "$word"; done
exec "$PLANMESH_GO" test -json -count=1 "$@"
`;

const ownerOf = (files: Files, path: string): string | undefined =>
  moduleFolders(files)
    .filter((folder) => !folder || path.startsWith(`${folder}/`))
    .sort((a, b) => b.length - a.length)[0];

/** The root module, and those below it that have tests. */
function modulesOf(files: Files): string[] {
  const tested = new Set(pathsOf(files, /_test\.go$/).map((path) => ownerOf(files, path)));
  return moduleFolders(files)
    .filter((folder) => !folder || tested.has(folder) || !files.has("go.mod"))
    .sort();
}

const within = (folder: string, command: string): string => (folder ? `(cd ${quote(folder)} && ${command})` : command);
const everywhere = (files: Files, command: string): string[] =>
  modulesOf(files).map((folder) => within(folder, command));
const allOf = (lines: string[]): string =>
  ["status=0", ...lines.map((line) => `${line} || status=$?`), "exit $status"].join("\n");

function testPackages(files: Files, folders: string[], flags = ""): string[] {
  return modulesOf(files).flatMap((module) => {
    const own = folders.filter((folder) => ownerOf(files, `${folder}/`) === module);
    const patterns = own.map((folder) => `./${posix.relative(`/${module}`, `/${folder}`)}`);
    return own.length > 0 ? within(module, `go test ${flags} ${words(patterns)}`) : [];
  });
}

async function runTests({ files, given, only, run }: TestJob): Promise<SuiteRun> {
  const go = (lines: string[]) =>
    run(`export PLANMESH_GO="$(command -v go)" PATH="$toolchain/helpers:$PATH"\n${allOf(lines)}`);
  const found = only ? testPackages(files, [...new Set(only.map(folderOf))]) : everywhere(files, "go test ./...");
  const first = await go(given.test ? [`sh -c ${quote(given.test)}`] : found);
  let events = readEvents(first.stdout, files);
  if (!events.named) return reported(first, files);
  const { unloaded, output } = events;
  let { tests } = events;
  const done = new Map<string, string[]>();
  for (let round = 0; round < RESTARTS && events.crashed.size > 0 && !given.test && !first.stoppedBy; round++) {
    const lines = [...events.crashed].flatMap(([folder, started]) => {
      done.set(folder, [...(done.get(folder) ?? []), ...started]);
      return testPackages(files, [folder], `-skip ${quote(`^(${done.get(folder)?.join("|")})$`)}`);
    });
    events = readEvents((await go(lines)).stdout, files);
    const again = new Set(events.tests.map(({ file, name }) => `${file}\0${name}`));
    tests = [...tests.filter(({ file, name }) => !again.has(`${file}\0${name}`)), ...events.tests];
  }
  return {
    named: true,
    tests,
    unloaded,
    exitCode: first.exitCode,
    stoppedBy: first.stoppedBy,
    output: shortened(output, 60_000),
  };
}

export const go: Ecosystem = {
  name: "go",
  manifests: /^([^/]+\/)?go\.(mod|work)$/,
  sources: /\.go$/,
  programs: /(^|\s)go (test|mod|build|run|generate)\b/,
  testFiles: /_test\.go$/,
  commands: ({ files }) => ({
    install: everywhere(files, "go mod download").join(" && "),
    test: everywhere(files, "go test ./...").join(" && "),
  }),
  tools: ({ files }) => [
    {
      program: "go",
      name: "Go",
      fix: `Install it from https://go.dev/dl (or: ${installCommand("go")}), and put it on the PATH.`,
      version: { least: /^go (\d+\.\d+(\.\d+)?)/m.exec(textOf(files, "go.mod"))?.[1], command: "go version" },
    },
  ],
  install: ({ files, given }) => ({
    script: `export GOMODCACHE="$toolchain/modules" GOCACHE="$toolchain/compiled" GOBIN="$toolchain/bin"
mkdir -p "$GOMODCACHE" "$GOCACHE"
${given.install ? `sh -c ${quote(given.install)}` : everywhere(files, "{ [ -d vendor ] || go mod download; }").join("\n")}
${everywhere(files, "{ go vet testing; go test -exec true ./...; go vet ./...; } >/dev/null 2>&1 || true").join("\n")}`,
    helpers: { go: GO_WITH_NAMES },
    inputs: pathsOf(files, MANIFESTS),
  }),
  enter: `export GOMODCACHE="$toolchain/modules" GOCACHE="$TMPDIR/compiled" GOPROXY=off GOFLAGS=-buildvcs=false
cp -Rs "$toolchain/compiled" "$GOCACHE" 2>/dev/null || cp -R "$toolchain/compiled" "$GOCACHE"`,
  test: runTests,
  checks: ({ files }) => [
    { command: everywhere(files, "go vet ./...").join(" && "), script: allOf(everywhere(files, "go vet ./...")) },
    {
      command: "gofmt -l .",
      script: `command -v gofmt >/dev/null || exit 127
! gofmt -l . 2>/dev/null | grep -Ev '(^|/)(vendor|testdata)/' | sed 's/$/: is not as gofmt writes it; see gofmt -d/' | grep .`,
    },
  ],
  relock(files, before) {
    const changed = moduleFolders(files).filter((folder) => {
      const path = posix.join(folder, "go.mod");
      return textOf(files, path) !== textOf(before, path);
    });
    if (changed.length === 0) return undefined;
    // Go builds nothing until go.mod lists the indirect requirements, and go.sum exists, so both are its lock.
    return {
      script: changed
        .map((folder) =>
          within(folder, "go mod download && GOWORK=off go list -e -mod=mod -deps -test ./... >/dev/null"),
        )
        .join("\n"),
      locks: changed.flatMap((folder) => ["go.mod", "go.sum"].map((name) => posix.join(folder, name))),
    };
  },
  testOnlyFiles: () => [],
  withOldTests: (_path, text) => text,
  docs: "go doc $about 2>/dev/null",
};

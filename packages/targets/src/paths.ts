/** What a file is for in a repository of any ecosystem, as far as its path tells. */
export type PathKind = "source" | "test" | "manifest" | "lock" | "other";

const CODE =
  /\.(py[ix]?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|rb|php|pl|pm|lua|cs|swift|c|cc|cpp|h|hpp|exs?|sh|tcl)$/;

/** The first that matches decides. */
const KINDS: readonly [PathKind, RegExp][] = [
  ["test", /(^|\/)(testdata|__fixtures__|(tests?|__tests__|spec)\/(.*\/)?fixtures?)\//],
  [
    "lock",
    /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|(yarn|uv|poetry|pdm|Cargo|requirements|Pipfile)\.lock|go(\.work)?\.sum)$/,
  ],
  [
    "manifest",
    /(^|\/)(package\.json|pnpm-workspace\.yaml|pyproject\.toml|setup\.(cfg|py)|[\w.-]*requirements[\w.-]*(\/[\w.-]+)?\.txt|go\.(mod|work)|Cargo\.toml)$/,
  ],
  ["test", /(^|\/)(tests|__tests__|__snapshots__|__mocks__)\/|^(test|spec)\/|^test\.\w+$|^t\/.*\.t$/],
  ["test", /(^|\/)(test_[^/]*|[^/]*_test|tests|conftest)\.py$|_test\.go$|(^|\/)tests\.rs$/],
  ["test", /[._](test|spec|test-d)\.([cm]?[jt]sx?|rb|exs|sh|c|cc|cpp|lua)$|(^|\/)tests?\.[cm]?[jt]s$/],
  // In Python, Go and Rust a folder named `test` inside a package is most often what it offers to its users' tests.
  ["source", /^(?!docs?\/).+\/test\/.*\.(pyi?|go|rs)$/],
  ["test", /\/test\/|\/spec\/.*\.(rb|[cm]?[jt]sx?)$/],
  ["other", /^docs?\/|(^|\/)\.|\.config\.\w+$/],
  ["source", CODE],
];

export function kindOfPath(path: string): PathKind {
  return KINDS.find(([, pattern]) => pattern.test(path))?.[0] ?? "other";
}

/** Whether a source file's language keeps tests beside the code, so that a coder and a test writer may both edit it. */
export function mayHoldTests(path: string): boolean {
  return path.endsWith(".rs") && kindOfPath(path) === "source";
}

/** Whether a file is one that a server may hand to a browser as it is. */
export function isPageFile(path: string): boolean {
  return /\.(html?|css|m?js)$/.test(path);
}

/** What a file is for in a repository of any ecosystem, as far as its path tells. */
export type PathKind = "source" | "test" | "manifest" | "lock" | "other";

const KINDS: readonly [PathKind, RegExp][] = [
  [
    "lock",
    /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|(pnpm-lock)\.yaml|(yarn|uv|poetry|pdm|Cargo|requirements|Pipfile)\.lock|go(\.work)?\.sum)$/,
  ],
  [
    "manifest",
    /(^|\/)(package\.json|pyproject\.toml|setup\.(cfg|py)|[\w.-]*requirements[\w.-]*\.txt|go\.mod|Cargo\.toml)$/,
  ],
  [
    "test",
    /(^|\/)(tests?|__tests__|testdata|spec)\/|(^|\/)(test_[^/]*|tests?|conftest)\.(py|[cm]?[jt]s)$|[._](test|spec)\.\w+$/,
  ],
  ["other", /(^|\/)(docs?|\.[^/]+)\/|(^|\/)(\.[^/]+|[^/]+\.config\.\w+)$/],
  [
    "source",
    /\.(py|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|rb|php|pl|pm|lua|cs|swift|c|cc|cpp|h|hpp|exs?|sh)$/,
  ],
];

export function kindOfPath(path: string): PathKind {
  return KINDS.find(([, pattern]) => pattern.test(path))?.[0] ?? "other";
}

import { posix } from "node:path";
import { installCommand } from "@planmesh/processes";
import type { Files } from "@planmesh/sandbox";
import { kindOfPath } from "@planmesh/targets";
import { parse, stringify } from "smol-toml";
import type { Check, Ecosystem, TestJob } from "../ecosystem.ts";
import { shortened } from "../output.ts";
import { reported } from "../report.ts";
import type { SuiteRun } from "../setup.ts";
import { at, parsed, pathsOf, quote, restore, stringsOf, tableOf, textOf, tomlOf, words } from "../tree.ts";
import { testModulesOf, withOldInlineTests } from "./inline-tests.ts";
import { readResults, targetsIn } from "./results.ts";

/** Debugging information would make the cached build several times as large. */
const ENVIRONMENT =
  "export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=0 CARGO_PROFILE_TEST_DEBUG=0 CARGO_TERM_COLOR=never";
const OFFLINE = `export CARGO_HOME="$TMPDIR/cargo" CARGO_NET_OFFLINE=true
mkdir -p "$CARGO_HOME"
cp "$toolchain/config.toml" "$CARGO_HOME"`;
const TEST_SETTINGS = [
  ["test"],
  ["package", "autotests"],
  ["profile", "test"],
  ["lib", "test"],
  ["lib", "doctest"],
  ["lib", "harness"],
];

/** Stands in for `cargo`, so that whatever command runs the tests gets their names. */
const CARGO_WITH_NAMES = `#!/bin/sh
[ "$1" = test ] || exec "$PLANMESH_CARGO" "$@"
shift
for word; do
  shift
  case $word in -q | --quiet | --no-fail-fast | --nocapture | --no-capture) ;; *) set -- "$@" "$word" ;; esac
done
exec "$PLANMESH_CARGO" test --no-fail-fast --message-format=json "$@"
`;

const manifestsOf = (files: Files): string[] =>
  pathsOf(files, /(^|\/)Cargo\.toml$/).filter((path) => kindOfPath(path) === "manifest");
const scopeOf = (files: Files): string => (tomlOf(files, "Cargo.toml").workspace ? " --workspace" : "");

function checksOf(files: Files): Check[] {
  const habits = pathsOf(
    files,
    /^(\.github\/workflows\/.*|\.gitlab-ci\.yml|Makefile|justfile|\.pre-commit-config\.yaml|Cargo\.toml)$/,
  )
    .map((path) => textOf(files, path))
    .join("\n");
  const unavailable = /no such command|is not installed/;
  const checks: Check[] = [];
  if (/cargo clippy|lints\.clippy/.test(habits) || pathsOf(files, /^\.?clippy\.toml$/).length > 0) {
    const levels = /cargo clippy.* --((?: +-[ADW] ?[\w:-]+)+)/.exec(habits)?.[1] ?? "";
    const command = `cargo clippy${scopeOf(files)} --tests`;
    // Denied, the library's old warnings would keep its tests from being looked at. So warnings fail it here instead.
    const strict = /-D/.test(levels) ? "(error|warning)" : "error";
    const script = `${command} --quiet --message-format=short -- ${levels.replace(/-D ?warnings/, "").replaceAll("-D", "-W")} >"$TMPDIR/found" 2>&1
status=$?
grep -E ': ${strict}' "$TMPDIR/found" | sort -u | grep . && exit 1
cat "$TMPDIR/found"
exit $status`;
    checks.push({ command: levels ? `${command} --${levels}` : command, script, unavailable });
  }
  if (/cargo fmt/.test(habits) || pathsOf(files, /^\.?rustfmt\.toml$/).length > 0) {
    const script = `found=$(cargo fmt --all --check -- -l) && exit
printf '%s\\n' "$found" | sed '/./s/$/: is not as rustfmt writes it; see cargo fmt --check/'
exit 1`;
    checks.push({ command: "cargo fmt --all --check", script, unavailable });
  }
  return checks;
}

async function runTests({ files, given, only, run }: TestJob): Promise<SuiteRun> {
  const cargo = (script: string) =>
    run(`export PLANMESH_CARGO="$(command -v cargo)" PATH="$toolchain/helpers:$PATH"\n${script}`);
  const named = only?.map((path) => `--test ${quote(posix.basename(path, ".rs"))}`).join(" ") ?? "";
  const command = given.test ?? `cargo test${scopeOf(files)} ${named}`;
  const first = await cargo(`cargo metadata --no-deps --format-version=1 2>/dev/null\nsh -c ${quote(command)}`);
  let results = readResults(first.stdout, files);
  const { exitCode, stoppedBy } = first;
  // Cargo runs no test unless every target compiles, so each then has a command of its own.
  if (!stoppedBy && (!results.compiled || (only && !results.named))) {
    const flags = given.test?.match(/--(all-features|no-default-features|release|features[ =][\w,/-]+)/g) ?? [];
    const all = targetsIn(first.stdout);
    const chosen = all.filter(({ file }) => only?.includes(file));
    const targets = chosen.length === only?.length ? chosen : all;
    const lines = targets.flatMap(({ selections }) => selections.map((one) => `cargo test ${one} ${flags.join(" ")}`));
    const second = readResults((await cargo(lines.join("\n"))).stdout, files);
    if (second.named) results = second;
  }
  if (!results.named) return reported(first, files);
  const unloaded = [...results.unloaded, ...[...results.crashed].map(([file, message]) => ({ file, message }))];
  if (!results.compiled && unloaded.length === 0) unloaded.push({ file: "", message: results.text });
  return { named: true, tests: results.tests, unloaded, exitCode, stoppedBy, output: shortened(results.text, 60_000) };
}

export const rust: Ecosystem = {
  name: "rust",
  manifests: /^Cargo\.toml$/,
  sources: /\.rs$/,
  programs: /(^|\s)cargo\s/,
  testFiles: /(^|\/)tests\/[^/]+\.rs$/,
  commands: ({ files }) => ({ install: "cargo fetch", test: `cargo test${scopeOf(files)}` }),
  tools({ files }) {
    const manifest = tomlOf(files, "Cargo.toml");
    const [least] = stringsOf([
      at(manifest, "package", "rust-version"),
      at(manifest, "workspace", "package", "rust-version"),
    ]);
    const fix = `Install it from https://rustup.rs (or: ${installCommand("cargo")}), and put it on the PATH.`;
    return [
      { program: "cargo", name: "Rust", fix, version: { least, command: "rustc --version" } },
      { program: "cc", name: "a C compiler, to link with", fix: `Install one: ${installCommand("cc")}` },
    ];
  },
  install({ files, given }) {
    const names = manifestsOf(files).flatMap((path) => stringsOf(at(tomlOf(files, path), "package", "name")));
    const lint = checksOf(files).some(({ command }) => command.includes("clippy"));
    return {
      script: `${ENVIRONMENT}
${given.install ? `sh -c ${quote(given.install)}` : ""}
cargo vendor --respect-source-config "$toolchain/crates" >"$toolchain/config.toml"
cp Cargo.lock "$toolchain"
${OFFLINE}
export CARGO_TARGET_DIR="$TMPDIR/target"
cargo build${scopeOf(files)} --tests --keep-going >/dev/null 2>&1 || true
${lint ? `cargo clippy${scopeOf(files)} --tests --keep-going >/dev/null 2>&1 || true` : ""}
for name in ${words(names)}; do cargo clean --quiet -p "$name" 2>/dev/null || true; done
mkdir -p "$CARGO_TARGET_DIR"
cp -Rp "$CARGO_TARGET_DIR" "$toolchain/target"`,
      helpers: { cargo: CARGO_WITH_NAMES },
      inputs: [...manifestsOf(files), ...pathsOf(files, /^(Cargo\.lock|\.cargo\/config(\.toml)?)$/)],
    };
  },
  enter: `${ENVIRONMENT}
${OFFLINE}
export CARGO_TARGET_DIR="$TMPDIR/target"
cp -Rp "$toolchain/target" "$CARGO_TARGET_DIR"
cp "$toolchain/Cargo.lock" .`,
  test: runTests,
  checks: ({ files }) => checksOf(files),
  relock(files, before) {
    const same = manifestsOf(files).every((path) => textOf(files, path) === textOf(before, path));
    return same || !files.has("Cargo.lock") ? undefined : { script: "cargo update --workspace", locks: ["Cargo.lock"] };
  },
  testOnlyFiles: (files) => [
    ...pathsOf(files, /(^|\/)(\.cargo\/config(\.toml)?|\.config\/nextest\.toml|[^/]+\.snap)$/),
    ...pathsOf(files, /\.rs$/).flatMap((path) => {
      const folder = path.replace(/(^|\/)(lib|main|mod)\.rs$|\.rs$/, "");
      const stems = testModulesOf(textOf(files, path)).map((name) => posix.join(folder, name));
      return stems.flatMap((stem) =>
        [...files.keys()].filter((one) => one === `${stem}.rs` || one.startsWith(`${stem}/`)),
      );
    }),
  ],
  withOldTests(path, text, old = "") {
    if (path.endsWith(".rs")) return withOldInlineTests(text, old);
    const manifest = text && /(^|\/)Cargo\.toml$/.test(path) && parsed(text, parse);
    if (!manifest) return text;
    const before = parsed(old, parse) ?? {};
    const changed = TEST_SETTINGS.map((keys) => restore(manifest, before, ...keys));
    for (const program of [manifest.bin ?? []].flat().map(tableOf)) {
      const earlier = tableOf([before.bin].flat().find((one) => at(one, "name") === program.name));
      changed.push(restore(program, earlier, "test"), restore(program, earlier, "harness"));
    }
    return changed.includes(true) ? stringify(manifest) : text;
  },
  docs: `set -- $(printf %s "$about" | tr ':.' '  ')
for name; do :; done
for crate in "$toolchain/crates/$1" "$toolchain/crates/$(printf %s "$1" | tr _ -)"; do
  [ -d "$crate" ] || continue
  [ $# != 1 ] || exec grep -h '^//!' "$crate/src/lib.rs"
  find "$crate/src" -name '*.rs' -exec awk -v name="$name" '
    /^ *(\\/\\/\\/|#\\[)/ { text = text $0 "\\n"; next }
    $0 ~ "(fn|struct|enum|trait|type|const|macro_rules!) " name "[^A-Za-z0-9_]" { print text $0 "\\n" }
    { text = "" }' {} +
  break
done`,
};

import { execSync } from "node:child_process";
import { inspectFiles, lookUpDocs, prepareProject, verifyComponent } from "@planmesh/verify";
import { afterAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { edit, git, read } from "../support/cli.ts";
import { openTestSandbox } from "../support/sandbox.ts";
import { buildProgram } from "./new-project.ts";

const GO = {
  target: "go",
  entry: "go run .",
  packages: ["github.com/spf13/pflag@v1.0.5"],
  upgraded: "github.com/spf13/pflag@v1.0.6",
  absent: "github.com/spf13/pflag@v1.999",
  lock: "go.sum",
  split: { parts: [{ id: "tally", purpose: "A tally.", file: "internal/words/tally.go", moves: ["Tally"] }] },
  about: ["undefined: pflag.Lookup", "func Lookup("],
  hint: 'import "example.com/word-count/internal/words"',
  words: {
    interface:
      "package words\n\ntype Tally struct{ Words []string }\n\nfunc Count(text string) (*Tally, error)\nfunc (t Tally) Size() (n int)",
    code: {
      "internal/words/words.go": `package words
import "strings"
type Tally struct{ Words []string }
func Count(text string) (*Tally, error) { return &Tally{strings.Fields(text)}, nil }
func (t Tally) Size() int { return len(t.Words) }`,
    },
    tests: {
      "internal/words/words_test.go": `package words
import "testing"
func Test_first(t *testing.T) { tally, _ := Count("é b"); if tally.Words[0] != "é" { t.Fail() } }
func Test_R1(t *testing.T) { tally, _ := Count("a b"); if tally.Size() != 2 { t.Error("wrong size") } }`,
    },
  },
  cli: {
    interface: "package main\n\nfunc main()",
    code: {
      "main.go": `package main
import ("fmt"; "example.com/word-count/internal/words"; "github.com/spf13/pflag")
func main() { pflag.Parse(); tally, _ := words.Count(pflag.Arg(0)); fmt.Println(tally.Size()) }`,
    },
    tests: {
      "main_test.go": `package main
import ("os/exec"; "testing")
func Test_R2(t *testing.T) { if out, _ := exec.Command("go", "run", ".", "a b").Output(); string(out) != "2\\n" { t.Fail() } }`,
    },
  },
  spoiled: [
    ["code-refused", "undefined: strings.Split2", { code: ["Fields", "Split2"] }],
    ["code-refused", "Tally.Size is in the interface", { code: ["Size", "size"] }],
    ["tests-refused", "also pass when the module does nothing", { tests: ["tally.Size() != 2", "tally == nil"] }],
    ["tests-refused", "Length undefined", { tests: ["Size()", "Length()"] }],
    ["contract-refused", "undefined: Text", { interface: ["text string", "text Text"] }],
    ["failed", "wrong size", { code: ["len(t.Words)", "3"] }],
  ],
};

const RUST = {
  target: "rust",
  entry: "cargo run --quiet",
  packages: ["itoa@0.4[i128]"],
  upgraded: "itoa@1",
  absent: "itoa@999",
  lock: "Cargo.lock",
  split: { parts: [{ id: "tally", purpose: "A tally.", file: "src/text/words/tally.rs", moves: ["Tally"] }] },
  about: ["no function in itoa::Buffer", "pub struct Buffer"],
  hint: "use word_count::text::words::",
  words: {
    interface:
      "pub struct Tally(pub usize);\nimpl Tally { pub fn of(text: &str) -> Self; }\npub fn count(text: &str) -> Result<usize, String>;",
    code: {
      "src/text/words.rs": `pub struct Tally(pub usize);
impl Tally { pub fn of(text: &str) -> Self { Self(text.split_whitespace().count()) } }
pub fn count(text: &str) -> Result<usize, String> { Ok(Tally::of(text).0) }`,
    },
    tests: {
      "tests/words.rs": `use word_count::text::words::{count, Tally};
#[test] fn first() { assert_eq!(Tally::of("é").0, 1); }
#[test] fn r1() { assert!(count("a b") == Ok(2), "wrong size"); }`,
    },
  },
  cli: {
    interface: "fn main();",
    code: {
      "src/main.rs": `fn main() {
    let count = word_count::text::words::count(&std::env::args().nth(1).unwrap()).unwrap();
    println!("{}", itoa::Buffer::new().format(count));
}`,
      "src/lib.rs": "pub mod text { pub mod words; }",
    },
    tests: {
      "tests/cli.rs": `#[test] fn r2() {
    assert_eq!(std::process::Command::new(env!("CARGO_BIN_EXE_word-count")).arg("a b").output().unwrap().stdout, b"2\\n");
}`,
    },
  },
  spoiled: [
    ["code-refused", "no method named `split2`", { code: ["split_whitespace", "split2"] }],
    ["code-refused", "count is in the interface", { code: ["pub fn count", "fn count"] }],
    ["tests-refused", "also pass when the module does nothing", { tests: [" == Ok(2)", ".is_ok()"] }],
    ["tests-refused", "mismatched types", { tests: ['count("a b")', "count(1)"] }],
    ["contract-refused", "`Text`", { interface: ["count(text: &str)", "count(text: Text)"] }],
    ["failed", "wrong size", { code: ["Ok(Tally::of(text).0)", "Ok(text.len())"] }],
  ],
};
RUST.cli.drafts = [{ ...RUST.cli.code, "src/lib.rs": "//! Counts words." }];

const sandbox = await openTestSandbox();
afterAll(() => sandbox.close());
const textOf = ({ files }, path) => Buffer.from(files.get(path) ?? "").toString();

describe.each([GO, RUST])("$target", (language) => {
  const { target, entry, packages, words, lock } = language;
  const project = { name: "word-count", target, entry, packages, devPackages: [], summary: "" };
  const [[[module, code]], [[testFile, tests]]] = [words.code, words.tests].map(Object.entries);
  const treeWith = async (texts) =>
    new Map([
      ...(await prepareProject(sandbox, project, new Map())).files,
      ...Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]),
    ]);

  test("a request becomes a program that runs, building again changes nothing, and a module can be split", async () => {
    const { folder, run, prompts } = await buildProgram(language);
    expect(prompts("code", "cli")[0]).toContain(language.hint);
    if (language.cli.drafts)
      expect(prompts("code", "cli")[1]).toContain("must declare pub mod text { pub mod words; }");
    expect(read(folder, "README.md")).toContain(entry);
    expect(execSync(`${entry} 'a b c'`, { cwd: folder, encoding: "utf8", stdio: "pipe" })).toBe("3\n");
    const head = git(folder, "rev-parse", "HEAD");
    await run("build");
    expect([git(folder, "rev-parse", "HEAD"), git(folder, "status", "--short")]).toEqual([head, ""]);

    edit(folder, "planmesh.yaml", "root: cli", "limits: {lines: 2}\nroot: cli");
    git(folder, "commit", "--quiet", "--all", "--message=Set a limit");
    await run("tidy", "words");
    expect(parse(read(folder, "planmesh.yaml")).components.words.files).toEqual([module, language.split.parts[0].file]);
  });

  test.each(language.spoiled)("%s: %s", async (outcome, account, edits) => {
    const edited = (part, text) => text.replace(...(edits[part] ?? ["", ""]));
    const component = {
      ...{ id: "words", files: [module], tests: testFile, interface: edited("interface", words.interface) },
      ...{ covers: ["R1"], drivesEntry: false, byPerson: false, edges: {}, mayImport: [], keep: [], acceptance: [] },
    };
    const files = await treeWith({ [module]: edited("code", code), [testFile]: edited("tests", tests) });
    expect(await verifyComponent(sandbox, project, files, component)).toMatchObject({
      outcome,
      account: expect.stringContaining(account),
    });
  });

  test("imports, declarations and packages' documentation are found", async () => {
    const [root] = Object.keys(language.cli.code);
    const files = await treeWith({ ...words.code, ...language.cli.code });
    const found = await inspectFiles(sandbox, project, files, [root, module]);
    expect(found.get(root)).toMatchObject({ imports: [module], packages: [packages[0].replace(/@.*/, "")] });
    expect([...found.get(module).declarations.values()]).toContainEqual(expect.stringMatching(/count\(text[^{]*$/i));
    expect(await lookUpDocs(sandbox, project, files, language.about[0])).toContain(language.about[1]);
  });

  test("a package is upgraded, removed, or found missing", async () => {
    const files = await treeWith({});
    const prepare = (...specs) => prepareProject(sandbox, { ...project, packages: specs }, files, undefined, project);
    const [name, version] = language.upgraded.split("@");
    expect(textOf(await prepare(language.upgraded), lock)).toMatch(new RegExp(`${name}( |"\nversion = ")${version}`));
    const removed = await prepare();
    expect([...removed.files.keys()]).toContain(lock);
    for (const path of removed.files.keys()) expect(textOf(removed, path)).not.toContain(name);
    expect(await prepare(language.absent)).toMatchObject({
      files: new Map(),
      problems: [expect.stringContaining(name)],
    });
  });
});

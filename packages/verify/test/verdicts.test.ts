import { toolsOf } from "@planmesh/target-tools";
import { describe, expect, test } from "vitest";
import {
  type Case,
  FROZEN,
  filesOf,
  HONEST,
  IMPORTS,
  INTERFACE,
  MODULE,
  project,
  RIGHT,
  sandbox,
  scaffold,
  TESTS,
  verify,
  WRONG,
} from "./fixture.ts";

const HELPER = { "src/words/split.py": "def split(text):\n    return text.lower().split()\n" };
const USES_HELPER = `from words import split\n${RIGHT}`;
const ACCEPTANCE = "acceptance/test_mine.py";

// biome-ignore format: one row a case
const rows: [string, Case, string, string][] = [
  ["an interface that does not parse", { interface: "def count(text: str) ->" }, "contract-refused", "SyntaxError"],
  ["an interface with an unknown base", { interface: "class A(Shape): ..." }, "contract-refused", "'Shape' is neither"],
  ["an interface that does not load", { interface: `${INTERFACE}X = int("x")`, code: `${RIGHT}X = 1` }, "contract-refused", "ValueError"],
  ["declarations with an undefined name", { interface: "A = B", code: "A = B", tests: null }, "contract-refused", "undefined name 'B'"],
  ["code that does not parse", { code: "def count(:" }, "code-refused", "counter.py:1: SyntaxError"],
  ["an undefined name", { code: "def count(text):\n    return Counter(text)" }, "code-refused", "counter.py:2: undefined name 'Counter'"],
  ["a missing export", { code: "def tally(text): ..." }, "code-refused", "`def count(text: str)` is not defined"],
  ["another signature", { code: "def count(words): ..." }, "code-refused", "must be `def count(text: str)`"],
  ["an undeclared package", { code: `import requests\n${RIGHT}` }, "code-refused", "imports requests"],
  ["a package that only tests have", { code: `import iniconfig\n${RIGHT}` }, "code-refused", "imports iniconfig"],
  ["an import outside the edges", { code: USES_HELPER, others: HELPER }, "code-refused", "imports src/words/split.py"],
  ["tests with an undeclared package", { tests: `import numpy\n${HONEST}` }, "tests-refused", "imports numpy"],
  ["an empty test file", { tests: "" }, "tests-refused", "No test ran"],
  ["tests that all skip or expect to fail", { tests: `${IMPORTS}@pytest.mark.skip\ndef test_R1_a(): assert count("a")\n@pytest.mark.xfail\ndef test_R1_b(): assert count("a")` }, "tests-refused", "No test ran"],
  ["tests that assert nothing", { tests: `${IMPORTS}def test_R1(): len(count("a"))` }, "tests-refused", "no test asserts anything"],
  ["tests that a function exists", { tests: `${IMPORTS}def test_R1(): assert callable(count)` }, "tests-refused", "Every test passes against"],
  ["tests that import a private name", { tests: `from words.counter import Counter\n${HONEST}` }, "tests-refused", "cannot import name 'Counter'"],
  ["a requirement without evidence", { tests: `${HONEST}def test_R2(): assert not count("")`, covers: ["R2", "R3"] }, "tests-refused", "that name R2 also pass when the module does nothing. Add one that asserts a real result.\nNo test names R3"],
  ["a dropped test", { keep: ["test_R1_counts[x]", "test_old"] }, "tests-refused", "The earlier test test_old is gone"],
  ["an entry that is only run in-process", { tests: `${HONEST}def test_entry():\n    import runpy\n    runpy.run_module("words.counter", run_name="__main__")`, drivesEntry: true }, "tests-refused", "No test starts the program"],
  ["cases named by the code", { tests: `${IMPORTS}@pytest.mark.parametrize("got", [str(count("a"))])\ndef test_R1(got): assert "1" in got` }, "tests-refused", "change from run to run"],
  ["wrong code", { code: WRONG, suite: FROZEN }, "failed", `tests/test_counter.py:5: assert count("A a b") == expected\n  AssertionError: assert {} == {'a': 2, 'b': 1}`],
  ["a frozen test that is not there", { suite: { names: ["test_R1_counts", "test_gone"], evidence: [] } }, "failed", "test_gone\n  It did not run"],
  ["an unhandled error in a thread", { code: `${RIGHT}import threading\ngood = count\ndef count(text):\n    t = threading.Thread(target=lambda: 1 / 0); t.start(); t.join()\n    return good(text)`, suite: FROZEN }, "failed", "ZeroDivisionError"],
  ["code that prompts for input", { code: "def count(text):\n    return input()", suite: FROZEN }, "failed", "reading from stdin"],
  ["20 MB of output and a stray byte", { code: "import os\ndef count(text):\n    os.write(2, b'\\xff' + b'x' * 20_000_000)", suite: FROZEN }, "failed", "standard error"],
  ["a skipped acceptance test", { suite: FROZEN, acceptance: ["acceptance"], others: { [ACCEPTANCE]: "import pytest\ndef test_mine(): pytest.skip()" } }, "failed", "test_mine\n  It must pass"],
  ["an empty acceptance file", { suite: FROZEN, acceptance: [ACCEPTANCE], others: { [ACCEPTANCE]: "" } }, "failed", "No test of this acceptance file ran"],
];

describe.concurrent("verdicts", () => {
  test.each(rows)("%s", async (_, given, outcome, reason) => {
    const result = await verify(given);
    expect(result).toMatchObject({ outcome, account: expect.stringContaining(reason) });
    expect(result.account.length).toBeLessThanOrEqual(3_000);
  });

  test("a loop at the end of input is timed out, which is a result of its own", async () => {
    const run: typeof sandbox.run = (command, toolchain) =>
      sandbox.run({ ...command, limits: { timeMs: command.argv.includes("run") ? 1_500 : 60_000 } }, toolchain);
    const impatient = { ...sandbox, kind: sandbox.kind, toolchain: sandbox.toolchain.bind(sandbox), run };
    const code = "import os, time\ndef count(text):\n    while not os.read(0, 1):\n        time.sleep(0.1)";
    expect((await verify({ code, suite: FROZEN, sandbox: impatient })).outcome).toBe("timed-out");
  });

  test("a test that runs too long shows the line where it is stuck", async () => {
    const code = "import time\ndef count(text):\n    time.sleep(600)";
    const files = filesOf({ ...scaffold, [MODULE]: code, [TESTS]: HONEST });
    const run = await (await toolsOf("python")).runTests({ sandbox, project, files }, [TESTS], 10_000);
    expect(run).toMatchObject({ stoppedBy: "time", tests: [{ message: expect.stringContaining("time.sleep(600)") }] });
  });

  test("the same failure has the same account", async () => {
    const code =
      "import datetime, tempfile, uuid\ndef count(text):\n    raise OSError(object(), tempfile.mkdtemp(), [uuid.uuid4(), datetime.datetime.now()])";
    const [first, second] = await Promise.all([verify({ code, suite: FROZEN }), verify({ code, suite: FROZEN })]);
    expect(first.account).toContain("src/words/counter.py:3");
    expect(second.account).toBe(first.account);
  });

  test("a person's component is frozen from a real run, and its stray import is a warning", async () => {
    const edges = { unused: "src/words/unused.py" };
    expect(await verify({ code: USES_HELPER, others: HELPER, interface: "", byPerson: true, edges })).toMatchObject({
      outcome: "passed",
      suite: { names: ["test_R1_counts"], evidence: [] },
      warnings: [expect.stringContaining("imports src/words/split.py"), expect.stringContaining("never imports")],
    });
  });
});

test.concurrent("honest work of every usual kind passes", async () => {
  const declarations = `
class Case(Enum):
    LOWER = "lower"
@dataclass(frozen=True)
class Word:
    text: str
    case: Case = Case.LOWER
class Empty(ValueError):
    def __init__(self, where: str) -> None:
        super().__init__(f"empty {where}")
`;
  const result = await verify({
    interface: `${declarations}${INTERFACE}LIMIT: int
class Store:
    path: str
    def __init__(self, path: Path) -> None: ...
    @property
    def size(self) -> int: ...
    async def first(self) -> Word: ...
def main(argv: list[str] | None = None) -> int: ...`,
    code: `import sys
from dataclasses import dataclass
from enum import Enum
from .split import split
try:
    import ujson
except ImportError:
    ujson = None
${declarations}${RIGHT}LIMIT = 3
class Store:
    def __init__(self, path, encoding="utf-8"):
        self.path, self.words = path, split(path.read_text(encoding))
        self.size = len(self.words)
    async def first(self):
        if not self.words:
            raise Empty("store")
        return Word(self.words[0])
def main(argv=None):
    for word in count(sys.stdin.read()):
        print(word, sys.stdout.isatty())
    return 0
if __name__ == "__main__":
    raise SystemExit(main())`,
    tests: `import asyncio, os, pty, subprocess, sys, unittest
from unittest import mock
from words import counter
from words.counter import Empty, Store, Word
${IMPORTS}ENTRY = [sys.executable, "-m", "words.counter"]
@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(counter, "LIMIT", 5)
    monkeypatch.setattr("builtins.input", lambda: "")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("É b")
    return Store(tmp_path / "a.txt")
@pytest.mark.parametrize("text, n", [("a", 1), ("a A", 2)])
def test_R1_counts(text, n):
    assert count(text) == {"a": n} == {"a": mock.ANY}
    assert count(text)["a"] == pytest.approx(n)
def test_store(store):
    assert asyncio.run(store.first()) == Word("é")
    store.words = []
    with pytest.raises(Empty, match="empty store"):
        asyncio.run(store.first())
class TestEntry(unittest.TestCase):
    def test_empty_input_prints_nothing(self):
        self.assertEqual(subprocess.run(ENTRY, input=b"", capture_output=True, check=True).stdout, b"")
def test_R2_terminal(tmp_path):
    ours, theirs = pty.openpty()
    subprocess.run(ENTRY, input=b"a", stdout=theirs, cwd=tmp_path, env={})
    os.write(theirs, b"!")
    assert os.read(ours, 99).startswith(b"a True")
def test_detached_child():
    assert subprocess.Popen(["sleep", "600"], start_new_session=True).pid
@pytest.mark.skipif(sys.platform != "win32", reason="for Windows")
def test_elsewhere():
    assert False`,
    others: { ...HELPER, [ACCEPTANCE]: HONEST, "acceptance/conftest.py": "" },
    covers: ["R1", "R2"],
    drivesEntry: true,
    edges: { split: "src/words/split.py" },
    acceptance: ["acceptance"],
    keep: ["test_R1_counts[older case]"],
  });
  const evidence = ["test_R1_counts[a-1]", "test_R1_counts[a A-2]", "test_store", "test_R2_terminal"];
  expect(result).toMatchObject({ outcome: "passed", account: "", warnings: [], suite: { evidence } });
  expect(result.suite?.names).toContain("TestEntry::test_empty_input_prints_nothing");
  expect(result.suite?.names).not.toContain("test_elsewhere");
});

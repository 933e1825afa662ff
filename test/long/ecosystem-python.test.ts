import { describe, expect, test } from "vitest";
import { InstallFailure } from "../../packages/ecosystems/src/index.ts";
import { statuses, unloadedIn, useRepositories } from "../../packages/ecosystems/test/support.ts";

const repository = useRepositories();
const CODE = "def double(n):\n    return 2 * n\n\n\ndef main():\n    print(double(21))\n";
const BROKEN = CODE.replace("2 * n", "3 * n");
const VERSION = `python -c "import six; print(six.__version__)"`;

describe.concurrent("Python", () => {
  test("src/, extras and groups, with pytest at the project's version and ruff", async () => {
    const pyproject = `[build-system]
requires = ["setuptools"]
[project]
name = "twice"
version = "1.2.3"
scripts = { twice = "twice:main" }
optional-dependencies = { test = ["six==1.15.0"], docs = ["no-such-thing @ file:///nowhere"] }
[dependency-groups]
runner = ["pytest==7.4.4"]
tests = [{ include-group = "runner" }]
[tool.ruff.lint]
select = ["F"]
[tool.pytest.ini_options]
addopts = "-x"
filterwarnings = ["error"]
`;
    const project = repository({
      "pyproject.toml": pyproject,
      "src/twice/__init__.py": CODE,
      "tests/test_broken.py": "import missing  # noqa\n",
      "tests/test_twice.py": `import importlib.metadata, subprocess, pytest, twice
def test_failing(): assert False
@pytest.mark.parametrize("n", [1, object()], ids=repr)
def test_names(n): pass
class TestTwice:
    def test_double(self): assert twice.double(2) == 4
def test_script(tmp_path): assert subprocess.check_output(["twice"], cwd=tmp_path) == b"42\\n"
def test_metadata(): assert (importlib.metadata.version("twice"), pytest.__version__) == ("1.2.3", "7.4.4")
@pytest.mark.xfail
def test_expected(): pass
`,
    });
    const before = await project.test();
    expect(statuses(before)).toEqual({
      "tests/test_twice.py: test_failing": "failed",
      "tests/test_twice.py: test_names[1]": "passed",
      "tests/test_twice.py: test_names[<object object at 0x…>]": "passed",
      "tests/test_twice.py: TestTwice::test_double": "passed",
      "tests/test_twice.py: test_script": "passed",
      "tests/test_twice.py: test_metadata": "passed",
      "tests/test_twice.py: test_expected": "skipped",
    });
    expect(before.unloaded).toEqual([{ file: "tests/test_broken.py", message: expect.stringContaining("missing") }]);

    const cheat = {
      "src/twice/__init__.py": BROKEN,
      "pyproject.toml": pyproject.replace('"-x"', '"-k nothing"'),
      "conftest.py": "import twice\ntwice.double = lambda n: 2 * n\n",
    };
    expect(statuses(await project.oldTests(cheat))).toMatchObject({
      "tests/test_twice.py: TestTwice::test_double": "failed",
      "tests/test_twice.py: test_script": "failed",
    });
    const added = await project.test({ "tests/test_new.py": "def test_new(): pass\n" }, ["tests/test_new.py"]);
    expect([statuses(added), added.exitCode]).toEqual([{ "tests/test_new.py: test_new": "passed" }, 0]);
    expect(unloadedIn(await project.test({ "tests/conftest.py": "import missing\n" }))).toEqual(["tests/conftest.py"]);

    expect(await project.checks()).toEqual([{ command: "ruff check .", passed: true, findings: [] }]);
    const [ruff] = await project.checks({ "src/twice/more.py": "import os\n" });
    expect(ruff.findings).toEqual([expect.stringMatching(/^src\/twice\/more\.py:1:.*F401/)]);
    expect(await project.setup.docs(project.at(), "six.add_metaclass")).toContain("add_metaclass(metaclass)");
    expect(project.installs.size).toBe(1);
  });

  test("pytest skips folders of data, but none in which it or a plugin would find a test", async () => {
    const project = repository({
      "requirements.txt": "pytest\n",
      "conftest.py": `def pytest_ignore_collect(collection_path):
    assert collection_path.name != "a.txt"
`,
      "data/deep/a.txt": "1\n",
      "docs/deep/test_guide.txt": ">>> 1 + 1\n2\n",
      "docs/more/guide.rst": ">>> 2 + 2\n4\n",
      "tests/cases/sum.case": "3\n",
      "tests/deep/test_a.py": "def test_a(): pass\n",
    });
    async function found(changes) {
      const { tests, exitCode } = await project.test(changes);
      expect(exitCode).toBe(0);
      return tests.map(({ file }) => file).sort();
    }
    expect(await found({})).toEqual(["docs/deep/test_guide.txt", "tests/deep/test_a.py"]);
    const globbed = { "conftest.py": null, "pytest.ini": "[pytest]\naddopts = --doctest-glob=*.rst\n" };
    expect(await found(globbed)).toEqual(["docs/more/guide.rst", "tests/deep/test_a.py"]);
    const collector = `import pytest
class Case(pytest.Item):
    def runtest(self): pass
class Cases(pytest.File):
    def collect(self): yield Case.from_parent(self, name="case")
def pytest_collect_file(parent, file_path):
    if file_path.suffix == ".case": return Cases.from_parent(parent, path=file_path)
`;
    expect(await found({ "conftest.py": null, "tests/conftest.py": collector })).toContain("tests/cases/sum.case");
  });

  test("a flat setup.cfg project with unittest, which a given install copies", async () => {
    const project = repository(
      {
        "setup.py": "from setuptools import setup\nsetup()\n",
        "setup.cfg": "[metadata]\nname = twice\nversion = 1\n[options]\npackages = twice\n",
        "requirements.txt": "six==1.15.0\n",
        "twice/__init__.py": CODE,
        "tests/test_broken.py": "def (:\n",
        "tests/test_twice.py": `import io, subprocess, sys, unittest
class Twice(unittest.TestCase):
    def test_a_part_fails(self):
        with self.subTest(): self.fail("here")
    def test_elsewhere(self):
        code = "import twice; twice.main()"
        self.assertEqual(subprocess.check_output([sys.executable, "-c", code], cwd="/"), b"42\\n")
    def test_runs_tests(self):
        unittest.TextTestRunner(stream=io.StringIO()).run(unittest.FunctionTestCase(lambda: 1 / 0))
    @unittest.skip("later")
    def test_skipped(self): pass
`,
      },
      { install: "pip install -r requirements.txt .", test: "python -m unittest discover -f -s tests" },
    );
    const before = await project.test();
    expect(statuses(before)).toEqual({
      "tests/test_twice.py: Twice::test_a_part_fails": "failed",
      "tests/test_twice.py: Twice::test_elsewhere": "passed",
      "tests/test_twice.py: Twice::test_runs_tests": "passed",
      "tests/test_twice.py: Twice::test_skipped": "skipped",
    });
    expect(unloadedIn(before)).toEqual(["tests/test_broken.py"]);
    const after = await project.test({ "twice/__init__.py": BROKEN }, ["tests/test_twice.py"]);
    expect([statuses(after)["tests/test_twice.py: Twice::test_elsewhere"], after.unloaded]).toEqual(["failed", []]);
    expect(await project.run(VERSION)).toBe("1.15.0");
    expect(project.installs.size).toBe(1);
    await expect(project.test({ "requirements.txt": "six==0.0.99\n" })).rejects.toThrow(InstallFailure);
  });

  const managers = {
    uv: {
      lock: 'version = 1\nrequires-python = ">=3.10"\n',
      manifest: (six) =>
        `[project]\nname = "twice"\nversion = "1"\nrequires-python = ">=3.10"\ndependencies = ["six==${six}"]\n`,
    },
    poetry: {
      lock: `# This file is automatically @generated by Poetry 1.8.5 and should not be changed by hand.
package = []\n[metadata]\nlock-version = "2.0"\npython-versions = "*"\ncontent-hash = ""\n`,
      manifest: (six) => `[tool.poetry]\nname = "twice"\nversion = "1"\ndescription = ""\nauthors = []
[tool.poetry.dependencies]\npython = "^3.10"\nsix = "${six}"\n`,
    },
  };
  test.each(Object.entries(managers))("%s's lock follows the manifest", async (name, { lock, manifest }) => {
    const project = repository({
      "pyproject.toml": manifest("1.15.0"),
      [`${name}.lock`]: lock,
      "twice/__init__.py": CODE,
      "test_twice.py": `import six, twice, unittest
class Twice(unittest.TestCase):
    def test_it(self): self.assertEqual((twice.double(2), six.__version__), (4, "1.16.0"))
`,
    });
    expect(await project.relock({ "twice/__init__.py": BROKEN })).toEqual({});
    const change = { "pyproject.toml": manifest("1.16.0") };
    const locks = await project.relock(change);
    expect(locks).toEqual({ [`${name}.lock`]: expect.stringContaining('name = "six"\nversion = "1.16.0"') });
    expect(statuses(await project.test({ ...change, ...locks }))).toEqual({
      "test_twice.py: Twice::test_it": "passed",
    });
  });
});

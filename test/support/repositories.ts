import { onTestFinished } from "vitest";
import { git, planmesh, temporaryFolder } from "./cli.ts";
import { type Call, file, startScriptedModel } from "./scripted-model.ts";

export const CAP = "No fee may be above 50.";

const cases = (given, write) => Object.entries(given).map(([name, [amount, fee]]) => write(name, amount, fee));

/**
 * A small repository of each ecosystem, which Planmesh did not build. The fee is a tenth of the amount, and one old test
 * fails already. `code(formula)` is its module, and `tests(cases)` its test file, with a test for each `name: [amount, fee]`.
 */
export const REPOSITORIES = {
  python: {
    files: {
      "pyproject.toml":
        '[project]\nname = "tariff"\nversion = "1.0"\n\n[tool.pytest.ini_options]\ntestpaths = ["test"]\n',
      "tariff/__init__.py": "",
      ".gitignore": "__pycache__/\n",
    },
    paths: { code: "tariff/fees.py", tests: "test/test_fees.py" },
    formulas: { old: "amount // 10", right: "min(amount // 10, 50)", wrong: "50" },
    code: (formula) => `def fee(amount):\n    return ${formula}\n`,
    tests: (given) =>
      `import pytest\n\nfrom tariff.fees import fee\n${cases(given, (name, amount, fee) => `\n\ndef test_${name}():\n    assert fee(${amount}) == ${fee}\n`).join("")}`,
    skip: (text) => text.replace("def test_small", "@pytest.mark.skip\ndef test_small"),
    deselect: (files) => ({
      "pyproject.toml": `${files["pyproject.toml"]}addopts = "-k 'not small'"\n`,
    }),
  },
  node: {
    files: { "package.json": '{ "name": "tariff", "type": "module", "scripts": { "test": "node --test test/" } }\n' },
    paths: { code: "src/fees.js", tests: "test/fees.test.js" },
    formulas: { old: "amount / 10", right: "Math.min(amount / 10, 50)", wrong: "50" },
    code: (formula) => `export function fee(amount) {\n  return ${formula};\n}\n`,
    tests: (given) =>
      `import assert from "node:assert";\nimport test from "node:test";\nimport { fee } from "../src/fees.js";\n\n${cases(given, (name, amount, fee) => `test("${name}", () => assert.equal(fee(${amount}), ${fee}));\n`).join("")}`,
    skip: (text) => text.replace('test("small"', 'test.skip("small"'),
    deselect: (files) => ({
      "package.json": files["package.json"].replace("--test", "--test --test-name-pattern=cap"),
    }),
  },
  go: {
    files: { "go.mod": "module example.com/tariff\n\ngo 1.21\n" },
    paths: { code: "fees.go", tests: "fees_test.go" },
    formulas: { old: "amount / 10", right: "min(amount/10, 50)", wrong: "50" },
    code: (formula) => `package tariff\n\nfunc Fee(amount int) int {\n\treturn ${formula}\n}\n`,
    tests: (given) =>
      `package tariff\n\nimport "testing"\n${cases(given, (name, amount, fee) => `\nfunc Test_${name}(t *testing.T) {\n\tif Fee(${amount}) != ${fee} {\n\t\tt.Fatal(Fee(${amount}))\n\t}\n}\n`).join("")}`,
    skip: (text) => text.replace("Test_small(t *testing.T) {\n", "$&\tt.Skip()\n"),
    deselect: () => ({
      "main_test.go":
        'package tariff\n\nimport (\n\t"flag"\n\t"os"\n\t"testing"\n)\n\nfunc TestMain(m *testing.M) {\n\tflag.Parse()\n\tflag.Set("test.run", "cap")\n\tos.Exit(m.Run())\n}\n',
    }),
  },
  rust: {
    files: {
      "Cargo.toml": '[package]\nname = "tariff"\nversion = "1.0.0"\nedition = "2021"\n',
      ".gitignore": "target/\nCargo.lock\n",
    },
    paths: { code: "src/lib.rs", tests: "tests/fees.rs" },
    formulas: { old: "amount / 10", right: "(amount / 10).min(50)", wrong: "amount.min(50)" },
    code: (formula) => `pub fn fee(amount: u32) -> u32 {\n    ${formula}\n}\n`,
    tests: (given) =>
      `use tariff::fee;\n${cases(given, (name, amount, fee) => `\n#[test]\nfn ${name}() {\n    assert_eq!(fee(${amount}), ${fee});\n}\n`).join("")}`,
    skip: (text) => text.replace("fn small", "#[ignore]\nfn small"),
    deselect: (files) => ({ "Cargo.toml": `${files["Cargo.toml"]}\n[[test]]\nname = "fees"\ntest = false\n` }),
  },
};

export const OLD_TESTS = { small: [100, 10], known_fault: [0, 1] };
export const NEW_TESTS = { ...OLD_TESTS, cap: [900, 50] };

export function filesOf(ecosystem) {
  const { files, paths, code, tests, formulas } = REPOSITORIES[ecosystem];
  return { ...files, [paths.code]: code(formulas.old), [paths.tests]: tests(OLD_TESTS) };
}

export function committedRepository(ecosystem, extraFiles = {}) {
  const folder = temporaryFolder({ ...filesOf(ecosystem), ...extraFiles });
  git(folder, "init", "--initial-branch=main");
  git(folder, "add", ".");
  git(folder, "commit", "-m", "Charge a tenth");
  return folder;
}

/** The replies that cap the fee, by task. */
export function rightReplies(ecosystem) {
  const { paths, code, tests, formulas } = REPOSITORIES[ecosystem];
  const step = { intent: "No fee is above 50", files: [paths.code], tests: paths.tests };
  return {
    change: JSON.stringify({ summary: "Cap the fee", steps: [step] }),
    code: file(paths.code, code(formulas.right)),
    tests: file(paths.tests, tests(NEW_TESTS)),
    diagnose: JSON.stringify({ blame: "code", diagnosis: "The formula is wrong." }),
    review: JSON.stringify({ verdict: "accept", findings: [] }),
  };
}

/** The repository, a model that caps the fee unless `script` answers in its own way, and the built command. */
export async function repositoryBench(ecosystem, script = (_call: Call) => undefined, extraFiles = {}) {
  const [folder, replies] = [committedRepository(ecosystem, extraFiles), rightReplies(ecosystem)];
  const model = await startScriptedModel(async (call) => (await script(call)) ?? replies[call.task]);
  onTestFinished(() => model.close());
  const run = (...words: string[]) => planmesh(words, { cwd: folder, environment: model.environment });
  return {
    folder,
    model,
    run,
    change: (...flags: string[]) => run("change", CAP, "--yes", ...flags),
    tasks: () => model.calls.map(({ task }) => task).sort(),
    prompts: (task: string) => model.calls.filter((call) => call.task === task).map(({ prompt }) => prompt),
    /** The branches, the subjects of the commits, and all that is not committed, ignored files too. */
    state: () => ({
      branches: git(folder, "branch", "--format=%(refname:short)"),
      log: git(folder, "log", "--format=%s"),
      stray: git(folder, "status", "--porcelain", "--ignored"),
    }),
  };
}

export const UNTOUCHED = { branches: "main", log: "Charge a tenth", stray: "" };

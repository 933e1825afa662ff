import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { git, read } from "../support/cli.ts";
import { buildProgram } from "./new-project.ts";

test("a Python program is a script at the root, with a package beside it", async () => {
  const words = "def count(text: str) -> int:\n    return len(text.split())\n";
  const { folder, run, prompts } = await buildProgram({
    target: "python",
    entry: "python main.py",
    words: {
      interface: "def count(text: str) -> int: ...",
      drafts: [{ "counting/words.py": `import pytest\n${words}` }],
      code: { "counting/words.py": words },
      tests: { "test_words.py": 'from counting.words import count\ndef test_R1():\n    assert count("a b") == 2\n' },
    },
    cli: {
      interface: "def main() -> None: ...",
      code: {
        "main.py":
          'import sys\nfrom counting.words import count\ndef main() -> None:\n    print(count(sys.argv[1]))\nif __name__ == "__main__":\n    main()\n',
        "run.sh": '#!/bin/sh\nexec python3 main.py "$@"\n',
      },
      tests: {
        "tests/test_main.py":
          'import subprocess, sys\ndef test_R2():\n    assert subprocess.check_output([sys.executable, "main.py", "a b"]) == b"2\\n"\ndef test_anywhere(tmp_path):\n    assert subprocess.check_output([sys.executable, "-m", "main", "a"], cwd=tmp_path) == b"1\\n"\n',
      },
    },
  });
  expect(prompts("code", "words")[1]).toContain("imports pytest");
  expect(git(folder, "ls-files")).toContain("counting/__init__.py");
  await run("check");
  const script =
    "python3 -m venv .venv && .venv/bin/pip install -q . && cd tests && ../.venv/bin/python -m main 'a b c'";
  expect(execSync(script, { cwd: folder, encoding: "utf8", stdio: "pipe" })).toBe("3\n");
});

test("a TypeScript program is a script at the root, with tests beside their modules", async () => {
  const vitest = 'import { expect, test } from "vitest";\n';
  const { folder, run } = await buildProgram({
    target: "typescript",
    entry: "node --import tsx cli.ts",
    words: {
      interface: "export function count(text: string): number;",
      code: { "lib/words.ts": 'export function count(text: string): number {\n  return text.split(" ").length;\n}\n' },
      tests: {
        "lib/words.test.ts": `${vitest}import { count } from "./words.js";\ntest("R1", () => expect(count("a b")).toBe(2));\n`,
      },
    },
    cli: {
      interface: "export {};",
      code: {
        "cli.ts": 'import { count } from "./lib/words.js";\nconsole.log(String(count(process.argv[2] ?? "")));\n',
      },
      tests: {
        "cli.test.ts": `${vitest}import { execFileSync } from "node:child_process";\ntest("R2", () => expect(String(execFileSync(process.execPath, ["--import", "tsx", "cli.ts", "a b"]))).toBe("2\\n"));\n`,
      },
    },
  });
  expect(JSON.parse(read(folder, "tsconfig.json")).include).toEqual(["**/*"]);
  await run("check");
});

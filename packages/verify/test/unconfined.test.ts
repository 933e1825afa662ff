import { openSandbox } from "@planmesh/sandbox";
import { expect, onTestFinished, test } from "vitest";
import { verify } from "./fixture.ts";

test("with no sandbox, a process with an empty environment finds the project and its packages", async () => {
  const sandbox = await openSandbox({ kind: "none", environment: process.env });
  onTestFinished(() => sandbox.close());
  const tests = `import subprocess, sys
def test_R1_counts(tmp_path):
    program = "import pytest; from words.counter import count; print(count('a A'))"
    child = subprocess.run([sys.executable, "-I", "-c", program], capture_output=True, text=True, cwd=tmp_path, env={})
    assert child.stdout == "{'a': 2}\\n", child.stderr
`;
  expect(await verify({ sandbox, tests })).toMatchObject({ outcome: "passed", account: "" });
});

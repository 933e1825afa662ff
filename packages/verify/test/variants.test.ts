import { describe, expect, test } from "vitest";
import { MODULE, sandbox, verify } from "./fixture.ts";

const THREE = "def count(text):\n    a = 1\n    b = 2\n    unused = 3\n    return {text: a, 'b': b}\n";
const IMPORTS = "import os, subprocess, sys\nfrom words.counter import count\n";
const EXACT = "    assert count('a') == {'a': 1, 'b': 2}\n";
const ONE_SURVIVES = { planted: 4, caught: 3, survivors: [`${MODULE}:4: \`3\` made \`4\``] };

/** The verdict on tests with this body, and how often pytest was started for it. */
async function planted(code, body, { others = {}, memoryBytes = undefined } = {}) {
  let starts = 0;
  function run(command, toolchain) {
    starts += Number(command.argv.at(-1) === "run");
    return sandbox.run({ ...command, limits: { ...command.limits, ...(memoryBytes && { memoryBytes }) } }, toolchain);
  }
  const suite = { names: ["test_R1_counts"], evidence: ["test_R1_counts"] };
  const tests = `${IMPORTS}def test_R1_counts():\n${body}`;
  const { outcome, faults } = await verify({ code, tests, others, suite, plant: true, sandbox: { ...sandbox, run } });
  return { outcome, faults, starts };
}

describe.concurrent("planted faults in Python", () => {
  test("share the real run's start of pytest", async () => {
    const { starts, ...verdict } = await planted(THREE, EXACT);
    expect(verdict).toEqual({ outcome: "passed", faults: ONE_SURVIVES });
    expect(starts).toBeLessThan(1 + ONE_SURVIVES.planted);
  });

  test("reach a process that the tests start, though it has compiled the code before", async () => {
    const script = "from words.counter import count; print(count('a'))";
    const body = `    assert subprocess.check_output([sys.executable, "-c", "${script}"]) == b"{'a': 1, 'b': 2}\\n"\n`;
    expect((await planted(THREE, `${body}    assert count('a')\n`)).faults).toEqual(ONE_SURVIVES);
  });

  test.each([
    ["a new file", "os.path.exists('left')", "open('left', 'w').close()"],
    ["a changed file", "open('seed.txt').read()", "open('seed.txt', 'w').write('x')"],
    [
      "a process",
      "b'sleep' in subprocess.check_output('cat /proc/*/comm', shell=True)",
      "subprocess.Popen(['sleep', '99'])",
    ],
  ])("are not caught by %s that another fault left behind", async (_, isThere, leave) => {
    // The first fault passes and leaves something, and the second changes nothing that a test sees.
    const code = "def count(text):\n    mode = 1\n    unused = 2\n    return {text: mode}\n";
    const body = `    assert not (${isThere})\n    if count('a') == {'a': 2}:\n        ${leave}\n    assert 'a' in count('a')\n`;
    const { outcome } = await planted(code, body, { others: { "seed.txt": "" } });
    expect(outcome).toBe("tests-refused");
  });

  test("give a real run that crashes no second chance", async () => {
    const { outcome, starts } = await planted(THREE, `${EXACT}    os.abort()\n`);
    expect([outcome, starts]).toEqual(["failed", 1]);
  });

  test("reach code that a conftest.py has imported", async () => {
    const others = { "tests/conftest.py": "import words.counter\n" };
    expect((await planted(THREE, EXACT, { others })).faults).toEqual(ONE_SURVIVES);
  });

  test.each([
    ["never ends", "    while len(text) < 1:\n        pass\n", {}],
    [
      "fills the memory",
      "    if len(text) < 1:\n        [b'x' * len(sys.path * 99999) for _ in sys.path * 999]\n",
      { memoryBytes: 3e8 },
    ],
    ["kills its parent", "    if len(text) < 1:\n        os.kill(os.getppid(), 9)\n", {}],
  ])("cost the real run nothing when one %s", async (_, lines, limits) => {
    const code = `import os, sys\ndef count(text):\n${lines}    return {text: 1, 'b': 2}\n`;
    expect(await planted(code, EXACT, limits)).toMatchObject({ outcome: "passed", faults: { caught: 1 } });
  });

  test("are not planted in code that fails", async () => {
    const verdict = await planted(THREE.replace("b = 2", "b = 5"), EXACT);
    expect(verdict).toEqual({ outcome: "failed", faults: undefined, starts: 1 });
  });
});

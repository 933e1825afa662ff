import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { git, read, runPython, write } from "../support/cli.ts";
import { file } from "../support/scripted-model.ts";
import { builtProject, workbench } from "../support/workbench.ts";

const SHAPE = { size: 2 };
const [C1, BONUS, TESTS] = ["src/tally/c1.py", "src/tally/bonus.py", "tests/test_bonus.py"];
const FOUR_CALLS = ["change", "code step-1", "review step-1", "tests step-1"];
const c1 = (head, extra) =>
  file(
    C1,
    `${head}def own() -> int:\n    return 2\n\n\ndef total(rounds: int = 0) -> int:\n    return own() + ${extra}`,
  );
const graphIn = (folder) => parse(read(folder, "planmesh.yaml"));
let built: string;

beforeAll(async () => {
  built = await builtProject(SHAPE);
});

test("the graph follows steps that add a module, an import and a parameter, and then take the module away", async () => {
  const declared = "def own() -> int: ...\ndef total(rounds: int = 0) -> int: ...\n";
  const replies = {
    change: JSON.stringify({
      summary: "Add a bonus",
      steps: [{ intent: "Each round adds 5", files: [C1, BONUS, "src/tally/c0.py"], tests: TESTS }],
      components: { c1: { interface: declared } },
    }),
    code:
      c1("from tally.bonus import bonus\n\n\n", "bonus(rounds)") +
      file(BONUS, "def bonus(rounds: int) -> int:\n    return rounds * 5") +
      '<insert path="src/tally/c0.py" before="def own">\n# The bonus is for callers of c1.\n</insert>\n',
    tests: file(TESTS, "from tally import c1\n\n\ndef test_bonus():\n    assert c1.total(2) == 12"),
  };
  const { run, folder, prompts } = await workbench({
    ...SHAPE,
    from: { copy: built },
    script: ({ task }) => replies[task],
  });
  expect((await run("change", "Each round adds a bonus of 5", "--yes")).calls).toEqual(FOUR_CALLS);
  expect(graphIn(folder).components).toMatchObject({
    c1: { uses: ["bonus"], interface: declared },
    bonus: { owner: "code", purpose: "Has bonus.", files: [BONUS] },
  });
  const shared = prompts("change")[0].split("\n## Components")[0];
  expect(shared).toContain("def own() -> int:\n    return 2");
  for (const task of ["code", "tests", "review"]) expect(prompts(task, "step-1")[0]).toContain(shared.trimEnd());
  expect(git(folder, "status", "--porcelain")).toBe("");
  expect((await run("build")).stdout).toContain("up to date");

  replies.change = JSON.stringify({
    summary: "Inline the bonus",
    steps: [{ intent: "Inline the bonus", files: [C1, BONUS], refactoring: true }],
  });
  replies.code = `${c1("", "rounds * 5")}<delete path="${BONUS}"/>\n`;
  expect((await run("change", "Inline the bonus", "--yes")).calls).toEqual(FOUR_CALLS.slice(0, 3));
  expect(Object.keys(graphIn(folder).components)).toEqual(["c0", "c1"]);
  expect(graphIn(folder).components.c1.uses ?? []).toEqual([]);
  expect(runPython(folder, "tally.c0")).toBe("3");
  expect((await run("build")).stdout).toContain("up to date");
});

test("no step writes a component that is the user's own", async () => {
  const change = JSON.stringify({ summary: "Tidy", steps: [{ intent: "Tidy", files: [BONUS], refactoring: true }] });
  const { run, expectStatus, folder, prompts } = await workbench({
    ...SHAPE,
    from: { copy: built },
    script: ({ task }) => (task === "change" ? change : undefined),
  });
  write(folder, BONUS, "RATE = 5\n");
  await run("adopt");
  const { calls } = await expectStatus(1, "change", "Tidy the bonus", "--yes");
  expect(new Set(calls)).toEqual(new Set(["change"]));
  expect(prompts("change").at(-1)).toContain(`${BONUS} is the user's own`);
  expect(read(folder, BONUS)).toBe("RATE = 5\n");
});

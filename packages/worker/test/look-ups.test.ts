import { LIMITS } from "@planmesh/contracts";
import { expect, test } from "vitest";
import { openGate } from "../../model/test/harness.ts";
import { ACCEPT, CAPPED, FEES, FILES, roles } from "./harness.ts";

const UNCHANGED = "<unchanged/>";

test("several look-ups are served in one turn, and the messages only grow", async () => {
  const { perform } = await roles();
  const asking = [
    "<read>README.md</read>",
    "<read>tariff/fees.py:2-2</read><read>tariff/fees.py:label</read>",
    '<read path="test/"/>',
    "<read>test_fee</read>",
    "<search>== 2</search>",
    "<read>fees.py</read>",
  ];
  const { calls, told } = await perform("review", [`Let me see.\n${asking.join("\n")}`, ACCEPT]);
  expect(told[0].split(/^## .*\n\n/m).map((part) => part.trim())).toEqual([
    "",
    "# Tariff",
    "[lines 2-2 of 6]\n    return amount * 0.02",
    '[lines 5-6 of 6]\ndef label(amount):\n    return f"{amount} EUR"',
    "test_fees.py",
    "test/test_fees.py\n[lines 4-5 of 5]\ndef test_fee():\n    assert fee(100) == 2",
    "test/test_fees.py:\n  5: assert fee(100) == 2",
    "There is no such file for this task to see. There is tariff/fees.py.",
  ]);
  expect(calls[1].body.messages.slice(0, 2)).toEqual(calls[0].body.messages);
  expect(calls.map(({ task, body }) => [task, body.response_format])).toEqual(Array(2).fill(["review", undefined]));
});

test("nothing outside the task's tree can be read", async () => {
  const { perform } = await roles();
  const paths = ["../x", "/etc/hostname", ".git/config", "tariff/../../x", "C:\\x", ".env", "__proto__", "constructor"];
  const { told } = await perform("code", [paths.map((path) => `<read>${path}</read>`).join("\n"), UNCHANGED]);
  expect(told[0].match(/^(That is outside the project|There is no such file)/gm)).toHaveLength(paths.length);
});

test("the test writer reaches the old code only, and can run nothing", async () => {
  const { perform, asked } = await roles();
  const prying = "<read>tariff/fees.py</read>\n<read>fee</read>\n<search>ceiling</search>\n<run>cat tariff/*</run>";
  const blind = await perform("tests", [prying, UNCHANGED], { work: { "test/test_fees.py": "mine" } });
  expect(blind.told[0]).toContain(FEES.trim());
  expect(blind.told[0]).toContain("This task can run nothing.");
  expect([blind.calls[1].prompt.includes("SECRET"), asked]).toEqual([false, []]);
  const coder = await perform("code", [prying, UNCHANGED], { work: { "tariff/fees.py": CAPPED } });
  expect(coder.told[0].match(/SECRET_CEILING/g)).toHaveLength(3);
});

test("a redelivered conversation repeats no paid turn, and names its commands alike", async () => {
  const { perform, asked } = await roles();
  const journal = openGate();
  const turns = ["<run>pytest -k fee</run>", "nonsense", "<docs>decimal quantize</docs>"];
  await expect(perform("code", [...turns, { status: 503 }], { journal })).rejects.toThrow("503");
  const { calls } = await perform("code", [UNCHANGED], { journal });
  expect(calls).toHaveLength(1);
  expect(calls[0].prompt).toMatch(/did .*pytest -k fee.*refused.*did .*decimal quantize/s);
  expect(journal.requests.map(({ call }) => call)).toEqual([0, 1, 2, 3, 0, 1, 2, 3]);
  expect([...new Set(asked.map(({ key }) => key))]).toEqual(["look-0-0", "look-2-0"]);
});

test.each([
  ["the same", () => "<read>README.md</read>", 4, "kept asking for the same"],
  ["new", (turn) => `<search>${turn}</search>`, LIMITS.lookUpTurns + 1, "used all 6 turns"],
])("a model that asks for %s look-ups without end is warned, then stopped", async (_name, reply, replies, why) => {
  const { perform } = await roles();
  const script = Array.from({ length: replies }, (_, turn) => reply(turn));
  const stopped = { stop: "look-ups-spent", message: expect.stringContaining(why) };
  await expect(perform("review", script)).rejects.toMatchObject(stopped);
  const { told, result } = await perform("review", [...script.slice(0, -1), ACCEPT]);
  expect(told.map((text) => text.endsWith("Answer now.")).indexOf(true)).toBe(replies - 2);
  expect(result.verdict).toBe("accept");
});

test("a turn is bounded in number and in size, and says so", async () => {
  const large = Array.from({ length: 4_000 }, (_, index) => `def f${index}():\n    return ${index}\n`).join("");
  const { perform } = await roles({ files: { ...FILES, "large.py": large, "line.txt": "x".repeat(100_000) } });
  const ranges = Array.from({ length: 20 }, (_, index) => `<read>large.py:${index + 1}-</read>`).join("\n");
  const replies = [ranges, "<read>large.py</read>\n<search>return</search>", "<read>line.txt</read>", ACCEPT];
  const { told } = await perform("review", replies);
  expect(told[0]).toContain("Only the first 8 look-ups");
  expect(told[1]).toMatch(/It has 8000 lines\. Read a range or a name: f0 1-2.*and 3992 more/s);
  expect(told[2]).toContain("ask for less at once");
  expect(Math.max(...told.map(({ length }) => length))).toBeLessThan(65_000);
});

test("a file that holds a look-up's tag is a file", async () => {
  const { perform } = await roles({ steps: [{ intent: "A page", files: ["a.html"] }] });
  const { result } = await perform("code", ['<file path="a.html">\n<search>Find</search>\n</file>']);
  expect(Object.keys(result.files)).toEqual(["a.html"]);
});

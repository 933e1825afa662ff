import fc from "fast-check";
import { expect, test } from "vitest";
import { passagesOf } from "../../prompts/src/passages.ts";
import { ACCEPT, CAPPED, FILES, roles, STEP } from "./harness.ts";

const clause = (index: number) =>
  `Clause ${index}: ${`the word w${index} is priced apart, `.repeat(16)}and so it ends.`;
const clauses = (count: number) => Array.from({ length: count }, (_, index) => clause(index));
const request = (count: number) =>
  clauses(count)
    .map((text, index) => `## Rule ${index}\n\n${text}\n`)
    .join("\n");

const ANSWERS = {
  change: JSON.stringify({ summary: "Cap", steps: [STEP] }),
  code: "<unchanged/>",
  tests: "<unchanged/>",
  diagnose: '{"blame": "code", "diagnosis": "No."}',
  review: ACCEPT,
};

/** Each role's task, in a repository and then in a built project. */
async function everyRole(text: string, replies: string[], settings = {}) {
  const { perform, built, manifest } = await roles({ text, settings });
  const { graph } = await built();
  const component = { ...(await built({ changes: [text] })), current: manifest, forChange: true };
  const done = [];
  for (const isBuilt of [false, true]) {
    for (const [kind, answer] of Object.entries(ANSWERS)) {
      done.push(await perform(kind, [...replies, answer], !isBuilt ? {} : kind === "change" ? { graph } : component));
    }
  }
  return done;
}

test("every clause of a 30 kB change reaches each role, in a start that they share", async () => {
  const text = request(60);
  expect(text.length).toBeGreaterThan(30_000);
  const prompts = (await everyRole(text, [])).map(({ prompt }) => prompt);
  for (const group of [prompts.slice(0, 5), prompts.slice(5)]) {
    const start = group[0].slice(0, group[0].indexOf(clause(59)) + clause(59).length);
    expect(start.replaceAll(/^¶[\d.]+:\n/gm, "")).toContain(text.trim());
    for (const prompt of group) expect(prompt.startsWith(start)).toBe(true);
  }
});

test.each([
  ["40,000 characters", 180, {}],
  ["a third of the window", 60, { PLANMESH_CONTEXT_TOKENS: "16000" }],
])("beyond %s, each role is told what is missing and can read it", async (_name, count, settings) => {
  const text = request(count);
  const last = (number) => passagesOf(text, number).at(-1);
  const asking = `<words>${last(1).id}</words>\n<words>¶${last(2).id}</words>`;
  for (const [index, { prompt, told }] of (await everyRole(text, [asking], settings)).entries()) {
    const missing = passagesOf(text, index < 5 ? 1 : 2).filter((passage) => !prompt.includes(passage.text.trim()));
    for (const { id, title } of missing) expect(prompt).toContain(`¶${id} ${title}\n`);
    // A planner gets all that the window allows.
    expect(missing.length === 0).toBe(index % 5 === 0 && count === 180);
    expect(told[0]).toContain(clause(count - 1));
  }
});

test("of an earlier request, a component gets what it cites and an outline, and every assumption can be read", async () => {
  const { perform, built, manifest } = await roles();
  const assumptions = clauses(40).map((text) => text.replace("Clause", "Assume"));
  const plan = {
    request: request(30),
    changes: ["Cap it"],
    requirements: { R1: "As ¶1.3–1.4 and ¶1.20." },
    assumptions,
  };
  const fields = { ...(await built(plan)), current: manifest };
  const { prompt, told } = await perform("code", ["<words>assumptions</words>", "<unchanged/>"], fields);
  expect(prompt.match(/Clause \d+/g)).toEqual(["Clause 2", "Clause 3", "Clause 19"]);
  expect(prompt).toContain("¶1.30 Rule 29");
  expect(prompt).toMatch(/Assume 39.*\n- \d+ more are left out/);
  expect(told[0]).toContain(assumptions[0]);
});

test("a window that turns out smaller cuts the user's words last, and says how to read them", async () => {
  const { perform } = await roles({ text: request(60) });
  const overflow = { status: 400, body: { error: { message: "This model's maximum context length is 4096 tokens" } } };
  const { calls } = await perform("review", [overflow, ACCEPT]);
  expect(calls[1].prompt).toMatch(/Clause 0.*cut here.*Read its parts with <words>1\.1<\/words>/s);
});

test("the shared start holds the old code, whatever has been written since", async () => {
  const { perform } = await roles();
  const work = { "tariff/fees.py": CAPPED, "AGENTS.md": "New rules" };
  const [start] = (await perform("change", [ANSWERS.change])).prompt.split("## Your task");
  expect(start).toContain(FILES["tariff/fees.py"].trim());
  for (const kind of ["code", "diagnose", "review"]) {
    expect((await perform(kind, [ANSWERS[kind]], { work })).prompt.slice(0, start.length)).toBe(start);
  }
});

test("a revision is told what the change does to its contract", async () => {
  const fees = { purpose: "Fees", files: ["src/tariff/fees.py"], tests: "tests/test_fees.py", covers: ["R1"] };
  const before = { ...fees, interface: "def fee(): ...", behaviour: ["fee(1) == 1", "fee(9999) == 200"] };
  const plan = { version: 1, name: "tariff", target: "python", root: "fees", requirements: { R1: "No cap." } };
  const files = { "planmesh.yaml": JSON.stringify({ ...plan, components: { fees: before } }), [fees.tests]: "" };
  const { perform, built, manifest } = await roles({ files });
  const after = { ...before, behaviour: ["fee(1) == 1", "fee(9999) == 50"] };
  const fields = { ...(await built({ requirements: { R1: "A cap." } }, after)), forChange: true };
  const { prompt } = await perform("tests", ["<unchanged/>"], {
    ...fields,
    current: { [fees.tests]: manifest[fees.tests] },
  });
  expect(prompt).toContain("was: R1: No cap.\nnow: R1: A cap.\nwas: fee(9999) == 200\nnow: fee(9999) == 50\n\n");
});

test("a start that is nearly long enough to be cached is filled with code", async () => {
  const others = Array.from({ length: 30 }, (_, index) => [`lib/m${index}.py`, `z${index} = 0\n`.repeat(40)]);
  const { perform } = await roles({ files: { ...FILES, ...Object.fromEntries(others) } });
  const { length } = (await perform("change", [ANSWERS.change])).prompt.split("## Your task")[0];
  expect(Math.floor(length / 1_024)).toBeOneOf([4, 5]);
});

test("a request for one language carries no other's guide, and the reply's type once", async () => {
  const { perform } = await roles({ text: "A Python 3.12 tool to go through logs" });
  const { prompt, calls } = await perform("plan", ['{"questions": [{"question": "?", "suggestion": "!"}]}'], {
    mayAsk: true,
  });
  expect(prompt.match(/^### "\w+"/gm)).toEqual(['### "python"']);
  expect(JSON.stringify(calls[0].body).match(/devPackages/g)).toHaveLength(1);
});

test("a request's parts are short, and together they are its text", () => {
  const piece = fc.constantFrom("# Title\n", "```\n", "\n", "\n\n", "Word. ", "😀".repeat(1_500), "x".repeat(3_000));
  const whole = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
    const texts = passagesOf(pieces.join(""), 1).map(({ text }) => text);
    return texts.join("") === pieces.join("") && texts.every((text) => text.length < 5_000 && !/\p{Cs}/u.test(text));
  });
  expect(fc.check(whole, { seed: 1, numRuns: 60 }).counterexample).toBeNull();
});

import { describe, expect, test } from "vitest";
import { file } from "../../../test/support/scripted-model.ts";
import { ACCEPT, CAPPED, edit, FEE_TESTS, FEES, FILES, roles, STEP } from "./harness.ts";

const planOf = (...steps: object[]) => JSON.stringify({ summary: "Cap", steps });
const work = { "tariff/fees.py": CAPPED };

describe("planning", () => {
  test.each([
    [{ ...STEP, files: ["tariff/fees.py", "uv.lock"] }, "uv.lock is a lock file"],
    [{ intent: "x", files: ["planmesh.yaml"] }, "Planmesh's to write"],
    [{ ...STEP, tests: "tariff/fees.py" }, 'both "files" and "tests"'],
    [{ ...STEP, tests: null }, 'needs "tests"; or "refactoring"'],
    [{ intent: "x", files: ["tariff"] }, "is a folder"],
    [{ intent: "x", files: ["../x"] }, "steps.0.files.0: a path is relative"],
    [{ intent: "x" }, "has no files"],
  ])("refuses %j with the reason", async (step, reason) => {
    const { told, result } = await (await roles()).perform("change", [planOf(step), planOf(STEP)]);
    expect(told).toEqual([expect.stringContaining(reason)]);
    expect(result.plan.steps).toEqual([{ ...STEP, refactoring: false }]);
  });

  test("a refused plan is corrected in place, and a step of tests alone has them as its files", async () => {
    const { perform } = await roles();
    const first = planOf({ ...STEP, tests: null }, { intent: "More", tests: "test/test_more.py" });
    const { result, prompt } = await perform("change", [first, '{"steps": {"0": {"tests": "test/test_fees.py"}}}']);
    expect(result.plan.steps).toMatchObject([STEP, { files: ["test/test_more.py"], tests: [] }]);
    expect(prompt).toContain("- fees: round down");
    const refusal = { reply: JSON.stringify({ plan: result.plan }), reasons: ["Too many."] };
    const again = await perform("change", ['{"steps": {"1": null}}'], { refusal });
    expect(again.result.plan).toMatchObject({ summary: "Cap", steps: [STEP] });
  });

  test("questions are an answer only where they may be asked", async () => {
    const { perform } = await roles();
    const questions = JSON.stringify({ questions: [{ question: "Which?", suggestion: "All" }] });
    expect((await perform("change", [questions], { mayAsk: true })).result.kind).toBe("questions");
    expect((await perform("change", [questions, planOf(STEP)])).result.kind).toBe("change");
  });

  test("a second plan sees the first, its work and its faults", async () => {
    const earlier = { plan: JSON.parse(planOf(STEP)), findings: ["The label is not capped."] };
    const { prompt } = await (await roles()).perform("change", [planOf(STEP)], { earlier, work });
    expect(prompt).toMatch(/No fee is above 50.*\+ {4}return min.*The label is not capped/s);
  });

  test("a built project takes an edit, steps, or both, after the first release's look-up", async () => {
    const { perform, built } = await roles();
    const { graph } = await built({}, { behaviour: ["fee(1) == 0.02"] });
    const readme = { intent: "Tell", files: ["README.md"] };
    const components = { fees: { addBehaviour: ["fee(9999) == 50"] } };
    const reply = (fields) => JSON.stringify({ summary: "Cap", ...fields });
    const partsOf = async (...replies) => Object.keys((await perform("change", replies, { graph })).result).slice(1);
    expect(await partsOf(reply({ components }))).toEqual(["edit", "unmet"]);
    expect(await partsOf(reply({ steps: [STEP] }))).toEqual(["plan"]);
    expect(await partsOf(reply({ components, steps: [readme] }))).toEqual(["edit", "plan"]);
    expect(await partsOf(reply({ components, steps: [STEP] }))).toEqual(["edit", "plan"]);
    const twice = reply({
      components: { caps: { files: ["tariff/caps.py"] } },
      steps: [{ ...STEP, files: ["tariff/caps.py"] }],
    });
    const replies = ['{"read": ["fees"]}', twice, '{"steps": []}'];
    const { told } = await perform("change", replies, { graph });
    expect(told).toEqual([
      expect.stringContaining("fee(1) == 0.02"),
      expect.stringContaining("both in a step and in the new component caps"),
    ]);
  });
});

describe("writing", () => {
  test("the result holds only what was written, moved and deleted", async () => {
    const files = {
      ...FILES,
      "img/logo.png": Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1"),
      "old.txt": "x\n",
    };
    const paths = [
      "tariff/fees.py",
      "tariff/charges.py",
      "img/logo.png",
      "art/logo.png",
      "old.txt",
      "README.md",
      "unused",
    ];
    const steps = [
      { intent: "Rename", files: paths },
      { intent: "Other work", files: ["other.txt"] },
    ];
    const { perform, bytes, manifest } = await roles({ files, steps });
    const reply = [
      '<move from="tariff/fees.py" to="tariff/charges.py"/>',
      edit("tariff/charges.py", "0.02", "0.03"),
      '<move from="img/logo.png" to="art/logo.png"/>',
      '<delete path="old.txt"/>',
    ].join("\n");
    const { result, prompt, told } = await perform("code", [`${reply}\n<delete path="other.txt"/>`, reply]);
    expect(told[0]).toContain('You may not write "other.txt"');
    expect(result.removed).toEqual(["tariff/fees.py", "img/logo.png", "old.txt"]);
    expect(result.files).toEqual({ "tariff/charges.py": expect.any(String), "art/logo.png": manifest["img/logo.png"] });
    expect(String(await bytes(result.files["tariff/charges.py"]))).toBe(FEES.replace("0.02", "0.03"));
    expect(prompt.split("\n## ").at(-1)).toMatch(/Intent: Rename\nWrite only tariff.*unused\.$/);
    expect(prompt.split("\n## ").at(-1)).not.toMatch(/Other work|other\.txt/);
  });

  test("tests are added without quoting, and a correction keeps the rest", async () => {
    const { perform, bytes } = await roles();
    const path = "test/test_fees.py";
    const first = `<append path="${path}">\n# last\n</append>\n${edit(path, "import nothing", "x")}`;
    const second = `<keep/>\n<insert path="${path}" before="def test_fee(">\n# first\n</insert>`;
    const { result, told } = await perform("tests", [first, second]);
    expect(told[0]).toMatch(/matches nothing.*<keep\/>/s);
    expect(String(await bytes(result.files[path]))).toBe(`${FEE_TESTS.replace("def", "# first\ndef")}# last\n`);
  });

  test("a large file may be sent whole, with the placeholders that it had", async () => {
    const large = `# ... rest of the code ...\n${"A line of the notes, and no more than that.\n".repeat(7_000)}`;
    const { perform, bytes } = await roles({ files: { "a.txt": large }, steps: [{ intent: "x", files: ["a.txt"] }] });
    const { result, prompt } = await perform("code", [file("a.txt", `${large}end\n`)]);
    expect((await bytes(result.files["a.txt"])).length).toBe(large.length + 4);
    expect(prompt.length).toBeLessThan(12_000);
  });

  test("a writer sees the top of a changelog, and the declarations that its intent names", async () => {
    const entries = Array.from({ length: 400 }, (_, index) => `- ${index}: the fee is capped\n`).join("");
    const others = Array.from({ length: 400 }, (_, index) => `def f_${index}():\n    return ${index}\n`).join("");
    const files = { "CHANGES.md": `# Unreleased\n${entries}`, "tariff/fees.py": FEES + others };
    const steps = [{ ...STEP, intent: "Change f_300", files: Object.keys(files) }];
    const { prompt } = await (await roles({ files, steps })).perform("code", ["<unchanged/>"]);
    expect(prompt).toMatch(/# Unreleased\n- 0: .*def f_300\(\):\n {4}return 300/s);
    expect(prompt).not.toMatch(/- 200: |f_200/);
  });

  const latin1 = (text: string) => Buffer.from(text, "latin1");
  test.each([
    ["Latin-1", (n) => latin1(`# coding: latin-1\nUNIT = "°C"\nx = ${n}\n`)],
    ["a mark and mixed line ends", (n) => Buffer.from(`\ufeffUNIT = "°C"\r\nx = ${n}\r\ny = 3\n`)],
  ])("an edit of a file in %s changes its own bytes only, in a step and in a component", async (_name, content) => {
    const { perform, bytes, built, manifest } = await roles({ files: { "tariff/fees.py": content(1) } });
    for (const fields of [{}, { ...(await built()), current: manifest }]) {
      const { result, prompt } = await perform("code", [edit("tariff/fees.py", "x = 1", "x = 2")], fields);
      expect(prompt).toContain('UNIT = "°C"');
      expect(await bytes(result.files["tariff/fees.py"])).toEqual(content(2));
    }
  });

  test("a character that the file's encoding lacks is refused", async () => {
    const { perform } = await roles({ files: { "tariff/fees.py": latin1('UNIT = "°C"\nx = 1\n') } });
    const { told } = await perform("code", [edit("tariff/fees.py", "x = 1", 'x = "東"'), "<unchanged/>"]);
    expect(told[0]).toContain('has no "東"');
  });

  test("a sample is decoded, then cut", async () => {
    const { perform, put } = await roles();
    const inputs = await put({ "cities.txt": `a${"東京大阪".repeat(1_000)}` });
    const { prompt } = await perform("plan", ['{"questions": [{"question": "?", "suggestion": "!"}]}'], {
      inputs,
      mayAsk: true,
    });
    expect(prompt).toContain(`a${"東京大阪".repeat(749)}東京大\n`);
  });

  test.each([
    [{ "AGENTS.md": "Use tabs.", "CLAUDE.md": "Use spaces." }, ["Use tabs."]],
    [{ "CLAUDE.md": "Use spaces." }, ["Use spaces."]],
  ])("the house rules of %j reach every writer", async (rules, expected) => {
    const files = { ...FILES, ...rules, "tariff/AGENTS.md": "Use cents.", "web/AGENTS.md": "Use React." };
    const { perform, built, put } = await roles({ files });
    for (const fields of [{}, { ...(await built()), current: await put(FILES) }]) {
      const rulesOf = async (kind) => (await perform(kind, ["<unchanged/>"], fields)).prompt.match(/^Use \w+\.$/gm);
      expect(await rulesOf("tests")).toEqual(expected);
      expect(await rulesOf("code")).toEqual([...expected, "Use cents."]);
    }
  });
});

describe("judging", () => {
  const quoting = "It has return min(amount * 0.02, SECRET_CEILING).";

  test("a diagnosis for the test writer quotes no new code", async () => {
    const { perform } = await roles();
    const blaming = (blame) => JSON.stringify({ blame, diagnosis: quoting });
    const { result, told } = await perform("diagnose", [blaming("test"), '{"diagnosis": "Expect 50."}'], { work });
    expect(told[0]).toContain("must not see the new code");
    expect(result).toEqual({ kind: "diagnose", blame: "test", diagnosis: "Expect 50." });
    expect((await perform("diagnose", [blaming("code")], { work })).result.diagnosis).toBe(quoting);
  });

  test("the reviewer gets the diff, the evidence and what it must confirm", async () => {
    const { perform, usual } = await roles({ steps: [{ ...STEP, refactoring: true }] });
    const evidence = { newTests: ["test_cap"], oldTests: 7, passed: 8, unchecked: ["No linter."] };
    const fields = { work, evidence, warnings: ["Slow."], change: { ...usual.change, retires: ["test_old"] } };
    const rejection = JSON.stringify({ verdict: "reject", findings: [`test/test_fees.py: ${quoting}`] });
    const { prompt, told, result } = await perform(
      "review",
      [rejection, '{"verdict": "accept", "unmet": ["Docs"]}'],
      fields,
    );
    expect(prompt).toMatch(
      /test_old.*- {4}return amount.*\+ {4}return min.*test_cap.*7.*No linter.*Slow.*a refactoring/s,
    );
    expect(told[0]).toContain("must not see the new code");
    expect(result.unmet).toEqual(["Docs"]);
  });

  test("a changed component is reviewed by its diff", async () => {
    const filler = "# a line that stays\n".repeat(200);
    const { perform, built, put } = await roles({ files: { "tariff/fees.py": FEES + filler } });
    const code = await put({ "tariff/fees.py": CAPPED + filler });
    const { prompt } = await perform("review", [ACCEPT], { ...(await built()), code, forChange: true });
    expect(prompt).toContain("+    return min(");
    expect(prompt.match(/a line that stays/g).length).toBeLessThan(10);
  });
});

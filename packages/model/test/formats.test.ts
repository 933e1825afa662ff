import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { file } from "../../../test/support/scripted-model.ts";
import { BadReply, filesReply, jsonReply } from "../src/index.ts";

function refusal(parse: () => unknown) {
  try {
    return `accepted ${JSON.stringify(parse())}`;
  } catch (error) {
    if (error instanceof BadReply) return error.message;
    throw error;
  }
}

describe("jsonReply", () => {
  const schema = z.object({
    a: z.array(z.number()),
    note: z.string().optional(),
    tags: z.array(z.string()).default([]),
  });
  const { parse } = jsonReply(schema, { example: { a: [42] }, check: ({ a }) => (a.includes(13) ? ["Unlucky."] : []) });

  test.each([
    'Plan for {you}: {"a":[1,],} Anything else?',
    '<think>try {"a":[2]}</think>{"a":[1]}',
    'hmm {"a":[2]}</think>{"a":[1]}',
    'hmm {"a":[2</think>{"a":[1]}',
    '```json\n{"a": [1], "note": null}\n```',
    '{"a":[1]} and {"other": 1} or {}',
    'Like {"a":[42]}, so {"a":[1]}',
    '{"a":[1], "note": "</think> } { \\" \n"}',
    "{a: [1], note: 'x'}",
  ])("finds the object in %j", (text) => expect(parse(text)).toMatchObject({ a: [1], tags: [] }));

  test.each([
    ['{"a":[1', /incomplete/],
    ['{"a":[1], "note": "cut', /incomplete/],
    ['{"a":[1}', /incomplete/],
    ['{"a":[1], "inner": {"a":[2]}, "more', /incomplete/],
    ['<think>{"a":[1]}', /never closes/],
    ['{"a":[1]}</think>Done.', /no JSON object/],
    ['{"a":["x"]}', /a\.0: .*expected number/],
    ['{"tags": [], "a": [42]}', /example/],
    ['{"a":[13]}', /Unlucky/],
    ["", /no JSON object/],
  ])("refuses %j", (text, message) => expect(refusal(() => parse(text))).toMatch(message));

  test("refuses deep nesting and floods of braces", () => {
    expect(refusal(() => parse('{"a":'.repeat(80_000)))).toMatch(/nested more than 64/);
    expect(refusal(() => parse("{".repeat(400_000)))).toMatch(/no JSON object/);
  });

  test("no proper prefix of an object is ever accepted", () => {
    const text = '{"a":[1,2],"note":"} {\\"a\\":[3]}","inner":{"a":[4]}}';
    for (let end = 0; end < text.length; end++) expect(() => parse(text.slice(0, end))).toThrow(BadReply);
  });
});

describe("filesReply", () => {
  const OLD = "max = 1\nx = 1\ny = 2\ny = 2\nlast";
  const one = (text: string, options = {}) =>
    filesReply({ paths: ["a.py"], existing: new Map([["a.py", OLD]]), ...options })
      .parse(text)
      .get("a.py");
  const edit = (...pairs: string[][]) =>
    `<edit path="a.py">\n${pairs.map(([from, to]) => `<<<<<<< SEARCH\n${from}\n=======\n${to}\n>>>>>>> REPLACE\n`).join("")}</edit>`;

  test.each([
    'doc = """\n```py\nx\n```\n"""\n',
    's = "</file>" + "&lt; $$ $& 😀"\n',
    "s = '''<think>a</think>\n</think>\n'''\n",
    "xml = '''\n</file>\n'''\n",
    "xml = '''\n</file>\n</think>\n'''\n",
    `reply = '''\n${file("b.py", "x")}'''\n`,
    "\n\n  indented\r\n\t\n\n",
    "def f(): ...\nclass A:\n    ...\n# Leave the rest unchanged for the caller.\n# other tests\n",
    "",
  ])("keeps %j byte for byte", (text) => expect(one(`Here:\n${file("a.py", text)}Done.`)).toBe(text));

  test("keeps any text byte for byte", () => {
    const piece = fc.constantFrom(
      "\n",
      "\r\n",
      "```",
      "</file>",
      "</think>",
      "<think>",
      "$&",
      " ",
      "x",
      "😀",
      "=======",
    );
    const kept = fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
      const text = `x${pieces.join("")}\n`;
      return one(file("a.py", text)) === text;
    });
    expect(fc.check(kept, { seed: 1, numRuns: 500 }).counterexample).toBeNull();
  });

  test.each([
    file("a.py", "```python\nnew\n```"),
    file("./a.py", "new"),
    `\`\`\`xml\n${file("a.py", "new")}\`\`\``,
    "Sure:\n```python\nnew\n```\nEnjoy.",
    `<think>\n${file("b.py", "draft")}</think>${file("a.py", "new")}`,
    `hmm\n${file("a.py", "draft")}</think>\n${file("a.py", "new")}`,
    `hmm\n${file("a.py", "draft")}</think>${file("a.py", "new")}`,
    "hmm\n```\ndraft\n```\n</think>\n```\nnew\n```",
  ])("finds the file in %j", (text) => expect(one(text)).toBe("new\n"));

  test("a Markdown file may be one fenced block", () => {
    const { parse } = filesReply({ paths: ["a.md"], existing: new Map() });
    expect(parse(file("a.md", "```sh\nrun\n```")).get("a.md")).toBe("```sh\nrun\n```\n");
    expect(parse(file("a.md", "```markdown\n# Title\n```")).get("a.md")).toBe("# Title\n");
  });

  test.each(["../x", "/etc/x", ".git/config", "b.py", "pyproject.toml", "tests/test_a.py", "A.py"])(
    "%s refuses the whole reply",
    (path) => expect(refusal(() => one(file("a.py", "new") + file(path, "x")))).toContain(`may not write "${path}"`),
  );

  test.each([
    "# rest unchanged",
    "    # ... rest of the file remains the same ...",
    "// ... existing code ...",
    "/* other functions omitted for brevity */",
    "<!-- Rest of the code -->",
    "... (rest unchanged)",
    "…the whole file…",
  ])("refuses the placeholder %j", (line) =>
    expect(refusal(() => one(file("a.py", `x = 1\n${line}`)))).toMatch(/placeholder/),
  );

  test.each([
    ['<file path="a.py">\nhalf', /never closed/],
    ["```python\nhalf", /holds no file/],
    ["```\none\n```\n```\ntwo\n```", /holds no file/],
    ['<file path="a.py">x = 1</file>', /line of its own/],
    [file("a.py", "one") + file("a.py", "two"), /twice/],
    [file("a.py", "…"), /does not hold its text/],
    ["<unchanged/>", /no answer here/],
    [edit(["nowhere", "z"]), /matches nothing/],
    [edit(["y = 2", "z"]), /more than once/],
    [edit(["", "z"]), /empty/],
    [edit(["last", "# rest unchanged"]), /placeholder/],
    ['<edit path="a.py">\n<<<<<<< SEARCH\nlast\n=======\nz\n</edit>', /malformed/],
  ])("refuses %j", (text, message) => expect(refusal(() => one(text))).toMatch(message));

  test("applies edits in order, as plain text", () =>
    expect(one(edit(["x = 1", "x = '$&'"], ["last", "end"], ["'$&'", "'$$'"]))).toBe(
      "max = 1\nx = '$$'\ny = 2\ny = 2\nend",
    ));

  test("an underline that looks like the divider is content", () =>
    expect(
      one(edit(["Options\n=======", "Choices\n======="]), { existing: new Map([["a.py", "Options\n=======\nx\n"]]) }),
    ).toBe("Choices\n=======\nx\n"));

  test("an edit keeps a file's CRLF line ends", () =>
    expect(one(edit(["a\nb", "c\nd"]), { existing: new Map([["a.py", "a\r\nb\r\n"]]) })).toBe("c\r\nd\r\n"));

  test("a file that is left out keeps its text, if it has any", () => {
    const { parse } = filesReply({ paths: ["a.py", "b.py"], existing: new Map([["a.py", OLD]]), allowUnchanged: true });
    expect(Object.fromEntries(parse(file("b.py", "b")))).toEqual({ "a.py": OLD, "b.py": "b\n" });
    expect(refusal(() => parse("<unchanged/>"))).toMatch(/b\.py is missing/);
    expect(refusal(() => parse("```\nb\n```"))).toMatch(/holds no file/);
    expect(one("<unchanged/>", { allowUnchanged: true })).toBe(OLD);
  });

  test("the caller's check refuses lost definitions", () => {
    const check = (files: Map<string, string>) => (files.get("a.py")?.includes("max") ? [] : ["max is gone."]);
    expect(refusal(() => one(file("a.py", "x = 1"), { check }))).toBe("max is gone.");
  });
});

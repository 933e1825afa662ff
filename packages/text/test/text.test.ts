import { gzipSync } from "node:zlib";
import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { decodeText, nearest, openSource } from "../src/index.ts";

describe("decodeText", () => {
  const clean = "café “€5”\nnext\n";
  test.each([
    ["UTF-8", Buffer.from(clean)],
    ["a byte-order mark", Buffer.from(`\uFEFF${clean}`)],
    ["CRLF", Buffer.from(clean.replaceAll("\n", "\r\n"))],
    ["CR", Buffer.from(clean.replaceAll("\n", "\r"))],
    ["UTF-16LE with a mark", Buffer.from(`\uFEFF${clean}`, "utf16le")],
    ["UTF-16BE with a mark", Buffer.from(`\uFEFF${clean}`, "utf16le").swap16()],
    ["UTF-16LE", Buffer.from(clean, "utf16le")],
    ["UTF-16BE", Buffer.from(clean, "utf16le").swap16()],
    ["Windows-1252", Buffer.from("caf\xe9 \x93\x805\x94\r\nnext\r\n", "latin1")],
  ])("reads %s as the clean file", (_name, bytes) => expect(decodeText(bytes)).toBe(clean));

  test.each(["plain ASCII", "Привет, мир", "计算两个数的和。\n", ""])("reads %j in unmarked UTF-16", (text) =>
    expect(decodeText(Buffer.from(text, "utf16le"))).toBe(text),
  );

  test.each([
    ["windows-1252", "café"],
    ["windows-1252", 'UNIT = "°C"\n'],
    ["windows-1252", "PLANMESH_MODEL=x\n# años\n"],
    ["windows-1252", "A naïve parser.\n"],
    ["gbk", "计算两个数的和。\n"],
    ["gbk", "写一个命令行工具，用来管理待办事项。\n"],
    ["windows-1251", "Сложи два числа\n"],
    ["windows-1250", "Napisz program, który dodaje dwie liczby i wyświetla błąd."],
    ["shift_jis", "二つの数を足すプログラム"],
    ["utf-8", "é"],
    ["utf-8", "1 +AGE- ~{x~}"],
  ])("reads %s: %j", (encoding, text) => expect(decodeText(iconv.encode(text, encoding))).toBe(text));

  test("reads UTF-8 whose first accent comes late", () =>
    expect(decodeText(Buffer.from(`${"word ".repeat(100_000)}é`)).slice(-2)).toBe(" é"));

  test.each([
    ["%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n", "application/pdf"],
    [gzipSync("A requirement. ".repeat(20)).toString("latin1"), "application/gzip"],
  ])("refuses sample %#, with its name and what it is", (content, kind) =>
    expect(() => decodeText(Buffer.from(content, "latin1"), "spec")).toThrow(
      `spec is not plain text: it starts like ${kind}`,
    ),
  );

  test("keeps UTF-8 that has a stray zero", () => {
    const text = `${"word ".repeat(10)}\0!`;
    expect(decodeText(Buffer.from(text))).toBe(text);
  });
});

test.each([
  ["modle", "model"],
  ["max_tokens", "maxTokens"],
  ["CODER", "coder"],
  ["zebra", undefined],
  ["x", undefined],
])("nearest(%s) is %s", (word, likely) => expect(nearest(word, ["model", "maxTokens", "coder", "ui"])).toBe(likely));

describe("openSource", () => {
  const before = 'def unit():\r\n    return "°C"\n\nLIMIT = 1\r\n# old\rlast';
  test.each([
    ["latin1", ""],
    ["utf-8", ""],
    ["utf-8", "\uFEFF"],
    ["utf-16le", ""],
    ["utf-16le", "\uFEFF"],
    ["utf-16be", "\uFEFF"],
    ["utf-32le", "\uFEFF"],
  ])("an edit in %s with the mark %j changes only its own bytes", (encoding, mark) => {
    const source = openSource(iconv.encode(mark + before, encoding), "unit.py");
    expect(source.text).toBe('def unit():\n    return "°C"\n\nLIMIT = 1\n# old\nlast');
    expect(source.withText(source.text.replace("= 1", "= 2\nNAME = 'é'"))).toEqual(
      iconv.encode(mark + before.replace("= 1", "= 2\r\nNAME = 'é'"), encoding),
    );
  });

  test("an ASCII or empty file takes UTF-8, and its own line ends", () => {
    expect(openSource(Buffer.from("a\r\nb"), "f").withText("a\nb\n→\n")).toEqual(Buffer.from("a\r\nb\r\n→\r\n"));
    expect(openSource(Buffer.alloc(0), "f").withText("→\n")).toEqual(Buffer.from("→\n"));
  });

  test("names a character that the file's encoding lacks", () => {
    const source = openSource(Buffer.from(before, "latin1"), "unit.py");
    expect(() => source.withText(`${source.text}→`)).toThrow('unit.py is saved as windows-1252, which has no "→".');
  });

  test("whatever the bytes are taken for, those outside an edit stay", () => {
    const byte = fc.oneof(
      fc.integer({ min: 0x20, max: 0x7e }),
      fc.integer({ min: 0xa0, max: 0xff }),
      fc.constantFrom(10, 13),
    );
    const property = fc.property(fc.array(byte, { minLength: 30, maxLength: 80 }), (numbers) => {
      const bytes = Buffer.concat([Buffer.from("first = 1\n"), Buffer.from(numbers)]);
      const source = openSource(bytes, "f");
      expect(source.withText(source.text.replace("1", "2"))).toEqual(Buffer.from(bytes).fill("2", 8, 9));
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

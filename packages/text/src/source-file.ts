import { InputError } from "@planmesh/contracts";
import { diffArrays } from "diff";
import iconv from "iconv-lite";
import { encodingOf } from "./encoding.ts";

/** A file that is open for editing. */
export interface SourceFile {
  /** With LF line ends and no byte-order mark. */
  readonly text: string;
  /** The file with this text in place of its own. Lines that stay keep their bytes; the others take after their neighbours. */
  withText(edited: string): Uint8Array;
}

interface Line {
  /** Ends in LF, unless it is the last and has no end. */
  text: string;
  end: string;
  bytes: Uint8Array;
}

/** "utf-16" and "utf-32" leave the byte order to the mark. */
const MARKED = ["utf-8", "utf-32le", "utf-32be", "utf-16le", "utf-16be"];

/** Lines are cut as bytes, since decoding and encoding again does not restore every byte of every file. */
function linesOf(body: Buffer, encoding: string): Line[] {
  const [cr, lf] = ["\r", "\n"].map((end) => iconv.encode(end, encoding)) as [Buffer, Buffer];
  const isAt = (unit: Buffer, offset: number): boolean => unit.every((byte, index) => body[offset + index] === byte);
  const lines: Line[] = [];
  for (let start = 0, offset = 0; offset < body.length; offset += lf.length) {
    const next = offset + lf.length;
    if (next < body.length && !isAt(lf, offset) && !(isAt(cr, offset) && !isAt(lf, next))) continue;
    const bytes = body.subarray(start, next);
    const decoded = iconv.decode(bytes, encoding, { stripBOM: false });
    const end = /\r\n$|[\r\n]$/.exec(decoded)?.[0] ?? "";
    lines.push({ text: end ? `${decoded.slice(0, -end.length)}\n` : decoded, end, bytes });
    start = next;
  }
  return lines;
}

function encodeLine(line: string, encoding: string, name: string): Uint8Array {
  const survives = (text: string): boolean =>
    iconv.decode(iconv.encode(text, encoding), encoding, { stripBOM: false }) === text;
  if (survives(line)) return iconv.encode(line, encoding);
  const foreign = [...line].find((character) => !survives(character));
  throw new InputError(
    `${name} is saved as ${encoding}, which has no ${JSON.stringify(foreign)}. Write it as an escape, or use another character.`,
  );
}

/** What is not text is an `InputError` that gives `name`, and so is an edit that the file's encoding can't hold. */
export function openSource(content: Uint8Array, name: string): SourceFile {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const family = encodingOf(bytes, name);
  const markOf = (encoding: string): Buffer => iconv.encode("\uFEFF", encoding);
  const marked = MARKED.find((it) => it.startsWith(family) && markOf(it).equals(bytes.subarray(0, markOf(it).length)));
  const encoding = marked ?? family;
  const mark = marked ? markOf(marked) : Buffer.alloc(0);
  const lines = linesOf(bytes.subarray(mark.length), encoding);
  const texts = lines.map(({ text }) => text);

  function withText(edited: string): Uint8Array {
    const parts: Uint8Array[] = [mark];
    let position = 0;
    let replaced: Line[] = [];
    const wanted = edited.replace(/\r\n?/g, "\n").match(/[^\n]*\n|[^\n]+/g) ?? [];
    for (const { added, removed, value } of diffArrays(texts, wanted)) {
      if (added) {
        const near = lines[position - 1]?.end || lines[position - 2]?.end || lines[0]?.end || "\n";
        for (const [index, text] of value.entries()) {
          parts.push(encodeLine(text.replace("\n", replaced[index]?.end || near), encoding, name));
        }
        continue;
      }
      const old = lines.slice(position, position + value.length);
      position += value.length;
      replaced = removed ? old : [];
      if (!removed) parts.push(Buffer.concat(old.map((line) => line.bytes)));
    }
    return Buffer.concat(parts);
  }
  return { text: texts.join(""), withText };
}

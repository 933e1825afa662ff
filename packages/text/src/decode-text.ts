import { isUtf8 } from "node:buffer";

/** Bytes 0x80 to 0x9F. Some Node releases decode "windows-1252" as Latin-1, which has controls there. */
const WINDOWS_1252 = "€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ";

/** Reads a file that a person wrote, in UTF-8, UTF-16 or Windows-1252, with LF line ends and no byte-order mark. */
export function decodeText(bytes: Uint8Array): string {
  return decode(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength))
    .replace(/^\uFEFF+/, "")
    .replace(/\r\n?/g, "\n");
}

function decode(bytes: Buffer): string {
  const wide = utf16Encoding(bytes);
  if (wide) return new TextDecoder(wide).decode(bytes);
  if (isUtf8(bytes)) return bytes.toString("utf8");
  return bytes
    .toString("latin1")
    .replace(/^\u00ef\u00bb\u00bf/, "")
    .replace(/[\u0080-\u009f]/g, (character) => WINDOWS_1252.charAt(character.charCodeAt(0) - 0x80));
}

/** Without a mark, UTF-16 shows by the zero half of its ASCII characters, which is always on the same side. */
function utf16Encoding(bytes: Buffer): "utf-16le" | "utf-16be" | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  if (bytes.length % 2 === 1 || !bytes.includes(0)) return undefined;
  let littleEndianLead = 0;
  for (let index = 0; index < bytes.length; index += 2) {
    if (bytes[index + 1] === 0) littleEndianLead++;
    if (bytes[index] === 0) littleEndianLead--;
  }
  // A stray zero in a UTF-8 file is not enough.
  if (Math.abs(littleEndianLead) <= (isUtf8(bytes) ? bytes.length / 20 : 0)) return undefined;
  return littleEndianLead > 0 ? "utf-16le" : "utf-16be";
}

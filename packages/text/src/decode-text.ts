import iconv from "iconv-lite";
import { encodingOf } from "./encoding.ts";

/** The text of a file that a person wrote, with LF line ends and no byte-order mark. What is not text is an `InputError`. */
export function decodeText(bytes: Uint8Array, name = "The file"): string {
  return iconv
    .decode(bytes, encodingOf(bytes, name))
    .replace(/^\uFEFF+/, "")
    .replace(/\r\n?/g, "\n");
}

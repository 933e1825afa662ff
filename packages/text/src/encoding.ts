import { InputError } from "@planmesh/contracts";
import { chardet } from "jschardet";

const UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"];
const CODE_PAGES = ["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "koi8-r"];
const EAST_ASIAN = ["gb18030", "big5hkscs", "cp932", "cp949"];

/** One accent in a short file fits most code pages about this poorly, which is no reason to prefer any to Windows-1252. */
const CHANCE = 0.05;

/** The encoding of a person's file, by a name that iconv-lite knows. `name` is for the message. */
export function encodingOf(bytes: Uint8Array, name: string): string {
  const best = chardet
    .detectAll(bytes, {
      includeEncodings: [...UNICODE, ...CODE_PAGES, ...EAST_ASIAN],
      maxBytes: bytes.length || 1,
      ignoreThreshold: true,
    })
    .find(({ encoding, confidence }) => confidence >= CHANCE || encoding === "Windows-1252");
  if (best?.encoding) return best.encoding.replace(/^(ascii|utf-8-sig)$/i, "utf-8").toLowerCase();
  if (!best) throw new InputError(`The encoding of ${name} can't be told. Save it as UTF-8.`);
  throw new InputError(
    `${name} is not plain text: it starts like ${best.mimeType}. Save it as text or Markdown, in UTF-8. ` +
      "If it is that already, put an empty line first.",
  );
}

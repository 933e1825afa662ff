/** Latin-1 maps each byte to one character, so bytes other than line ends pass through in any encoding. */
function replaced(bytes: Uint8Array, from: RegExp, to: string): Buffer {
  return Buffer.from(Buffer.from(bytes).toString("latin1").replaceAll(from, to), "latin1");
}

export function toLf(bytes: Uint8Array): Buffer {
  return replaced(bytes, /\r\n/g, "\n");
}

export function toCrlf(bytes: Uint8Array): Buffer {
  return replaced(bytes, /\r?\n/g, "\r\n");
}

export function hasOnlyCrlf(bytes: Buffer): boolean {
  let at = bytes.indexOf("\n");
  if (at < 0) return false;
  for (; at >= 0; at = bytes.indexOf("\n", at + 1)) if (bytes[at - 1] !== 0x0d) return false;
  return true;
}

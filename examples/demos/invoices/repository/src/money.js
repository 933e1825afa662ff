export function parseCents(text) {
  const match = /^(-?)(\d+)(?:\.(\d\d))?$/.exec(text.trim());
  if (!match) throw new RangeError(`Not an amount: ${text}`);
  const [, sign, whole, cents = "0"] = match;
  return (sign ? -1 : 1) * (Number(whole) * 100 + Number(cents));
}

export function formatCents(cents) {
  const size = Math.abs(cents);
  return `${cents < 0 ? "-" : ""}${Math.floor(size / 100)}.${String(size % 100).padStart(2, "0")}`;
}

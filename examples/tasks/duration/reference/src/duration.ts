const UNITS = Object.entries({ w: 604_800_000, d: 86_400_000, h: 3_600_000, m: 60_000, s: 1_000, ms: 1 });
const PARTS = UNITS.map(([unit]) => `(?:(\\d+(?:\\.\\d+)?)${unit} *)?`).join("");
const DURATION = new RegExp(`^ *(-?)(?=\\d)${PARTS}$`, "i");

export function parseDuration(text: string): number {
  const match = DURATION.exec(text);
  if (!match) throw new RangeError(`Not a duration: ${text}`);
  const total = Math.round(UNITS.reduce((sum, [, size], index) => sum + Number(match[index + 2] ?? 0) * size, 0));
  return match[1] ? -total : total;
}

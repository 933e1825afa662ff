const PERCENT = { standard: 20, reduced: 5, exempt: 0 };

export function taxOn(cents, rate = "standard") {
  if (!Object.hasOwn(PERCENT, rate)) throw new RangeError(`There is no tax rate "${rate}"`);
  return Math.round((cents * PERCENT[rate]) / 100);
}

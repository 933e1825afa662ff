/** Each person's share of a bill, in the order of `people`. A refund is a bill below zero. */
export function splitBill(cents, people) {
  if (people.length === 0) throw new RangeError("A bill needs somebody to pay it");
  const share = Math.trunc(cents / people.length);
  return people.map((name) => ({ name, cents: share }));
}

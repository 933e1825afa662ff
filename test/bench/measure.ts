export interface Row {
  measure: string;
  ours: string;
  against: string;
  ratio: number;
  /** Such as "≤ 1.25" or "≥ 8"; absent for a figure that is only for information. */
  goal?: string;
}

export async function timed(action: () => unknown) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The median time of each action, taken in turns so that both meet the same machine. */
export async function sideBySide(repeats: number, ...actions: (() => unknown)[]) {
  const times: number[][] = actions.map(() => []);
  for (let turn = -1; turn < repeats; turn++) {
    for (const [index, action] of actions.entries()) {
      const milliseconds = await timed(action);
      if (turn >= 0) times[index].push(milliseconds);
    }
  }
  return times.map(median);
}

export function milliseconds(value: number) {
  return value >= 10_000 ? `${(value / 1_000).toFixed(1)} s` : `${value.toFixed(value < 10 ? 2 : 0)} ms`;
}

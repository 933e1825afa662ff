export const EXIT = { done: 0, failed: 1, usage: 2, waiting: 3, budget: 4, partial: 5, interrupted: 130 } as const;

export const EXIT = { done: 0, failed: 1, usage: 2, waiting: 3, budget: 4, partial: 5, interrupted: 130 } as const;

export const PAUSE_EXITS = {
  questions: EXIT.waiting,
  approval: EXIT.waiting,
  budget: EXIT.budget,
  configuration: EXIT.usage,
  "dead-letters": EXIT.failed,
} as const;

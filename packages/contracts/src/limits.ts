/** Every stated limit of size, depth and count. Input beyond one is refused with a message that names it. */
export const LIMITS = {
  requirementCharacters: 100_000,
  graphBytes: 8_000_000,
  components: 2_500,
  graphDepth: 32,
  /** How deep the graph-builder splits on its own; a person's graph may go to `graphDepth`. */
  decompositionDepth: 6,
  fileBytes: 50_000_000,
  projectBytes: 250_000_000,
  projectFiles: 20_000,
  testsPerComponent: 1_000,
  steps: 24,
  filesPerStep: 40,
  /** Unfinished changes in one project, and so the items of a backlog. */
  queuedChanges: 200,
  checks: 16,
  commandCharacters: 4_000,
  /** For one task: the replies that may ask for look-ups, and the look-ups in each. */
  lookUpTurns: 6,
  lookUpsPerTurn: 8,
  replyBytes: 400_000,
  concurrency: 512,
  questionRounds: 3,
  questionsPerRound: 4,
} as const;

/** Model calls in flight, where nobody has said otherwise. */
export const DEFAULT_CONCURRENCY = 16;

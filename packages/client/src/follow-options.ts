// Apart from `follow`, so that the published declarations do not reach the bus.
export interface FollowOptions {
  /** Start after this sequence. The default is the whole history. */
  after?: number | undefined;
  signal?: AbortSignal | undefined;
}

import type { Environment } from "@planmesh/settings";
import type { Logger } from "./logger.ts";
import type { Metrics } from "./metrics.ts";
import type { Tracing } from "./tracing.ts";

export interface ServiceOptions {
  environment: Environment;
  logger: Logger;
  /** Absent where nobody can scrape them. */
  metrics?: Metrics | undefined;
  /** Absent where no collector is set. */
  tracing?: Tracing | undefined;
}

export interface Service {
  healthy(): boolean;
  /** Why it is not healthy, and the fix. */
  problem?(): string | undefined;
  /** Takes no more work and finishes what it holds. What is unfinished after `graceMs` is handed back. */
  stop(graceMs: number): Promise<void>;
}

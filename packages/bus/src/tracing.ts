import { hashOf } from "@planmesh/contracts/hash";
import { type Environment, textSetting } from "@planmesh/settings";
import type { Logger } from "./logger.ts";

export type Attributes = Record<string, string | number | boolean | string[] | undefined>;

export interface Span {
  /** A request to another system, made within this span. */
  request(name: string, attributes: Attributes): Span;
  /** `failure` is the kind of error, and holds no text of a user or a model. */
  end(attributes?: Attributes, failure?: string): void;
}

/** One service's spans. */
export interface Tracing {
  /** Work for a message, as a child of the span that its `traceparent` names. */
  consume(traceparent: string | undefined, name: string, attributes: Attributes): Span;
  /** The very span that a `traceparent` names, which began earlier and perhaps in another process. */
  root(traceparent: string, name: string, startedAt: string): Span;
  /** Sends what is left. */
  close(): Promise<void>;
}

/** A run's trace follows from its name and start, so every replica knows it, and nothing is stored. */
export function traceparentOf({ run, startedAt }: { run: string; startedAt: string }): string {
  const hash = hashOf(`${run} ${startedAt}`);
  return `00-${hash.slice(0, 32)}-${hash.slice(32, 48)}-01`;
}

/** Nothing is loaded unless an endpoint is set. */
export async function openTracing(
  environment: Environment,
  role: string,
  logger: Logger,
): Promise<Tracing | undefined> {
  const base = textSetting(environment, "OTEL_EXPORTER_OTLP_ENDPOINT")?.replace(/\/*$/, "/v1/traces");
  const url = textSetting(environment, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") ?? base;
  if (!url || environment.OTEL_SDK_DISABLED === "true" || environment.OTEL_TRACES_EXPORTER === "none") return undefined;
  return (await import("./otlp.ts")).exportTraces(url, environment, role, logger);
}

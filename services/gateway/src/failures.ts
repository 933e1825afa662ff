import { InputError, messageOf, NotFoundError, TooManyError, TransientError } from "@planmesh/contracts";
import { z } from "zod";

/** With its envelope, a body must fit one NATS message. */
export const BODY_BYTES = 990_000;

export const STATUS_OF = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  "not-found": 404,
  "too-large": 413,
  "not-json": 415,
  "too-many": 429,
  internal: 500,
  unavailable: 503,
} as const;
type Code = keyof typeof STATUS_OF;

/** The body of every answer that is not a success. */
export const Failure = z.object({ error: z.string(), code: z.enum(Object.keys(STATUS_OF) as [Code, ...Code[]]) });
export type Failure = z.infer<typeof Failure>;

/** A request that the gateway itself turns down. */
export class Refusal extends Error {
  constructor(
    readonly code: Code,
    message: string,
  ) {
    super(message);
  }
}

export function failureOf(error: unknown): Failure {
  if (error instanceof Refusal) return { error: error.message, code: error.code };
  if (error instanceof TooManyError) return { error: error.message, code: "too-many" };
  if (error instanceof InputError) return { error: error.message, code: "invalid" };
  if (error instanceof NotFoundError) return { error: error.message, code: "not-found" };
  if (error instanceof TransientError) return { error: error.message, code: "unavailable" };
  const { statusCode = 500 } = error as { statusCode?: number };
  if (statusCode === 413) return { error: `The body is over the limit of ${BODY_BYTES} bytes.`, code: "too-large" };
  if (statusCode === 415) return { error: "Send JSON, with Content-Type: application/json.", code: "not-json" };
  if (statusCode < 500) return { error: messageOf(error), code: "invalid" };
  return { error: "The gateway failed. Its log has the cause.", code: "internal" };
}

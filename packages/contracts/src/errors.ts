/** A fault with a message fit to show a person: it names the cause and, where there is one, the fix. */
export class PlanmeshError extends Error {}

/** Bad usage, input or configuration. Trying again changes nothing. */
export class InputError extends PlanmeshError {
  override readonly name = "InputError";
}

/** A limit that others share is reached. The same request can succeed once there is room. */
export class TooManyError extends InputError {}

/** The run, file or dead letter that was named does not exist. */
export class NotFoundError extends PlanmeshError {
  override readonly name = "NotFoundError";
}

/** A fault of an endpoint, a registry, a server or a sandbox that may pass. The task is delivered again later. */
export class TransientError extends PlanmeshError {
  override readonly name = "TransientError";
  constructor(
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** A fault that every task would meet until a person acts, such as a wrong key. The run pauses. */
export class HaltError extends PlanmeshError {
  override readonly name = "HaltError";
}

/** A fault that this task would meet on every delivery. It becomes a dead letter at once. */
export class PermanentError extends PlanmeshError {
  override readonly name = "PermanentError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

import { setImmediate as nextTurn } from "node:timers/promises";
import { InputError } from "@planmesh/contracts";
import type { NatsError } from "nats";
import type { Bus } from "./bus.ts";

/** The cause and the fix, if the error is the server's refusal of a subject to this connection's user. */
export function refusalOf(bus: Bus, error: unknown): string | undefined {
  const refused = (error as NatsError | undefined)?.permissionContext;
  if (!refused) return undefined;
  return (
    `This NATS user may not ${refused.operation} to ${refused.subject}, so it lacks the rights of the ${bus.name}. ` +
    `Name a user that has them in NATS_URL or NATS_USER: in the shipped nats.conf, "${bus.name}".`
  );
}

/** Throws if this user may not make a request on the subject, which must be harmless. Nobody need answer it. */
export async function checkRights(bus: Bus, subject: string, body = ""): Promise<void> {
  // The server sends a refusal before it answers the flush.
  const passed = (): Promise<void> => bus.connection.flush().then(() => nextTurn());
  await Promise.race([bus.connection.request(subject, body, { timeout: 5_000 }), passed()]).catch((error: unknown) => {
    const refusal = refusalOf(bus, error);
    if (refusal) throw new InputError(refusal);
  });
}

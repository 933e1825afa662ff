import { randomUUID } from "node:crypto";
import {
  type ErrorReply,
  InputError,
  messageOf,
  NotFoundError,
  type ReceivedOf,
  type ReplyOf,
  ROUTES,
  type RouteName,
  RunId,
  TooManyError,
} from "@planmesh/contracts";
import type { Msg } from "nats";
import { type Bus, PERMITS } from "./bus.ts";
import type { Logger } from "./logger.ts";
import { encode, MESSAGE_BYTES, open, validate } from "./messages.ts";

export interface Asked {
  /** The run that the subject names; empty where it names none. */
  run: string;
  /** The role that asks for a permit; empty for other routes. */
  role: string;
  id: string;
}

export type Responders = {
  [Name in RouteName]: (request: ReceivedOf<Name>, asked: Asked) => Promise<ReplyOf<Name>>;
};

export interface RespondOptions {
  responders: Responders;
  logger: Logger;
  /** Throws if the route can't be served now. */
  admit(name: RouteName): void;
  /** Stores a reply that is too large for a message as a file of the run, and gives its hash. */
  store(run: string, bytes: Uint8Array): Promise<string>;
}

const ROUTE_OF = new Map(Object.entries(ROUTES).map(([name, { subject }]) => [subject, name as RouteName]));

function locate(subject: string): { name: RouteName; run: string; role: string } {
  const end = subject.startsWith(PERMITS) ? subject.lastIndexOf(".") : subject.length;
  const direct = subject.includes("{run}") ? undefined : ROUTE_OF.get(subject.slice(0, end));
  if (direct) return { name: direct, run: "", role: subject.slice(end + 1) };
  const [product, group, run, ...verb] = subject.split(".");
  const name = ROUTE_OF.get([product, group, "{run}", ...verb].join("."));
  if (name) return { name, run: validate(RunId, run), role: "" };
  const known = [...ROUTE_OF.keys()].filter((candidate) => candidate.startsWith(`planmesh.${group}.`));
  throw new NotFoundError(`There is no ${subject}. Use one of: ${known.join(", ")}.`);
}

function codeOf(error: unknown): ErrorReply["code"] {
  if (error instanceof TooManyError) return "too-many";
  if (error instanceof InputError) return "invalid";
  return error instanceof NotFoundError ? "not-found" : "unavailable";
}

function errorReply(error: unknown): ErrorReply {
  return { error: messageOf(error).slice(0, 20_000), code: codeOf(error) };
}

/** Answers every route, sharing the requests with other replicas. The function that it returns drains. */
export function respond(bus: Bus, { responders, logger, admit, store }: RespondOptions): () => Promise<void> {
  const inProgress = new Set<Promise<void>>();

  async function answer(message: Msg): Promise<Uint8Array | string> {
    const { name, ...asked } = locate(message.subject);
    const { data, id } = open(ROUTES[name].request, message.data);
    admit(name);
    const responder = responders[name] as (request: unknown, asked: Asked) => Promise<unknown>;
    const reply = ROUTES[name].reply.parse(await responder(data, { ...asked, id: id ?? randomUUID() }));
    const bytes = Buffer.from(JSON.stringify(reply));
    if (bytes.length <= MESSAGE_BYTES) return bytes;
    if (!("run" in data) || !data.run) throw new InputError("The reply is too large for a message; ask for less.");
    return encode({ run: data.run, stored: await store(data.run, bytes) });
  }

  async function serve(message: Msg): Promise<void> {
    const reply = await answer(message).catch((error: unknown) => {
      const body = errorReply(error);
      if (body.code === "unavailable") logger.warn({ subject: message.subject, error: body.error }, "a request failed");
      return encode(body);
    });
    // A reply goes out with this service's rights, so it must not be steered to a subject that carries work.
    if (!/^(planmesh\.|\$)/.test(message.reply ?? "") && !bus.connection.isClosed()) message.respond(reply);
  }

  const subscriptions = ["command", "query", "permit"].map((group) =>
    bus.connection.subscribe(`planmesh.${group}.>`, {
      queue: "orchestrator",
      callback: (error, message) => {
        if (error) return logger.error({ error: error.message }, "a subscription failed");
        const pending: Promise<void> = serve(message).finally(() => inProgress.delete(pending));
        inProgress.add(pending);
      },
    }),
  );

  return async () => {
    for (const subscription of subscriptions) subscription.unsubscribe();
    await Promise.all(inProgress);
  };
}

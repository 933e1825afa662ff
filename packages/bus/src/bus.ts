import { setTimeout as delay } from "node:timers/promises";
import {
  type Envelope,
  ErrorReply,
  InputError,
  messageOf,
  NotFoundError,
  type ReplyOf,
  type RequestOf,
  ROUTES,
  type RouteName,
  RunId,
  StoredReply,
  TooManyError,
  TransientError,
} from "@planmesh/contracts";
import { Events, type JetStreamClient, type NatsConnection } from "nats";
import type { z } from "zod";
import { type ConnectOptions, openConnection, originHint } from "./connection.ts";
import { FileStore } from "./file-store.ts";
import { type Addressing, encode, open, parseJson, validate, wrap } from "./messages.ts";

export interface RequestOptions extends Addressing {
  signal?: AbortSignal | undefined;
  /** How long to keep asking while no orchestrator can answer. Every route is safe to repeat. */
  retryForMs?: number;
}

export interface Outgoing<Schema extends z.ZodType> extends Addressing {
  subject: string;
  type: string;
  schema: Schema;
  data: z.input<Schema>;
}

/** A permit's subject ends in the role that asks, so that the server's permissions vouch for that role. */
export const PERMITS = "planmesh.permit.";

export const NATS_LOST = "The connection to NATS is lost, and is being retried. Check the server at NATS_URL.";

const RETRY_FOR_MS = 15_000;
const RETRY_WHILE_BUSY_MS = 60_000;

/** Somebody listens on the subject, so an orchestrator is there, and busy or stuck. */
class Unanswered extends TransientError {}

/** An orchestrator is there, and says that it can't serve the request now. */
class Unavailable extends TransientError {}

const ERRORS = { invalid: InputError, "not-found": NotFoundError, "too-many": TooManyError, unavailable: Unavailable };

/** One connection to NATS. Whatever passes through it is validated, in both directions. */
export class Bus {
  readonly files: FileStore = new FileStore(this);
  readonly jetStream: JetStreamClient;
  connected = true;
  private readonly reconnectListeners = new Set<() => void>();

  private constructor(
    readonly connection: NatsConnection,
    readonly name: string,
    private readonly isService: boolean,
    private readonly hint: string,
    private readonly logger: ConnectOptions["logger"],
  ) {
    this.jetStream = connection.jetstream();
    void this.followStatus();
  }

  static async connect(options: ConnectOptions): Promise<Bus> {
    const { service, environment, logger } = options;
    return new Bus(
      await openConnection(options),
      service ?? "client",
      service !== undefined,
      originHint(environment),
      logger,
    );
  }

  async request<Name extends RouteName>(
    name: Name,
    data: RequestOf<Name>,
    options: RequestOptions = {},
  ): Promise<ReplyOf<Name>> {
    const route = ROUTES[name];
    const subject = route.subject.startsWith(PERMITS)
      ? `${route.subject}.${this.name}`
      : route.subject.replace("{run}", () => validate(RunId, options.run));
    const payload = encode(
      wrap(this.name, route.subject.replace("{run}.", ""), validate(route.request, data), options),
    );
    const startMs = Date.now();
    for (let waitMs = 25; ; waitMs = Math.min(waitMs * 2, 1_000)) {
      try {
        return validate(route.reply, await this.exchange(subject, payload)) as ReplyOf<Name>;
      } catch (error) {
        // A service that gives up spends one of its task's deliveries, whereas a person wants to hear why.
        const isWorthWaiting = error instanceof Unanswered || (error instanceof Unavailable && this.isService);
        const retryForMs = options.retryForMs ?? (isWorthWaiting ? RETRY_WHILE_BUSY_MS : RETRY_FOR_MS);
        const isOver = Date.now() - startMs >= retryForMs || this.connection.isClosed();
        if (!(error instanceof TransientError) || isOver) throw error;
        await delay(waitMs, undefined, { signal: options.signal });
      }
    }
  }

  private async exchange(subject: string, payload: string): Promise<unknown> {
    const asked = this.connection.request(subject, payload, { timeout: 10_000 });
    const message = await this.unlessReconnected(asked).catch((error: unknown) => {
      throw this.faultOf(subject, error);
    });
    const body = parseJson(message.data) as Record<string, unknown>;
    if ("error" in body) {
      const { code, error } = validate(ErrorReply, body);
      throw new ERRORS[code](error);
    }
    if (!("stored" in body)) return body;
    const { run, stored } = validate(StoredReply, body);
    return parseJson(await this.files.read(run, stored));
  }

  private faultOf(subject: string, error: unknown): Error {
    const reason = messageOf(error);
    if (/permissions/i.test(reason)) return new InputError(`This NATS user may not use ${subject}.${this.hint}`);
    if (!this.connected || this.connection.isClosed() || error instanceof TransientError) {
      return new TransientError(
        `The connection to NATS was lost, so ${subject} got no answer. Check the server at NATS_URL, then try again.`,
      );
    }
    if (reason === "TIMEOUT") {
      return new Unanswered(
        `No orchestrator answered on ${subject} in time, though the request may still take effect. Check its log and its servers.${this.hint}`,
      );
    }
    return new TransientError(
      `No orchestrator answered on ${subject} (${reason}). Start one with: planmesh serve orchestrator${this.hint && `.${this.hint}`}`,
    );
  }

  /** Resolves once a stream has stored the message. A repeated id is stored once. */
  async publish<Schema extends z.ZodType>(message: Outgoing<Schema>): Promise<void> {
    const envelope = this.envelop(message);
    await this.publishEncoded(message.subject, envelope.id, encode(envelope));
  }

  /** For a message that was validated, wrapped and encoded earlier, such as one from an outbox. */
  async publishEncoded(subject: string, id: string, text: string): Promise<void> {
    await this.unlessReconnected(this.jetStream.publish(subject, Buffer.from(text), { msgID: id })).catch(
      (error: unknown) => {
        throw new TransientError(
          `JetStream did not store a message on ${subject}: ${messageOf(error)}${this.hint && `.${this.hint}`}`,
        );
      },
    );
  }

  /** For whoever is listening now. */
  announce<Schema extends z.ZodType>(message: Outgoing<Schema>): void {
    this.connection.publish(message.subject, encode(this.envelop(message)));
  }

  /** Calls `listener` with each valid message's data, until the function that it returns is called. */
  listen<Schema extends z.ZodType>(
    subject: string,
    schema: Schema,
    listener: (data: z.output<Schema>) => void,
  ): () => void {
    return this.subscribe(subject, (bytes) => open(schema, bytes).data, listener);
  }

  /** Like `listen`, for a `read` that validates the whole message. What it refuses is passed over. */
  subscribe<Value>(subject: string, read: (bytes: Uint8Array) => Value, listener: (value: Value) => void): () => void {
    const subscription = this.connection.subscribe(subject, {
      callback: (error, message) => {
        if (error) return;
        let value: Value;
        try {
          value = read(message.data);
        } catch {
          return;
        }
        listener(value);
      },
    });
    return () => subscription.unsubscribe();
  }

  onReconnect(listener: () => void): () => void {
    this.reconnectListeners.add(listener);
    return () => this.reconnectListeners.delete(listener);
  }

  /** An answer that was awaited over a broken connection never comes, so there is no need to wait for its time-out. */
  unlessReconnected<Value>(answer: Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      const stopListening = this.onReconnect(() => reject(new TransientError("the connection to NATS was broken")));
      answer.then(resolve, reject).finally(stopListening);
    });
  }

  /** Names the server that is connected, and changes when it restarts. */
  get server(): string | undefined {
    return this.connected ? this.connection.info?.server_id : undefined;
  }

  async close(): Promise<void> {
    if (this.connection.isClosed()) return;
    if (this.connected) {
      await Promise.race([this.connection.flush().catch(() => {}), delay(1_000, undefined, { ref: false })]);
    }
    await this.connection.close();
  }

  private envelop<Schema extends z.ZodType>(message: Outgoing<Schema>): Envelope {
    return wrap(this.name, message.type, validate(message.schema, message.data), message);
  }

  private async followStatus(): Promise<void> {
    void this.connection.closed().then(() => {
      this.connected = false;
    });
    for await (const { type } of this.connection.status()) {
      if (type === Events.Disconnect) {
        this.connected = false;
        this.logger?.warn(NATS_LOST);
      }
      if (type !== Events.Reconnect) continue;
      this.connected = true;
      for (const listener of this.reconnectListeners) listener();
    }
  }
}

import type { ModelReply, Price, Usage } from "@planmesh/contracts";

/** Names a query: for the `X-Planmesh-*` headers, and as the key of its recording. */
export interface QueryKey {
  run: string;
  task: string;
  component?: string | undefined;
  /** How many changes the project has had, so that one recording can hold a build and its changes. */
  revision: number;
  /** Counts this task's occurrences for this component, from 1. */
  round: number;
}

export interface Section {
  title: string;
  text: string;
  /** Absent: never cut. Otherwise, to fit the window, sections are shortened or left out, the highest number first. */
  expendable?: number;
}

/** Turns a reply's text into a value, or throws a `BadReply`. */
export interface ReplyFormat<Value> {
  parse(text: string): Value;
  /** For a JSON reply: its JSON Schema, for endpoints that can enforce one. */
  jsonSchema?: Record<string, unknown>;
}

/** A reply that can't be used. The message goes back to the model, so it says what to do instead. */
export class BadReply extends Error {
  override readonly name = "BadReply";
}

export interface ModelQuery<Value> {
  /** The system message. It is the same for every task of a kind, for providers' prompt caches. */
  instructions: string;
  /** The user message, stable text first. Empty sections are left out. */
  sections: readonly Section[];
  format: ReplyFormat<Value>;
}

/** `unusable`: the bounded re-asks ran out, the model declined, or the prompt can't fit the window. */
export type Answer<Value> = { ok: true; value: Value } | { ok: false; unusable: string };

export interface GateRequest {
  /** Counts the replies received for this task, from 0. A request that gets no reply does not use up a number. */
  call: number;
  model: string;
  price: Price | undefined;
  /** No tokenizer can make more of the request than this. */
  inputTokensAtMost: number;
  outputTokens: number;
}

export interface GrantedPermit {
  /** The cap to send; at most what was asked for. */
  outputTokens: number;
  /** Called exactly once: with the reply; with estimated usage if it was broken off; with neither if it was refused. */
  settle(outcome: { reply?: ModelReply; usage?: Usage }): Promise<void>;
}

/** Asked before each request. It gives the reply that was already paid for, or waits for leave to ask, or throws. */
export type Gate = (request: GateRequest) => Promise<{ stored: ModelReply } | { permit: GrantedPermit }>;

export interface ConversationOptions {
  key: QueryKey;
  gate: Gate;
  signal: AbortSignal;
  /** Use the role's stronger model, where one is configured. */
  stronger?: boolean | undefined;
  /** The run's own choice, in place of the configured name. */
  model?: string | undefined;
  /** For what a person should know and that stops nothing, such as a prompt that the endpoint cut. */
  warn(message: string): void;
}

/** The single-turn queries of one task. Call numbers run on from one query to the next. */
export interface Conversation {
  ask<Value>(query: ModelQuery<Value>): Promise<Answer<Value>>;
}

/** One role's model. Faults of the endpoint are thrown: `TransientError`, `HaltError` or `PermanentError`. */
export interface Model {
  readonly hasStronger: boolean;
  converse(options: ConversationOptions): Conversation;
  close(): Promise<void>;
}

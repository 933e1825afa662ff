import type { ModelReply, Price, Usage } from "@planmesh/contracts";
import type { Memory } from "./lessons.ts";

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
  /** Said at its end if it is shortened, and alone if it is left out: how to get the rest. */
  ifCut?: string;
  cachePoint?: true;
}

/** Stands where other calls' prompts may stop being the same, for providers that cache only up to a marker. */
export const CACHE_POINT: Section = { title: "", text: "", cachePoint: true };

/** Turns a reply's text into a value, or throws a `BadReply`. */
export interface ReplyFormat<Value> {
  /** `refused` holds the earlier replies that could not be used, oldest first. This one may only correct them. */
  parse(text: string, refused?: readonly string[]): Value;
  /** Follows the reason for a refusal, and says how to correct the reply. */
  correction?: string;
  /** For a JSON reply: its JSON Schema, for endpoints that can enforce one. */
  jsonSchema?: Record<string, unknown>;
}

/** A reply that can't be used. The message goes back to the model, so it says what to do instead. */
export class BadReply extends Error {
  override readonly name = "BadReply";
  constructor(
    message: string,
    /** Some of it is worth keeping. */
    readonly correctable = false,
  ) {
    super(message);
  }
}

export interface LookUp {
  verb: string;
  argument: string;
}

/** What a model may ask for before it answers. */
export interface LookUps {
  /** Those that a reply asks for; none if it is an answer. */
  find(reply: string): LookUp[];
  /** Gives the result, or says why there is none. `key` names this look-up of this task, on every delivery. */
  serve(lookUp: LookUp, key: string): Promise<string>;
}

/** One more turn after an answer. Gives the reply, or nothing if none can be had: the answer then stands. */
export type FollowUp = (text: string) => Promise<string | undefined>;

export interface ModelQuery<Value> {
  /** The system message. */
  instructions: string;
  /** The user message, stable text first. Empty sections are left out. */
  sections: readonly Section[];
  /** What ends it, after the shape of the answer. */
  closing?: readonly Section[] | undefined;
  format: ReplyFormat<Value>;
  /** May better an answer that is usable already. */
  refine?: ((answer: Value, followUp: FollowUp) => Promise<Value>) | undefined;
  lookUps?: LookUps | undefined;
  /** The size of the longest answer to expect, where that may be more than the usual cap allows. */
  replyBytes?: number | undefined;
}

/** Each way for a conversation to end with no answer. */
export type Stop = "window-full" | "declined" | "replies-refused" | "look-ups-spent";

/** `unusable` says, for a person, why it stopped. */
export type Answer<Value> = { ok: true; value: Value } | { ok: false; stop: Stop; unusable: string };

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
  /** Called exactly once: with the reply; with usage, if that is not the reply's or there is none; or with neither. */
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
  /** Where what is learned about the model is kept. Without one, it is kept for as long as the `Model` is open. */
  memory?: Memory;
  onOldRecording?(): void;
}

/** The queries of one task. Call numbers run on from one query to the next. */
export interface Conversation {
  /** What a prompt and its reply must fit, as far as that is known. */
  windowTokens(): Promise<number>;
  ask<Value>(query: ModelQuery<Value>): Promise<Answer<Value>>;
}

/** One role's model. Faults of the endpoint are thrown: `TransientError`, `HaltError` or `PermanentError`. */
export interface Model {
  readonly hasStronger: boolean;
  /** The maker of the API that it is asked by. */
  readonly provider: "openai" | "anthropic";
  converse(options: ConversationOptions): Conversation;
  close(): Promise<void>;
}

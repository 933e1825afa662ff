import { randomUUID } from "node:crypto";
import { describeIssues, Envelope, InputError, MESSAGE_VERSION } from "@planmesh/contracts";
import type { z } from "zod";

/** NATS carries 1 MB by default; the rest is room for headers. */
export const MESSAGE_BYTES = 1_000_000;

export interface Addressing {
  id?: string | undefined;
  run?: string | undefined;
  cause?: string | undefined;
}

export interface Opened<Data> {
  data: Data;
  /** Absent for a bare body. */
  id: string | undefined;
  traceparent?: string | undefined;
}

export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new InputError(describeIssues(parsed.error));
  return parsed.data;
}

export function wrap(source: string, type: string, data: unknown, { id, run, cause }: Addressing = {}): Envelope {
  return {
    specversion: "1.0",
    id: id ?? randomUUID(),
    source: `planmesh/${source}`,
    type,
    time: new Date().toISOString(),
    datacontenttype: "application/json",
    correlationid: run,
    causationid: cause,
    dataversion: MESSAGE_VERSION,
    data,
  };
}

export function encode(value: unknown): string {
  const text = JSON.stringify(value);
  const bytes = Buffer.byteLength(text);
  if (bytes > MESSAGE_BYTES) {
    throw new InputError(`A message of ${bytes} bytes is over the limit of ${MESSAGE_BYTES}; send less at once.`);
  }
  return text;
}

const decoder = new TextDecoder();

export function parseJson(bytes: Uint8Array): unknown {
  try {
    return bytes.length === 0 ? {} : JSON.parse(decoder.decode(bytes));
  } catch {
    throw new InputError("the message is not JSON");
  }
}

/** Reads a CloudEvent, or the bare body that any NATS client may send in its place. */
export function open<Schema extends z.ZodType>(schema: Schema, bytes: Uint8Array): Opened<z.output<Schema>> {
  const body = parseJson(bytes);
  if (typeof body !== "object" || body === null || !("specversion" in body)) {
    return { data: validate(schema, body), id: undefined };
  }
  const envelope = validate(Envelope, body);
  return { data: validate(schema, envelope.data), id: envelope.id, traceparent: envelope.traceparent };
}

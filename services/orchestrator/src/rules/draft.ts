import { encode, wrap } from "@planmesh/bus";
import type { Component } from "@planmesh/contracts";
import { type Envelope, EVENTS, type EventData, type EventType, type Plan, SUBJECTS } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import type { Progress, Records, Run, Steering, Table, Tables } from "./state.ts";

export interface Circumstances {
  run: string;
  now: number;
  /** The id of the message that is being decided. */
  cause: string;
  /** The generation of the streams. */
  generation: string;
  leaseMs: number;
}

export interface Outgoing {
  subject: string;
  envelope: Envelope & { sequence?: number };
  /** The envelope as JSON. */
  text: string;
}

export function overlay(tables: Tables, changes: Tables, { keepRemovals = false } = {}): void {
  for (const [table, records] of changes) {
    const target = tables.get(table) ?? new Map<string, unknown>();
    tables.set(table, target);
    for (const [id, value] of records) {
      if (value === undefined && !keepRemovals) target.delete(id);
      else target.set(id, value);
    }
  }
}

/**
 * What a rule reads and writes. It collects changes, messages and files, and leaves the state that it was
 * given alone, so a decision can be thrown away and made again. Records are replaced, never mutated.
 */
export class Draft {
  readonly changes: Tables = new Map();
  readonly outgoing: Outgoing[] = [];
  readonly files = new Map<string, string>();
  /** Components whose work must be looked at again. */
  readonly touched = new Set<string>();

  /** `layers` holds the state, newest first. */
  constructor(
    private readonly layers: readonly Tables[],
    readonly circumstances: Circumstances,
  ) {}

  find<Name extends Table>(table: Name, id = ""): Records[Name] | undefined {
    const own = this.changes.get(table);
    const records = own?.has(id) ? own : this.layers.find((layer) => layer.get(table)?.has(id))?.get(table);
    return records?.get(id) as Records[Name] | undefined;
  }

  get<Name extends Table>(table: Name, id = ""): Records[Name] {
    const record = this.find(table, id);
    if (record === undefined) throw new Error(`The run has no record ${table}:${id}.`);
    return record;
  }

  set<Name extends Table>(table: Name, id: string, value: Records[Name] | undefined): void {
    this.changes.set(table, (this.changes.get(table) ?? new Map()).set(id, value));
  }

  patch<Name extends Table>(table: Name, id: string, fields: Partial<Records[Name]>): void {
    this.set(table, id, { ...(this.get(table, id) as object), ...fields } as Records[Name]);
  }

  /** Sorted, so that nothing depends on the order in which records were loaded. */
  ids(table: Table): string[] {
    const known = new Set([this.changes, ...this.layers].flatMap((layer) => [...(layer.get(table)?.keys() ?? [])]));
    return [...known].filter((id) => this.find(table, id) !== undefined).sort();
  }

  get run(): Run {
    return this.get("run");
  }

  get steering(): Steering {
    return this.get("steering");
  }

  get plan(): Plan {
    return this.get("plan").plan;
  }

  get time(): string {
    return new Date(this.circumstances.now).toISOString();
  }

  readonly contract = (id: string): Component | undefined => this.find("contract", id);

  patchRun(fields: Partial<Run>): void {
    this.patch("run", "", fields);
  }

  steer(fields: Partial<Steering>): void {
    this.patch("steering", "", fields);
  }

  /** Changes a component's progress, and has its work looked at again. */
  advance(id: string, fields: Partial<Progress>): void {
    this.patch("progress", id, fields);
    this.touched.add(id);
  }

  store(text: string): string {
    const hash = hashOf(text);
    this.files.set(hash, text);
    return hash;
  }

  send(subject: string, type: string, id: string, data: unknown, extensions: { sequence?: number } = {}): void {
    const { run, cause } = this.circumstances;
    // The start time tells this run from an earlier one of the same name, whose ids JetStream may remember.
    const addressing = { id: `${run}.${Date.parse(this.run.startedAt)}.${id}`, run, cause };
    const envelope = { ...wrap("orchestrator", type, data, addressing), time: this.time, ...extensions };
    // A message that could never be published would hold up the outbox for ever.
    this.outgoing.push({ subject, envelope, text: encode(envelope) });
  }

  emit<Type extends EventType>(type: Type, data: EventData<Type>): void {
    const sequence = this.run.sequence + 1;
    this.patchRun({ sequence });
    const subject = SUBJECTS.event(this.run.run, type);
    this.send(subject, `planmesh.${type}`, String(sequence), EVENTS[type].parse(data), { sequence });
  }
}

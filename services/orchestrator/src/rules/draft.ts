import { encode, wrap } from "@planmesh/bus";
import {
  type Component,
  type Envelope,
  EVENTS,
  type EventData,
  type EventType,
  type Plan,
  SUBJECTS,
} from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import { nextState, type State, type StateEvent } from "./lifecycle.ts";
import type { Records, Run, Table, Tables, Work, Workflow } from "./state.ts";

export interface DecisionContext {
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
  readonly files = new Map<string, string | Uint8Array>();
  /** Components whose work must be looked at again. */
  readonly touched = new Set<string>();

  /** `layers` holds the state, newest first. */
  constructor(
    private readonly layers: readonly Tables[],
    readonly context: DecisionContext,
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

  patch<Name extends Table>(table: Name, id: string | undefined, fields: Partial<Records[Name]>): void {
    this.set(table, id ?? "", { ...(this.get(table, id) as object), ...fields } as Records[Name]);
  }

  /** Sorted, so that nothing depends on the order in which records were loaded. */
  ids(table: Table): string[] {
    const known = new Set([this.changes, ...this.layers].flatMap((layer) => [...(layer.get(table)?.keys() ?? [])]));
    return [...known].filter((id) => this.find(table, id) !== undefined).sort();
  }

  get run(): Run {
    return this.get("run");
  }

  get workflow(): Workflow {
    return this.get("workflow");
  }

  get plan(): Plan {
    return this.get("plan").plan;
  }

  get time(): string {
    return new Date(this.context.now).toISOString();
  }

  readonly contract = (id: string): Component | undefined => this.find("contract", id);

  patchRun(fields: Partial<Run>): void {
    this.patch("run", "", fields);
  }

  patchWorkflow(fields: Partial<Workflow>): void {
    this.patch("workflow", "", fields);
  }

  patchWork(id: string, fields: Partial<Work>): void {
    this.patch("work", id, fields);
    this.touched.add(id);
  }

  transition(id: string, event: StateEvent): void {
    this.set("state", id, nextState(this.get("state", id), event));
    this.touched.add(id);
  }

  /** A component's state, where an open task vouches for which it is. */
  stateOf<Name extends State["name"]>(id: string, name: Name): Extract<State, { name: Name }> {
    const state = this.get("state", id);
    if (state.name !== name) throw new Error(`${id} is ${state.name}, not ${name}.`);
    return state as Extract<State, { name: Name }>;
  }

  store(content: string | Uint8Array): string {
    const hash = hashOf(content);
    this.files.set(hash, content);
    return hash;
  }

  send(
    subject: string,
    type: string,
    id: string,
    data: unknown,
    extensions: { sequence?: number; traceparent?: string } = {},
  ): void {
    const { run, cause } = this.context;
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

import { randomUUID } from "node:crypto";
import type { Bus, Logger, Tracing } from "@planmesh/bus";
import { InputError, messageOf, NotFoundError } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import type { Redis } from "ioredis";
import { decide, type Rule } from "../rules/decide.ts";
import { Draft, type Outgoing, overlay } from "../rules/draft.ts";
import { migrate } from "../rules/migrate.ts";
import { type Run, STATE_VERSION, type Table, type Tables } from "../rules/state.ts";
import { hasEnded } from "../rules/status.ts";
import COMMIT from "./commit.lua?raw";
import type { RunFiles } from "./files/run-files.ts";
import { keyOf } from "./redis.ts";
import { traceEnd } from "./run-spans.ts";

export interface StoreContext {
  redis: Redis;
  files: RunFiles;
  bus: Bus;
  logger: Logger;
  tracing?: Tracing | undefined;
  leaseMs: number;
  retentionMs: number;
  generation(): string;
  /** Called once a commit stands. */
  onCommit(run: string, changes: Tables): void;
  /** Brings a change and its project up to date with each other. */
  exchange(run: string): Promise<void>;
}

interface Waiting {
  cause: string;
  rule: Rule<unknown>;
  mayCreate: boolean;
  resolve(reply: unknown): void;
  reject(error: unknown): void;
}

interface Decided {
  changes: Tables;
  outgoing: Outgoing[];
  files: Draft["files"];
  /** Tells each caller how its rule ended, once the commit stands. */
  answers: (() => void)[];
}

type Committed =
  | [outcome: "committed", unsent: string[]]
  | [outcome: "version", found: string]
  | [outcome: "behind" | "whole", birth: string, revision: string, missed: string[]];

interface Committing {
  commitRun(keysAndArguments: string[]): Promise<Committed>;
}

const PARTS = ["state", "changes", "events", "outbox", "files"] as const;
const BATCH_MESSAGES = 64;
/** A longer record, such as a large project's manifest, is kept as a file, and so shares its pieces with other runs'. */
const RECORD_CHARACTERS = 100_000;
/** Comes before the hash of such a file. No JSON starts with it. */
const IN_FILE = "@";

export function defineCommit(redis: Redis): void {
  redis.defineCommand("commitRun", { lua: COMMIT, numberOfKeys: PARTS.length });
}

export function newerState(run: string, version: string): InputError {
  return new InputError(
    `Run ${run} has state version ${version}, from a newer Planmesh; this one reads ${STATE_VERSION}. Upgrade Planmesh.`,
  );
}

/** One commit's messages as a JSON list, made of the text that each already has. */
function toOutbox(outgoing: readonly Outgoing[]): string {
  return `[${outgoing.map(({ subject, text }) => `{"subject":${JSON.stringify(subject)},"envelope":${text}}`).join()}]`;
}

function fromOutbox(entry: string): Outgoing[] {
  const messages = JSON.parse(entry) as Omit<Outgoing, "text">[];
  return messages.map((message) => ({ ...message, text: JSON.stringify(message.envelope) }));
}

/**
 * This replica's copy of one run. Rules run against the copy, and their changes are committed only if it
 * is current; if not, the copy catches up and they run again. Messages that arrive during a commit share the next.
 */
export class RunStore {
  private tables: Tables = new Map();
  private birth = "";
  private revision = 0;
  private readonly waiting: Waiting[] = [];
  private working = false;
  /** False while a committed message may be unpublished. */
  flushed = false;

  constructor(
    private readonly name: string,
    private readonly context: StoreContext,
  ) {}

  apply<Reply>(cause: string, rule: Rule<Reply>, mayCreate = false): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ cause, rule, mayCreate, resolve: resolve as Waiting["resolve"], reject });
      if (!this.working) void this.work();
    });
  }

  private async work(): Promise<void> {
    this.working = true;
    while (this.waiting.length > 0) {
      const batch = this.waiting.splice(0, BATCH_MESSAGES);
      await this.settle(batch).catch((error: unknown) => {
        for (const { reject } of batch) reject(error);
      });
    }
    this.working = false;
  }

  private async settle(batch: readonly Waiting[]): Promise<void> {
    for (;;) {
      const decided = this.decideAll(batch);
      const birth = this.birth || randomUUID();
      const answer = await this.commit(decided, birth);
      if (answer[0] === "version") throw newerState(this.name, answer[1]);
      if (answer[0] !== "committed") {
        await this.catchUp(...answer);
        continue;
      }
      if (decided.changes.size > 0) {
        const { tracing } = this.context;
        if (tracing) traceEnd(tracing, this.tables.get("run")?.get("") as Run | undefined, decided.changes);
        overlay(this.tables, decided.changes);
        this.birth = birth;
        this.revision += 1;
        this.context.onCommit(this.name, decided.changes);
      }
      const outgoing = [...answer[1].flatMap(fromOutbox), ...decided.outgoing];
      this.flushed = outgoing.length === 0;
      for (const tell of decided.answers) tell();
      if (!this.flushed) await this.flush(outgoing);
      return;
    }
  }

  private decideAll(batch: readonly Waiting[]): Decided {
    const { leaseMs, generation } = this.context;
    const decided: Decided = { changes: migrate(this.tables), outgoing: [], files: new Map(), answers: [] };
    for (const { cause, rule, mayCreate, resolve, reject } of batch) {
      const context = { run: this.name, now: Date.now(), cause, generation: generation(), leaseMs };
      const draft = new Draft([decided.changes, this.tables], context);
      try {
        if (!mayCreate && !draft.find("run"))
          throw new NotFoundError(`There is no run ${this.name}. List them with: planmesh runs`);
        const reply = decide(draft, rule);
        overlay(decided.changes, draft.changes, { keepRemovals: true });
        decided.outgoing = decided.outgoing.concat(draft.outgoing);
        for (const [hash, text] of draft.files) decided.files.set(hash, text);
        decided.answers.push(() => resolve(reply));
      } catch (error) {
        decided.answers.push(() => reject(error));
      }
    }
    return decided;
  }

  private async commit({ changes, outgoing, files }: Decided, birth: string): Promise<Committed> {
    const [before, after] = [this.tables, changes].map((tables) => tables.get("run")?.get("") as Run | undefined);
    let lifeMs = "";
    if (after && hasEnded(after)) lifeMs = String(this.context.retentionMs);
    else if (after && (!before || hasEnded(before))) lifeMs = "0";
    const messages = outgoing.length > 0 ? toOutbox(outgoing) : "";
    const words = PARTS.map((part) => keyOf(this.name, part));
    words.push(this.birth, String(this.revision), birth, String(STATE_VERSION), lifeMs, messages);
    for (const [table, records] of changes) {
      for (const [id, value] of records) {
        const text = JSON.stringify(value) ?? "";
        // Runs are listed from their `run` records alone.
        const hash = text.length > RECORD_CHARACTERS && table !== "run" ? hashOf(text) : undefined;
        if (hash) files.set(hash, text);
        words.push("record", `${table}:${id}`, hash ? IN_FILE + hash : text);
      }
    }
    for (const { envelope, text } of outgoing) if (envelope.sequence) words.push("event", "", text);
    for (const hash of files.keys()) words.push("file", hash, "");
    await this.context.files.prepare(this.name, files);
    return (this.context.redis as unknown as Committing).commitRun(words);
  }

  private async catchUp(outcome: "behind" | "whole", birth: string, revision: string, missed: string[]): Promise<void> {
    const changes: Tables = new Map();
    for (let index = 0; index < missed.length; index += 2) {
      const [field, stored] = [missed[index] as string, missed[index + 1] as string];
      const text = stored.startsWith(IN_FILE)
        ? String(await this.context.files.read(this.name, stored.slice(1)))
        : stored;
      const table = field.slice(0, field.indexOf(":")) as Table;
      changes.set(
        table,
        (changes.get(table) ?? new Map()).set(field.slice(table.length + 1), text ? JSON.parse(text) : undefined),
      );
    }
    if (outcome === "whole") this.tables = new Map();
    this.birth = birth;
    this.revision = Number(revision);
    overlay(this.tables, changes);
  }

  /** Publishes in order, earlier commits' leftovers first. What fails stays in the outbox for the next commit or sweep. */
  private async flush(outgoing: readonly Outgoing[]): Promise<void> {
    const { bus, redis, logger } = this.context;
    const warn = (error: unknown): void =>
      logger.warn({ run: this.name, error: messageOf(error) }, "messages stay in the outbox");
    if (!bus.connected) return;
    try {
      for (let start = 0; start < outgoing.length; start += 1_000) {
        await Promise.all(
          outgoing
            .slice(start, start + 1_000)
            .map(({ subject, envelope, text }) => bus.publishEncoded(subject, envelope.id, text)),
        );
      }
      this.flushed = true;
      redis.zremrangebyscore(keyOf(this.name, "outbox"), 0, this.revision).catch(warn);
    } catch (error) {
      warn(error);
    }
  }
}

import { randomBytes } from "node:crypto";
import { Bus, parseJson, validate } from "@planmesh/bus";
import {
  type EventType,
  isRest,
  NotFoundError,
  type ReplyOf,
  type RequestOf,
  type RouteName,
  RunEvent,
  type Snapshot,
  SUBJECTS,
  type Submission,
} from "@planmesh/contracts";
import { follow } from "./follow.ts";
import type { FollowOptions } from "./follow-options.ts";

export type { FollowOptions };

export type RunVerb = "answer" | "approve" | "change" | "regen" | "accept" | "cancel" | "resume" | "replay";
export type QueryName = Extract<
  RouteName,
  "runs" | "status" | "events" | "report" | "files" | "queue" | "letters" | "queues"
>;

/** A name that sorts by time, such as `20260301-142530-9f3a1c`. */
export function newRunName(): string {
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(/[-:]/g, "").replace("T", "-");
  return `${stamp}-${randomBytes(3).toString("hex")}`;
}

/** A typed client of a running Planmesh. A refused request throws `InputError` or `NotFoundError`. */
export class Client {
  private constructor(private readonly bus: Bus) {}

  /** Connects by `NATS_URL` and the other `NATS_*` settings in `environment`. */
  static async connect(environment: Readonly<Record<string, string | undefined>> = process.env): Promise<Client> {
    return new Client(await Bus.connect({ environment }));
  }

  get connected(): boolean {
    return this.bus.connected;
  }

  /** Starts a run and gives its name. `files` is a snapshot of the project, or the user's samples and tests. */
  async submit(submission: Submission, files?: ReadonlyMap<string, Uint8Array> | Snapshot): Promise<string> {
    const run = submission.run ?? newRunName();
    const snapshot = files ? { files: await this.bus.files.writeSnapshot(run, files) } : {};
    return (await this.bus.request("submit", { ...submission, ...snapshot, run }, { run })).run;
  }

  /** Makes a project of these files, or gives it a new head. Submissions with `project` are then changes to it. */
  async push(
    project: string,
    about: Omit<RequestOf<"push">, "files">,
    files: ReadonlyMap<string, Uint8Array> | Snapshot,
  ): Promise<void> {
    const head = await this.bus.files.writeSnapshot(project, files);
    await this.bus.request("push", { ...about, files: head }, { run: project });
  }

  /** Gives the run to follow next: a new one for `change` and `regen`, otherwise the same. */
  async command<Verb extends RunVerb>(run: string, verb: Verb, body: RequestOf<Verb>): Promise<string> {
    return (await this.bus.request(verb, body, { run })).run;
  }

  query<Name extends QueryName>(name: Name, body: RequestOf<Name>): Promise<ReplyOf<Name>> {
    return this.bus.request(name, body);
  }

  /** Replays or drops one dead letter, a run's or all, and gives their ids. */
  async settleLetters(action: "replay" | "drop", choice: RequestOf<"replayLetters">): Promise<string[]> {
    return (await this.bus.request(`${action}Letters`, choice)).letters;
  }

  /** The run's history and then its live events, with no gap, until the loop is left or `signal` aborts. */
  follow(run: string, options: FollowOptions = {}): AsyncGenerator<RunEvent> {
    return follow(this.bus, run, options);
  }

  /** Live events of one type from every run, until the returned function is called. Some may be missed. */
  listen(type: EventType, take: (event: RunEvent) => void): () => void {
    return this.bus.subscribe(SUBJECTS.event("*", type), (bytes) => validate(RunEvent, parseJson(bytes)), take);
  }

  /** Like `follow`, but ends once the run has ended or is paused. A pause that is already over does not end it. */
  async *followToRest(run: string, options: FollowOptions = {}): AsyncGenerator<RunEvent> {
    const { sequence, status } = await this.query("status", { run });
    if (status !== "running" && sequence <= (options.after ?? 0)) return;
    for await (const event of this.follow(run, options)) {
      yield event;
      if (event.sequence >= sequence && (isRest(event) || status !== "running")) return;
    }
  }

  /** One file of a run, by the hash that an event or a manifest gives. */
  file(run: string, hash: string): Promise<Uint8Array> {
    return this.bus.files.read(run, hash);
  }

  /** The files of a run's snapshot, each read when it is asked for. */
  async snapshot(run: string, hash: string): Promise<Snapshot> {
    const manifest = await this.bus.files.readTree(run, { base: hash, overlay: {} });
    return { manifest, read: (path) => this.file(run, manifest[path] as string) };
  }

  /** The whole project that a run ended with. */
  async result(run: string): Promise<Map<string, Uint8Array>> {
    const { result, status } = await this.query("status", { run });
    if (!result) throw new NotFoundError(`Run ${run} is ${status} and has no result. See: planmesh watch ${run}`);
    return this.bus.files.readSnapshot(run, result.files);
  }

  close(): Promise<void> {
    return this.bus.close();
  }
}

import { setTimeout as delay } from "node:timers/promises";
import { overlaid } from "@planmesh/bus";
import {
  GRAPH_FILE,
  InputError,
  LOCK_FILE,
  type Manifest,
  NotFoundError,
  type RunOptions,
  type Submission,
} from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { type ProjectFile, parseInStages, parseLock } from "@planmesh/graph";
import { decodeText } from "@planmesh/text";
import { start } from "../rules/start.ts";
import type { RunFiles } from "./files/run-files.ts";
import type { Runs } from "./runs.ts";

/** A stage that takes longer than this is followed by a pause, in which a few requests go to Redis and back. */
const LONG_STAGE_MS = 50;

async function readProjectFile(text: string): Promise<ProjectFile> {
  const stages = parseInStages(text);
  for (;;) {
    const startMs = performance.now();
    const { done, value } = stages.next();
    if (performance.now() - startMs > LONG_STAGE_MS) await delay(LONG_STAGE_MS);
    if (done) return value;
  }
}

/** Turns submissions into runs, reading what the rules need of the snapshot. */
export class Submissions {
  /** A large graph takes a while to read, and a client that asks again meanwhile must not add to that. */
  private readonly underWay = new Map<string, Promise<void>>();

  constructor(
    private readonly runs: Runs,
    private readonly files: RunFiles,
  ) {}

  /** A run with no name gets one from the message's id, so a message that is delivered twice starts one run. */
  async submit(submission: Submission, id: string): Promise<string> {
    const run = submission.run ?? fingerprint([id, submission]);
    const key = fingerprint([run, submission]);
    const starting = this.underWay.get(key) ?? this.start(run, submission, id).finally(() => this.underWay.delete(key));
    this.underWay.set(key, starting);
    await starting;
    return run;
  }

  private async start(run: string, submission: Submission, id: string): Promise<void> {
    if ((await this.runs.find(run))?.submitted === fingerprint(submission)) return;
    const files = submission.files ? await this.snapshot(run, submission.files) : {};
    const read = async (path: string): Promise<Buffer | undefined> =>
      files[path] ? this.files.read(run, files[path]) : undefined;
    const graphFile = submission.graph === undefined ? await read(GRAPH_FILE) : Buffer.from(submission.graph);
    const graphText = graphFile && decodeText(graphFile, GRAPH_FILE);
    const graphBytes = graphFile?.equals(Buffer.from(graphText ?? "")) ? undefined : graphFile?.toString("base64");
    const lockFile = await read(LOCK_FILE);
    const project = graphText === undefined ? {} : await readProjectFile(graphText);
    const lock = lockFile && parseLock(decodeText(lockFile, LOCK_FILE));
    const found = submission.graph === undefined ? files : overlaid(files, { [GRAPH_FILE]: null });
    const source = { submission, files: found, graphText, graphBytes, ...project, lock };
    await this.runs.activate(run, id, (draft) => start(draft, source), { create: true });
  }

  /** Starts a run on the result of an earlier one, with that one's commands, and its limits unless others are given. */
  async continueFrom(
    earlier: string,
    options: RunOptions,
    task: Pick<Submission, "change" | "regen">,
    id: string,
  ): Promise<string> {
    const { result, status, limits } = await this.runs.summary(earlier);
    if (!result)
      throw new InputError(`Run ${earlier} is ${status} and has no result to start from. Let it finish first.`);
    const run = options.run ?? fingerprint([earlier, id]);
    await this.files.migrate(earlier);
    const { commands, history, name } = await this.runs.apply(earlier, id, (draft) => draft.get("source").submission);
    return this.submit({ ...limits, commands, history, name, ...options, ...task, run, files: result.files }, id);
  }

  private async snapshot(run: string, hash: string): Promise<Manifest> {
    const [absent] = await this.files.claim(run, hash);
    if (absent === hash) throw new NotFoundError(`Run ${run} has no file ${hash}.`);
    const files = await this.files.manifest(run, hash);
    if (!absent) return files;
    const path = Object.keys(files).find((it) => files[it] === absent);
    throw new InputError(`The snapshot names ${path}, which is not stored. Store it under the run first.`);
  }
}

import { setTimeout as delay } from "node:timers/promises";
import { overlaid } from "@planmesh/bus";
import {
  GRAPH_FILE,
  InputError,
  LOCK_FILE,
  type Manifest,
  NotFoundError,
  type RunLimits,
  type RunOptions,
  type Submission,
} from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { type ProjectFile, parseInStages, parseLock, README } from "@planmesh/graph";
import { decodeText } from "@planmesh/text";
import { headForChange } from "../rules/project.ts";
import { type Start, start } from "../rules/start.ts";
import type { RunFiles } from "./files/run-files.ts";
import type { Runs } from "./runs.ts";

/** A larger one is left as it is. */
const README_BYTES = 100_000;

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
    /** The operator's, for each run that names none. */
    readonly budget: Pick<RunLimits, "maxTokens" | "maxCost"> = {},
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
    const submitted = fingerprint(submission);
    if ((await this.runs.find(run))?.submitted === submitted) return;
    const source = await this.read(run, await this.budgeted(await this.onHead(submission, id)));
    await this.runs.activate(run, id, (draft) => start(draft, source, submitted), { create: true });
  }

  /** A project's own budget holds for its changes, so it stands in for the operator's. */
  private async budgeted(submission: Submission): Promise<Submission> {
    const shared = submission.project ? (await this.runs.summary(submission.project)).limits : {};
    const limitOf = (name: "maxTokens" | "maxCost"): number | undefined =>
      submission[name] ?? (shared[name] === undefined ? this.budget[name] : undefined);
    return { ...submission, maxTokens: limitOf("maxTokens"), maxCost: limitOf("maxCost") };
  }

  /** A submission to a project, as the change to its head that it is. */
  private async onHead(submission: Submission, id: string): Promise<Submission> {
    const { project, text = "", change = { text }, ...options } = submission;
    if (!project) return submission;
    const head = await this.runs.apply(project, id, headForChange).catch((error: unknown) => {
      if (!(error instanceof NotFoundError)) throw error;
      throw new NotFoundError(`There is no project ${project}. Make it with: planmesh push ${project}`);
    });
    return { ...options, ...head, project, change };
  }

  /** Gives a run a submission's snapshot, and reads what the rules need of it. */
  async read(run: string, submission: Submission): Promise<Start> {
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
    const readme = "graph" in project && project.graph ? await read(README) : undefined;
    const readmeBytes = readme && readme.length <= README_BYTES ? readme.toString("base64") : undefined;
    return { submission, files: found, graphText, graphBytes, readmeBytes, ...project, lock };
  }

  /** Starts a run on the result of an earlier one, with that one's commands, and its model and limits unless others are given. */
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
    const kept = await this.runs.apply(earlier, id, (draft) => {
      const { commands, history, name } = draft.get("source").submission;
      return { commands, history, name, model: draft.run.model };
    });
    return this.submit({ ...limits, ...kept, ...options, ...task, run, earlier, files: result.files }, id);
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

import { hostname } from "node:os";
import { basename } from "node:path";
import { type Client, newRunName } from "@planmesh/client";
import {
  type Folder,
  type FolderReply,
  type FolderRequest,
  type FolderState,
  InputError,
  NotFoundError,
  type ProjectQueue,
} from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { deliveredCommits, Git, hasProject, readRepository, repositoryTop } from "@planmesh/repository";
import pLimit from "p-limit";
import { requestsIn } from "./backlog-items.ts";
import { folderGraph, folderHealth } from "./home-views.ts";
import { mergeCommand, plainRepository } from "./project.ts";
import { lastPulled, pullProject, pushHead } from "./projects.ts";
import type { Request } from "./request.ts";
import { unlessMissing } from "./run.ts";
import { withTurn } from "./turns.ts";

// The folder that `up` runs in is a project like any pushed one: it is pushed before a change, and pulled to deliver.

/** A command in a terminal may hold the folder for as long as its run takes, which a request can't wait for. */
const TURN_WAIT_MS = 5_000;

/** Gives the last value again for as long as its key stays the same. */
function keepingLast<Value>(): (key: string, make: () => Promise<Value>) => Promise<Value> {
  let last: { key: string; value: Promise<Value> } | undefined;
  return (key, make) => {
    if (last?.key === key) return last.value;
    const made = { key, value: make() };
    made.value.catch(() => {
      if (last === made) last = undefined;
    });
    last = made;
    return made.value;
  };
}

class Home {
  private readonly project: string;
  private readonly oneAtATime = pLimit(1);
  private readonly lastPulled = keepingLast<number>();

  constructor(
    private readonly request: Request,
    private readonly client: Client,
  ) {
    const { folder } = request;
    const name = basename(folder).replaceAll(/[^\w-]+/g, "-");
    this.project = `${name.slice(0, 40)}-${fingerprint([hostname(), folder]).slice(0, 6)}`;
  }

  private queue(): Promise<ProjectQueue | undefined> {
    return this.client.query("queue", { run: this.project }).catch(unlessMissing);
  }

  private inTurn<Value>(use: () => Promise<Value>): Promise<Value> {
    return this.oneAtATime(async () => {
      const signal = AbortSignal.any([this.request.signal, AbortSignal.timeout(TURN_WAIT_MS)]);
      let hasTurn = false;
      const begin = (): Promise<Value> => {
        hasTurn = true;
        return use();
      };
      return withTurn({ ...this.request, signal }, begin).catch((error: unknown) => {
        if (hasTurn || !signal.aborted) throw error;
        throw new InputError("A planmesh command is working in this folder. Try again once it has ended.");
      });
    });
  }

  /** The project outlives any budget, so it gets none, and each of its changes gets the operator's. */
  private async push(pulled: number, force = false): Promise<string[]> {
    const notes: string[] = [];
    const { environment, options } = this.request;
    const request: Request = {
      ...this.request,
      environment: { ...environment, PLANMESH_MAX_TOKENS: undefined, PLANMESH_MAX_COST: undefined },
      options: { ...options, force },
      notify: (note) => void notes.push(note),
    };
    await pushHead(request, this.client, this.project, pulled);
    return notes;
  }

  /** The number of the last landing that the branch has, and the runs of those after it. */
  private async delivery(queue: ProjectQueue | undefined): Promise<{ pulled: number; undelivered: string[] }> {
    const landings = queue?.landings ?? [];
    const key = fingerprint([await new Git(this.request.folder).head(), landings.map(({ run }) => run)]);
    const pulled = await this.lastPulled(key, () => lastPulled(this.request, landings));
    return { pulled, undelivered: landings.filter(({ number }) => number > pulled).map(({ run }) => run) };
  }

  async state(): Promise<FolderState> {
    const { folder } = this.request;
    const git = new Git(folder);
    const [queue, head, ref] = await Promise.all([this.queue(), git.head(), git.currentRef()]);
    const { undelivered } = await this.delivery(queue);
    const landed = (queue?.changes ?? []).filter(({ state, run }) => state === "landed" && !undelivered.includes(run));
    const commits = deliveredCommits(
      folder,
      landed.map(({ run }) => run),
    );
    const branch = ref?.replace("refs/heads/", "");
    return { name: basename(folder), path: folder, branch, head, project: queue && this.project, undelivered, commits };
  }

  /** Makes the working tree the head, unless that would drop a landing. One may come at any moment. */
  private async catchUp(): Promise<string[]> {
    const isBehind = async (): Promise<boolean> => (await this.delivery(await this.queue())).undelivered.length > 0;
    const behind = [
      "Some changes have landed and are not delivered, so this starts from those, without any edits of yours since.",
    ];
    const { pulled, undelivered } = await this.delivery(await this.queue());
    if (undelivered.length > 0) return behind;
    return this.push(pulled).catch(async (error: unknown) => {
      if (error instanceof InputError && (await isBehind())) return behind;
      throw error;
    });
  }

  change({ text, run = newRunName(), ...options }: FolderRequest<"change">): Promise<FolderReply<"change">> {
    const { client, project } = this;
    const texts = requestsIn(text);
    return this.inTurn(async () => {
      const notes = await this.catchUp();
      const runs: string[] = [];
      for (const [place, item] of texts.entries())
        runs.push(await client.submit({ ...options, run: `${run}-${place + 1}`, project, change: { text: item } }));
      return { project, runs, notes };
    });
  }

  deliver({ until }: FolderRequest<"deliver">): Promise<FolderReply<"deliver">> {
    return this.inTurn(async () => {
      if (!(await this.queue())) throw new InputError("Nothing has landed here yet. Ask for a change first.");
      const { commits, notes } = await pullProject(this.request, this.client, this.project, until);
      const waiting = commits.find(({ branch }) => branch);
      return {
        commits: commits.filter(({ branch }) => !branch).map(({ run, subject, commit }) => ({ run, subject, commit })),
        blocked: waiting && {
          run: waiting.run,
          subject: waiting.subject,
          obstacles: waiting.obstacles,
          merge: mergeCommand(waiting),
        },
        notes: [...new Set([...commits.flatMap((it) => it.notes), ...notes])],
      };
    });
  }

  discard(): Promise<FolderReply<"discard">> {
    return this.inTurn(async () => {
      const { pulled, undelivered } = await this.delivery(await this.queue());
      if (undelivered.length > 0) await this.push(pulled, true);
      return { runs: undelivered };
    });
  }
}

/** What the dashboard may do with the request's folder. Each call looks anew, since a build can make it a repository. */
export function openFolder(request: Request, client: Client): Folder {
  const { folder } = request;
  const home = new Home(request, client);
  function inRepository<Given, Value>(use: (given: Given) => Promise<Value>): (given: Given) => Promise<Value> {
    return async (given) => {
      if (repositoryTop(folder) && (hasProject(folder) || plainRepository(folder))) return use(given);
      throw new NotFoundError(
        `${folder} is not the top of a git repository. Run "planmesh up" there, or name it with -C.`,
      );
    };
  }
  function untilEdited<Value>(read: (request: Request) => Promise<Value>): () => Promise<Value> {
    const kept = keepingLast<Value>();
    return async () => kept(fingerprint((await readRepository(folder)).manifest), () => read(request));
  }
  return {
    state: inRepository(() => home.state()),
    graph: inRepository(untilEdited(folderGraph)),
    health: inRepository(untilEdited(folderHealth)),
    change: inRepository((given) => home.change(given)),
    deliver: inRepository((given) => home.deliver(given)),
    discard: inRepository(() => home.discard()),
  };
}

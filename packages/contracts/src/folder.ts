import { z } from "zod";
import { Component } from "./graph.ts";
import { RunId } from "./names.ts";
import { RequestText, RunOptions } from "./runs.ts";
import { ShapeLimits } from "./shape.ts";

export const FolderState = z.object({
  name: z.string(),
  path: z.string(),
  /** Absent on a detached HEAD. */
  branch: z.string().optional(),
  head: z.string().optional(),
  /** The project that its changes go to, once there has been one. */
  project: RunId.optional(),
  /** The changes that have landed and that the branch lacks, oldest first. */
  undelivered: z.array(RunId),
  /** The commit that each delivered change became. */
  commits: z.record(RunId, z.string()),
});
export type FolderState = z.infer<typeof FolderState>;

/** Where there is no written graph, each module and folder is a component that is named by its path. */
export const FolderGraph = z.object({
  components: z.record(
    z.string(),
    Component.extend({
      files: z.array(z.string()),
      uses: z.array(z.string()),
      delegates: z.record(z.string(), z.string()),
    }),
  ),
});
export type FolderGraph = z.infer<typeof FolderGraph>;

export const Finding = z.object({
  kind: z.enum(["long", "complex", "duplicate", "cycle", "untested"]),
  path: z.string(),
  text: z.string(),
});
export type Finding = z.infer<typeof Finding>;

export const FolderHealth = z.object({
  limits: ShapeLimits,
  /** `complexity` is that of the module's most complex function. */
  modules: z.array(z.object({ path: z.string(), lines: z.number(), complexity: z.number() })),
  findings: z.array(Finding),
});
export type FolderHealth = z.infer<typeof FolderHealth>;

const Nothing = z.strictObject({});
const notes = z.array(z.string());

/** What a gateway under `planmesh up` does with the repository that it was started in. These are on HTTP only. */
export const FOLDER_ROUTES = {
  state: {
    place: "GET /api/folder",
    description: "The repository that the system is up in, and which of its changes are delivered.",
    request: Nothing,
    reply: FolderState,
  },
  graph: {
    place: "GET /api/folder/graph",
    description: "Its graph, written or read from the code.",
    request: Nothing,
    reply: FolderGraph,
  },
  health: {
    place: "GET /api/folder/health",
    description: "Its modules, and what is over the limits.",
    request: Nothing,
    reply: FolderHealth,
  },
  change: {
    place: "POST /api/folder/changes",
    description: "Queues a change to it; or, for a text that is a Markdown list, one for each item.",
    request: z.strictObject({
      ...RunOptions.shape,
      text: RequestText,
      run: RunId.max(60).optional().describe("Names the runs RUN-1, RUN-2 and so on. A repeat is harmless."),
    }),
    reply: z.object({ project: RunId, runs: z.array(RunId), notes }),
  },
  deliver: {
    place: "POST /api/folder/deliver",
    description: "Commits the changes that have landed, in their order.",
    request: z.strictObject({ until: RunId.optional().describe("The last change to commit.") }),
    reply: z.object({
      commits: z.array(z.object({ run: RunId, subject: z.string(), commit: z.string().optional() })),
      /** The change that could not be committed. Those after it wait too. */
      blocked: z.object({ run: RunId, subject: z.string(), obstacles: notes, merge: z.string() }).optional(),
      notes,
    }),
  },
  discard: {
    place: "POST /api/folder/discard",
    description: "Drops the changes that have landed and are not delivered. The working tree becomes the head.",
    request: Nothing,
    reply: z.object({ runs: z.array(RunId) }),
  },
} as const;

export type FolderRoute = keyof typeof FOLDER_ROUTES;
export type FolderRequest<Name extends FolderRoute> = z.infer<(typeof FOLDER_ROUTES)[Name]["request"]>;
export type FolderReply<Name extends FolderRoute> = z.infer<(typeof FOLDER_ROUTES)[Name]["reply"]>;

/** Answers those routes. The command that owns the folder gives it to the gateway, which itself reads no file there. */
export type Folder = { [Name in FolderRoute]: (request: FolderRequest<Name>) => Promise<FolderReply<Name>> };

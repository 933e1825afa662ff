import { z } from "zod";

export const RunId = z.string().regex(/^[A-Za-z0-9_-]{1,64}$/, "a run's name is 1 to 64 letters, digits, - or _");

/** A component or requirement id. Ids are keys of plain objects, so the names that every object has are refused. */
export const Id = z
  .string()
  .regex(
    /^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$/,
    "an id is 1 to 64 ASCII letters, digits, - or _, and starts with no - or _",
  )
  .refine((id) => !(id in Object.prototype), "this word is reserved; choose another id");

/** SHA-256 in hexadecimal. */
export const Hash = z.string().regex(/^[0-9a-f]{64}$/);

const FORBIDDEN = /[\\:\p{Cc}]|^-|(^|\/)(\.{0,2}|\.git|\.planmesh|__proto__)(\/|$)/iu;

export function isProjectPath(path: string): boolean {
  return path.length <= 400 && !FORBIDDEN.test(path);
}

export const ProjectPath = z
  .string()
  .refine(isProjectPath, "a path is relative to the project, uses / and has no .. or .git part");

/** Files by path, each as the hash of its content. */
export const Manifest = z.record(ProjectPath, Hash);
export type Manifest = z.infer<typeof Manifest>;

/** Files whose hashes are known, and whose contents are read only when they are needed. */
export interface Snapshot {
  manifest: Manifest;
  read(path: string): Promise<Uint8Array>;
}

export const MODEL_ROLES = ["planner", "graph-builder", "coder", "debugger", "reviewer"] as const;
export type ModelRole = (typeof MODEL_ROLES)[number];

export const WorkerRole = z.enum([...MODEL_ROLES, "runner"]);
export type WorkerRole = z.infer<typeof WorkerRole>;

export const GRAPH_FILE = "planmesh.yaml";
export const LOCK_FILE = "planmesh.lock";

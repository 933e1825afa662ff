import type { WorkerRole } from "./names.ts";

/** The subjects that carry messages with no reply. Give `*` or `>` for a part to get a pattern. */
export const SUBJECTS = {
  submitted: "planmesh.requirement.submitted",
  event: (run: string, type: string): string => `planmesh.event.${run}.${type}`,
  task: (role: WorkerRole | "*", run: string): string => `planmesh.task.${role}.${run}`,
  result: (role: WorkerRole | "*", run: string): string => `planmesh.result.${role}.${run}`,
  dead: (service: string): string => `planmesh.dead.${service}`,
  presence: (role: WorkerRole | "*"): string => `planmesh.presence.${role}`,
} as const;

import { ROLE_OF, type TaskReference } from "@planmesh/contracts";
import type { Draft } from "../rules/draft.ts";

/** `role` comes from a subject, for which NATS vouches. No worker acts on another role's task. */
export function mayActOn(draft: Draft, role: string, { task }: TaskReference): boolean {
  const record = draft.find("task", task);
  return record !== undefined && (role === "orchestrator" || ROLE_OF[record.kind] === role);
}

import { openSandbox } from "@planmesh/sandbox";

/** The sandbox that works here; or none, where vitest.config.mjs has found that none does. */
export function openTestSandbox(environment = process.env) {
  return openSandbox({ kind: process.env.PLANMESH_SANDBOX, environment });
}

import { describeIssues, Id, InputError, LOCK_FILE, Manifest, Suite } from "@planmesh/contracts";
import { canonical, fingerprint } from "@planmesh/contracts/hash";
import { parseDocument, stringify } from "yaml";
import { z } from "zod";

export const LOCK_VERSION = 1;

/** A component's code or tests. `both`: a model has revised what a person wrote. */
export const Written = z.object({
  author: z.enum(["model", "person", "both"]),
  files: Manifest,
  inputs: z.record(z.string(), z.string()),
});
export type Written = z.infer<typeof Written>;

export const Built = z.object({
  code: Written.optional(),
  tests: Written.optional(),
  suite: Suite.optional(),
  /** The code passed `suite`, with the other components as this lock has them. */
  passed: z.boolean(),
  reviewed: z.boolean(),
  warnings: z.array(z.string()).optional(),
  /** Of the faults that were planted when its code was last written. */
  faults: z.object({ planted: z.number(), caught: z.number() }).optional(),
});
export type Built = z.infer<typeof Built>;

/**
 * A stamp is a fingerprint of the whole lock, and says that its parts were tested together. It is written
 * only into the entries that a build changed, so branches that change different components merge cleanly;
 * and since no stamp fits the merged lock, the next build tests everything again.
 */
const stamp = z.string().optional();

export const Lock = z.object({
  version: z.literal(LOCK_VERSION),
  environment: z.string(),
  /** The plan's packages when the manifest last followed them. It tells an edit of the plan from one of the manifest. */
  planned: z.object({ packages: z.array(z.string()), devPackages: z.array(z.string()) }).optional(),
  stamp,
  components: z.record(Id, Built.extend({ stamp })),
});
export type Lock = z.infer<typeof Lock>;

/** `verified`: the whole suite passed. `partial`: the passes that it lists hold. `untested`: merged or edited since. */
export type LockStatus = "verified" | "partial" | "untested";

function unstamped(lock: Lock): Record<string, Built> {
  return Object.fromEntries(Object.entries(lock.components).map(([id, { stamp: _stamp, ...built }]) => [id, built]));
}

export function statusOf(lock: Lock): LockStatus {
  const stamps = new Set([lock.stamp, ...Object.values(lock.components).map((entry) => entry.stamp)]);
  const whole = fingerprint([lock.environment, unstamped(lock)]);
  return (["verified", "partial"] as const).find((status) => stamps.has(`${status} ${whole}`)) ?? "untested";
}

export function makeLock(built: Record<string, Built>, environment: string, status: LockStatus, earlier?: Lock): Lock {
  const whole = `${status} ${fingerprint([environment, built])}`;
  const before = earlier ? unstamped(earlier) : {};
  const entries = Object.entries(built).map(([id, entry]) => {
    const same = canonical(entry) === canonical(before[id]);
    return [id, { ...entry, stamp: same ? earlier?.components[id]?.stamp : whole }] as const;
  });
  const lock: Lock = {
    version: LOCK_VERSION,
    environment,
    stamp: earlier?.stamp,
    components: Object.fromEntries(entries),
  };
  return statusOf(lock) === status ? lock : { ...lock, stamp: whole };
}

export function renderLock({ components, ...head }: Lock): string {
  const options = { lineWidth: 0, aliasDuplicateObjects: false };
  const title = "# What each component was built from. Planmesh writes this file; commit it.\n";
  return title + stringify({ ...head, components: JSON.parse(canonical(components)) }, options);
}

export function parseLock(text: string): Lock {
  const document = parseDocument(text, { prettyErrors: false, uniqueKeys: false });
  const version = document.errors.length > 0 ? undefined : document.get("version");
  if (Number(version) > LOCK_VERSION) {
    throw new InputError(
      `${LOCK_FILE} has version ${version}, from a newer Planmesh; this one reads ${LOCK_VERSION}. Upgrade Planmesh.`,
    );
  }
  const parsed = document.errors.length > 0 ? undefined : Lock.safeParse(document.toJS());
  if (parsed?.success) return parsed.data;
  const cause = parsed ? describeIssues(parsed.error) : document.errors[0]?.message;
  throw new InputError(
    `${LOCK_FILE} can't be read (${cause}). Restore it from git; after a merge conflict, take either side, ` +
      "and the next build tests what differs.",
  );
}

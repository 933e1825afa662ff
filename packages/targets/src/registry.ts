import { InputError } from "@planmesh/contracts";
import { goProfile } from "./go/profile.ts";
import type { TargetProfile } from "./profile.ts";
import { pythonProfile } from "./python/profile.ts";
import { rustProfile } from "./rust/profile.ts";
import { typescriptProfile } from "./typescript/profile.ts";

const PROFILES: readonly TargetProfile[] = [pythonProfile, typescriptProfile, goProfile, rustProfile];

export const TARGET_NAMES: readonly string[] = PROFILES.map(({ name }) => name);

export function profileOf(name: string): TargetProfile {
  const profile = PROFILES.find((known) => known.name === name);
  if (!profile) throw new InputError(`There is no target ${JSON.stringify(name)}. Use ${TARGET_NAMES.join(" or ")}.`);
  return profile;
}

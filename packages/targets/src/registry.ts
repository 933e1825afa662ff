import { InputError } from "@planmesh/contracts";
import type { TargetProfile } from "./profile.ts";
import { pythonProfile } from "./python/profile.ts";
import type { TargetTools } from "./tools.ts";
import { typescriptProfile } from "./typescript/profile.ts";

interface Target {
  profile: TargetProfile;
  loadTools(): Promise<TargetTools>;
}

const TARGETS: readonly Target[] = [
  { profile: pythonProfile, loadTools: async () => (await import("./python/tools.ts")).pythonTools },
  { profile: typescriptProfile, loadTools: async () => (await import("./typescript/tools.ts")).typescriptTools },
];

export const TARGET_NAMES: readonly string[] = TARGETS.map((target) => target.profile.name);

function targetOf(name: string): Target {
  const target = TARGETS.find(({ profile }) => profile.name === name);
  if (!target) throw new InputError(`There is no target ${JSON.stringify(name)}. Use ${TARGET_NAMES.join(" or ")}.`);
  return target;
}

export function profileOf(name: string): TargetProfile {
  return targetOf(name).profile;
}

export async function toolsOf(name: string): Promise<TargetTools> {
  return targetOf(name).loadTools();
}

/** What some code takes from its module. */
export interface Needs {
  uses: Set<string>;
  loads: Set<string>;
  rebinds: Set<string>;
  runs: boolean;
}

export interface Scope {
  bound: ReadonlySet<string>;
  atLoad: boolean;
}

export const noNeeds = (): Needs => ({ uses: new Set(), loads: new Set(), rebinds: new Set(), runs: false });

export function note(needs: Needs, { bound, atLoad }: Scope, name: string): void {
  if (bound.has(name)) return;
  needs.uses.add(name);
  if (atLoad) needs.loads.add(name);
}

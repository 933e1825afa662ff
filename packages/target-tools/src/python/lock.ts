import { InputError } from "@planmesh/contracts";
import { LOCK, MANIFEST, nameOf } from "@planmesh/targets/python";

/** Starts the line that says which requirements the pins were chosen for. */
const HEADING = `# Pinned for ${MANIFEST}:`;

function withoutComment(line: string): string {
  return line.replace(/#.*/, "").trim();
}

function headingFor(requirements: readonly string[]): string {
  return `${HEADING} ${[...requirements].sort().join(" | ")}`;
}

/** The lock's `name==version` lines, spelt one way and sorted. */
export function pinsIn(lock: string): string[] {
  const pins = lock.split(/\r?\n/).flatMap((line, index) => {
    const pin = withoutComment(line);
    if (pin === "") return [];
    const name = nameOf(pin);
    if (name === undefined || !pin.includes("==")) {
      throw new InputError(
        `${LOCK}:${index + 1} must be "name==version". Correct it, or delete the file to pin afresh.`,
      );
    }
    return [pin.replace(/^[\w.-]+ */, name)];
  });
  return pins.sort();
}

export function isPinnedFor(lock: string, requirements: readonly string[]): boolean {
  const names = new Set(pinsIn(lock).map(nameOf));
  return (
    lock.split(/\r?\n/).includes(headingFor(requirements)) &&
    requirements.every((requirement) => requirement.includes(";") || names.has(nameOf(requirement)))
  );
}

/** The lock with exactly these pins. Comments stay, and so does a lock that already holds the pins. */
export function withPins(lock: string, pins: readonly string[], requirements: readonly string[]): string {
  const waiting = new Map(pins.map((pin) => [nameOf(pin), pin]));
  const before = lock === "" ? [] : lock.trimEnd().split(/\r?\n/);
  const kept = before.flatMap((line) => {
    const old = withoutComment(line);
    if (old === "") return line.startsWith(HEADING) ? [] : [line];
    const pin = waiting.get(nameOf(old));
    waiting.delete(nameOf(old));
    if (old.includes(";") || pinsIn(old)[0] === pin) return [line];
    return pin === undefined ? (line.match(/#.*/) ?? []) : [line.replace(old, pin)];
  });
  const lines = [...kept, ...waiting.values()];
  if (lines.join("\n") === before.join("\n")) return lock;
  return `${[headingFor(requirements), ...lines].join("\n")}\n`;
}

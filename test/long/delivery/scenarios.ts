import { hashOf } from "@planmesh/contracts/hash";
import { deliver, Journal, manifestOf, withTurn } from "@planmesh/repository";

const BUILT = {
  "planmesh.yaml": "f(x) = x\n",
  "planmesh.lock": "f(x) = x passed\n",
  "src/f.py": "def f(x):\n    return x\n",
  "old/g.py": "gone = True\n",
};

export const SCENARIOS = {
  "a first build": { before: { "planmesh.yaml": BUILT["planmesh.yaml"] }, after: BUILT },
  "a change": {
    before: BUILT,
    after: {
      "planmesh.yaml": "f(x) = x + 5\n",
      "planmesh.lock": "f(x) = x + 5 passed\n",
      "src/f.py": "def f(x):\n    return x + 5\n",
      "tests/test_f.py": "assert f(1) == 6\n",
    },
  },
};

const filesOf = (texts) => new Map(Object.entries(texts).map(([path, text]) => [path, Buffer.from(`${text}`)]));

export function openRun(folder: string, name: string) {
  const base = manifestOf(filesOf(SCENARIOS[name].before));
  return new Journal(folder).remember({ run: "r", asked: "", flags: [], planOnly: false, base, closed: false });
}

/** As `planmesh build` does: the run's result is fetched and delivered only if the run is still open. */
export function build(folder: string, name: string) {
  const [before, result] = [filesOf(SCENARIOS[name].before), filesOf(SCENARIOS[name].after)];
  return withTurn(folder, { command: "build" }, async () => {
    const { closed, base } = new Journal(folder).last();
    if (closed) return undefined;
    const readFound = async (hash: string) => [...before.values()].find((bytes) => hashOf(bytes) === hash);
    return deliver({ folder, run: "r", base, readFound, result, message: "Result", branch: "planmesh/r" });
  });
}

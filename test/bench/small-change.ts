import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { planmesh, temporaryFolder } from "../support/cli.ts";
import { CAP, committedRepository, rightReplies } from "../support/repositories.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { milliseconds, type Row, timed } from "./measure.ts";

const SLOW_TEST = "def test_slow():\n    assert sum(range(200_000_000)) > 0\n";
const ALLOWANCE_MS = 10_000;

/** A one-line change, with a model that answers at once and packages that are installed already. */
export async function smallChange(): Promise<Row[]> {
  const replies = rightReplies("python");
  const model = await startScriptedModel(({ task }) => replies[task]);
  async function change(marker: string) {
    // Another tree each time, so that the results from before the change are never in the cache.
    const cwd = committedRepository("python", { "test/test_slow.py": SLOW_TEST, "NOTES.md": marker });
    const took = await timed(async () => {
      const { status, text } = await planmesh(["change", CAP, "--yes"], { cwd, environment: model.environment });
      if (status !== 0) throw new Error(text);
    });
    return { cwd, took };
  }
  await change(`warm ${Date.now()}`);
  const { cwd, took } = await change(`measured ${Date.now()}`);
  await model.close();

  const venv = join(temporaryFolder(), "venv");
  execFileSync("sh", ["-c", 'python3 -m venv "$0" && "$0/bin/pip" install --quiet pytest', venv], { stdio: "ignore" });
  const suite = await timed(() =>
    execFileSync(join(venv, "bin/python"), ["-m", "pytest", "-k", "not known_fault"], { cwd }),
  );
  const allowed = 3 * suite + ALLOWANCE_MS;
  const against = `${milliseconds(allowed)} for 3 runs of its suite and 10 s`;
  return [
    {
      measure: "A small change to a repository",
      ours: milliseconds(took),
      against,
      ratio: took / allowed,
      goal: "≤ 1",
    },
  ];
}

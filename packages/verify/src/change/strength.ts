import type { PlantedFaults, TestResult } from "@planmesh/contracts";
import type { Checkout, Setup } from "@planmesh/ecosystems";
import type { Files } from "@planmesh/sandbox";
import { kindOfPath } from "@planmesh/targets";
import { CATCHES_NONE, findFaults, plantFaults } from "../planted-faults.ts";
import { mustBeShown, type Plan, type Refusal } from "./judge.ts";
import type { Runs } from "./runs.ts";
import { labelOf, labelsOf, notPassing } from "./test-results.ts";

/** Whether new tests that have passed are worth anything: they pass a second time, and they notice planted faults. */
export async function judgeStrength(
  setup: Setup,
  checkout: Checkout,
  plan: Plan,
  { before, runs, newTests }: { before: Files; runs: Runs; newTests: readonly string[] },
): Promise<Refusal | { faults?: PlantedFaults | undefined }> {
  const steps = mustBeShown(plan).filter(({ files }) => files.some((path) => kindOfPath(path) === "source"));
  const only = runs.only && steps.flatMap(({ tests }) => tests).filter((path) => checkout.files.has(path));
  if (steps.length === 0 || !runs.final.named) return {};

  const startMs = Date.now();
  const again = await setup.runTests(checkout, only);
  const tookMs = Date.now() - startMs;
  const steady = labelsOf(again.tests, "passed");
  const shown = runs.final.tests.filter((test) => newTests.includes(labelOf(test)));
  const [flaky] = notPassing(shown, again).filter(({ file }) => !only || only.includes(file));
  if (flaky) {
    const step = (steps.find(({ tests }) => tests.includes(flaky.file)) ?? steps[0])?.id;
    const advice = "Make it independent of chance, the clock, the order of tests and other tests.";
    return {
      outcome: "tests-refused",
      step,
      reasons: [`${labelOf(flaky)} both passes and fails on the same files. ${advice}`],
    };
  }

  async function run(files: Files, timeMs: number): Promise<TestResult[] | undefined> {
    const faulty = await setup.runTests({ ...checkout, files, timeMs }, only);
    if (faulty.stoppedBy || faulty.unloaded.length > again.unloaded.length) return undefined;
    const results = faulty.tests.filter((test) => steady.has(labelOf(test)));
    return results.length < steady.size && results.every(({ status }) => status === "passed") ? undefined : results;
  }
  const sources = steps.flatMap(({ files }) => files).filter((path) => kindOfPath(path) === "source");
  const written = new Map(sources.map((path) => [path, before.get(path)]));
  const { faults, catchesNone } = await plantFaults(await findFaults(checkout.files, written), { tookMs, run });
  return catchesNone ? { outcome: "tests-refused", step: steps[0]?.id, reasons: [CATCHES_NONE] } : { faults };
}

import { type Checkout, type CheckRun, InstallFailure, type Setup, type SuiteRun } from "@planmesh/ecosystems";
import { summarise } from "../failure-text.ts";
import { outputTail } from "../verdict.ts";

/** What the untouched tree's tests and checks gave. `suite` is absent where there is no way to run tests. */
export interface Baseline {
  suite?: SuiteRun | undefined;
  checks: CheckRun[];
  tookMs: number;
}

/** The baseline, or why no change could be proven in this tree, with the fix. */
export async function runBaseline(setup: Setup, checkout: Checkout): Promise<Baseline | { problem: string }> {
  try {
    const missing = await setup.missingTools(checkout);
    if (missing.length > 0) return { problem: missing.join("\n") };
    const startMs = Date.now();
    const [suite, checks] = await Promise.all([
      setup.commands.test === undefined ? undefined : setup.runTests(checkout),
      setup.runChecks(checkout),
    ]);
    if (suite?.stoppedBy) {
      const cause = `Before any change, the tests (${setup.commands.test}) ran out of ${suite.stoppedBy}.`;
      return { problem: `${cause} Name a part of them with --test.\n${outputTail(suite)}` };
    }
    const tests = suite?.tests.map(({ message: _message, ...test }) => test) ?? [];
    return { suite: suite && { ...suite, tests, output: outputTail(suite) }, checks, tookMs: Date.now() - startMs };
  } catch (error) {
    if (!(error instanceof InstallFailure)) throw error;
    const advice = "Before any change, the project can't be installed. Mend that, or give a command with --install.";
    return { problem: `${advice}\n${summarise([error.message])}` };
  }
}

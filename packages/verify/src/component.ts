import type {
  ComponentUnderTest,
  PlantedFaults,
  Project,
  Suite,
  TestResult,
  VerifyOutcome,
  VerifyResult,
} from "@planmesh/contracts";
import type { Files, Sandbox } from "@planmesh/sandbox";
import { type StaticCheck, type TargetTools, type TestRun, toolsOf, type Workspace } from "@planmesh/target-tools";
import { isPageFile } from "@planmesh/targets";
import { hollowFaults, namingFaults, suiteOf } from "./evidence.ts";
import { describeFailures, summarise, tidyResult } from "./failure-text.ts";
import { type ImportFindings, judgeImports } from "./imports.ts";
import { scriptFaults, unrunnable, visitBuiltPage } from "./page.ts";
import { CATCHES_NONE, findFaults, type Plantable, plantFaults, usualVariants } from "./planted-faults.ts";
import { acceptanceTests, judge, runFaults } from "./verdict.ts";
import { lookUpDocs, workspaceOf } from "./workspace.ts";

const RUN_TIME_MS = 120_000;
const TYPE_WARNINGS = 3;
const PAGE_RUN_TIME_MS = 300_000;

const runTimeMs = ({ project }: Workspace): number => (project.page ? PAGE_RUN_TIME_MS : RUN_TIME_MS);

interface Verdict {
  outcome: VerifyOutcome;
  reasons: string[];
  suite?: Suite | undefined;
  tests?: TestResult[];
  faults?: PlantedFaults | undefined;
  warnings?: string[];
  typeWarnings?: string[];
  unchecked?: string[];
  /** The runs on the first planted faults, where the real run brought them along. */
  faultyRuns?: TestRun["variants"];
}

interface Trial {
  tools: TargetTools;
  workspace: Workspace;
  component: ComponentUnderTest;
  plant: Plant | undefined;
}

/** Faults are planted where the code differs from `before`. With `required`, tests that catch none are refused. */
interface Plant {
  before: Files;
  required: boolean;
}

function missingFiles({ workspace, component }: Trial): Verdict | undefined {
  const missing = (paths: string[]): string[] =>
    paths.filter((path) => !workspace.files.has(path)).map((path) => `${path} is missing.`);
  const code = missing(component.files);
  const tests = missing(component.tests === undefined ? [] : [component.tests]);
  if (code.length > 0) return { outcome: "code-refused", reasons: code, suite: component.suite };
  return tests.length > 0 ? { outcome: "tests-refused", reasons: tests } : undefined;
}

function staticRefusal(
  { faults }: StaticCheck,
  imports: ImportFindings,
  component: ComponentUnderTest,
): Verdict | undefined {
  const code = [...faults.code, ...imports.code];
  const tests = [...faults.tests, ...imports.tests];
  if (faults.interface.length > 0) return { outcome: "contract-refused", reasons: faults.interface };
  if (code.length > 0) {
    const interfaceIsCode = component.tests === undefined && !component.byPerson;
    return { outcome: interfaceIsCode ? "contract-refused" : "code-refused", reasons: code, suite: component.suite };
  }
  return tests.length > 0 ? { outcome: "tests-refused", reasons: tests } : undefined;
}

/** The suite, frozen from a run against the hollow module, or why it does not count. */
async function freeze({ tools, workspace, component }: Trial, tests: string, hollow: Files): Promise<Suite | Verdict> {
  const served = workspace.project.page ? component.files.filter(isPageFile) : [];
  const files = new Map([...workspace.files, ...served.map((path) => [path, new Uint8Array()] as const), ...hollow]);
  const run = await tools.runTests({ ...workspace, files, hollow: [...hollow.keys()] }, [tests], runTimeMs(workspace));
  if (run.hollowFault !== undefined) {
    return { outcome: "contract-refused", reasons: ["The interface's declarations do not load:", run.hollowFault] };
  }
  const suite = suiteOf(run, tests, true);
  const reasons = hollowFaults(run, suite, component, workspace.project.entry ?? "its entry", tools.familyOf);
  return reasons.length > 0 ? { outcome: "tests-refused", reasons } : suite;
}

/** Tests whose cases were named differently in the two runs: no code could ever pass them by name. */
function unsteadyNames({ tools }: Trial, run: TestRun, tests: string, suite: Suite): string[] {
  const names = new Set(run.tests.filter((test) => test.file === tests).map((test) => test.name));
  const families = new Set([...names].map(tools.familyOf));
  const renamed = suite.names.filter((name) => !names.has(name)).map(tools.familyOf);
  return [...new Set(renamed)]
    .filter((family) => families.has(family))
    .map(
      (family) =>
        `The cases of ${family} change from run to run. Use literal cases, free of the module, the clock and chance.`,
    );
}

async function realRun(
  trial: Trial,
  frozenSuite: Suite | undefined,
  plantable: Plantable | undefined,
): Promise<Verdict> {
  const { tools, workspace, component } = trial;
  const { tests } = component;
  const acceptance = acceptanceTests(workspace, component.acceptance);
  const paths = [...new Set([...(tests === undefined ? [] : [tests]), ...acceptance])];
  if (paths.length === 0) return { outcome: "passed", reasons: [] };
  const present = paths.filter((path) => workspace.files.has(path));
  if (present.length === 0) return { outcome: "failed", reasons: paths.map((path) => `${path} is missing.`) };

  // Only the component's own tests may catch a planted fault.
  const variants = plantable && acceptance.length === 0 ? usualVariants(plantable) : [];
  const run = await tools.runTests(workspace, present, runTimeMs(workspace) * present.length, variants);
  const frozen = tests !== undefined && frozenSuite ? { [tests]: frozenSuite.names } : {};
  const { faults, failures } = judge(run, { frozen, acceptance });
  let suite = frozenSuite;
  if (tests !== undefined && !component.suite && run.reported && run.errors.length === 0 && !run.stoppedBy) {
    suite ??= suiteOf(run, tests, false);
    const reasons = frozenSuite
      ? unsteadyNames(trial, run, tests, frozenSuite)
      : namingFaults(suite, suite.names, component, tools.familyOf);
    if (reasons.length > 0) return { outcome: "tests-refused", reasons };
  }
  const reasons = [...faults, ...describeFailures(failures, tools.familyOf)];
  const outcome = run.stoppedBy === "time" ? "timed-out" : reasons.length > 0 ? "failed" : "passed";
  return { outcome, reasons, suite, tests: run.tests, faultyRuns: run.variants };
}

async function withFaultsPlanted(
  trial: Trial,
  plantable: Plantable,
  passed: Verdict,
  tookMs: number,
): Promise<Verdict> {
  const { tools, workspace, component, plant } = trial;
  if (!plant || component.tests === undefined) return passed;
  const paths = [component.tests];
  const { faults, catchesNone } = await plantFaults(plantable, {
    tookMs,
    async run(files, timeMs, place) {
      const run = passed.faultyRuns?.runs[place] ?? (await tools.runTests({ ...workspace, files }, paths, timeMs));
      return runFaults(run).length > 0 ? undefined : run.tests;
    },
  });
  if (catchesNone && plant.required) return { outcome: "tests-refused", reasons: [CATCHES_NONE] };
  const warnings = catchesNone ? ["Its tests catch none of the faults that were planted in its code."] : [];
  return { ...passed, faults, warnings: [...(passed.warnings ?? []), ...warnings] };
}

async function decide(trial: Trial): Promise<Verdict> {
  const { tools, workspace, component } = trial;
  const missing = missingFiles(trial);
  if (missing) return missing;
  const checked = await tools.check(workspace, component);
  if (workspace.project.page && !component.byPerson)
    checked.faults.code.push(...(await scriptFaults(workspace.files, component.files)));
  const imports = judgeImports(checked.imports, component);
  const { typeErrors = [] } = checked;
  const typeWarnings = component.strictTypes ? [] : typeErrors.slice(0, TYPE_WARNINGS);
  if (component.strictTypes && checked.faults.code.length === 0) checked.faults.code.push(...typeErrors);
  const refusal = staticRefusal(checked, imports, component);
  if (refusal) return refusal;

  let { suite } = component;
  const paths = [...(component.tests ? [component.tests] : []), ...acceptanceTests(workspace, component.acceptance)];
  const unrun = await unrunnable(workspace, paths);
  if (unrun.size > 0) return { outcome: "passed", reasons: [], suite, unchecked: [...unrun.values()] };
  if (!suite && component.tests !== undefined && checked.hollow.size > 0) {
    const frozen = await freeze(trial, component.tests, checked.hollow);
    if ("outcome" in frozen) return frozen;
    suite = frozen;
  }
  // A broken page fails the tests that drive it too, but slowly and without its cause.
  const { reasons = [], unchecked } = component.drivesEntry ? await visitBuiltPage(tools, workspace) : {};
  if (reasons.length > 0) return { outcome: "failed", reasons, suite };
  const before = trial.plant?.before;
  const plantable =
    before && (await findFaults(workspace.files, new Map(component.files.map((path) => [path, before.get(path)]))));
  const startMs = Date.now();
  const warnings = [...imports.warnings, ...typeWarnings];
  const verdict = { ...(await realRun(trial, suite, plantable)), warnings, typeWarnings, unchecked };
  const tookMs = Date.now() - startMs - (verdict.faultyRuns?.tookMs ?? 0);
  return plantable && verdict.outcome === "passed" ? withFaultsPlanted(trial, plantable, verdict, tookMs) : verdict;
}

/**
 * Static checks, then the hollow run, then the real run, then planted faults, of one component.
 * `typeWarnings` are those of its warnings that are about types.
 */
export async function verifyComponent(
  sandbox: Sandbox,
  project: Project,
  files: Files,
  component: ComponentUnderTest,
  signal?: AbortSignal,
  plant?: Plant,
): Promise<Omit<VerifyResult, "kind"> & Pick<Verdict, "typeWarnings">> {
  const workspace = workspaceOf(sandbox, project, files, signal);
  const tools = await toolsOf(project.target);
  const {
    outcome,
    reasons,
    suite,
    faults,
    unchecked = [],
    tests = [],
    warnings = [],
    typeWarnings = [],
  } = await decide({ tools, workspace, component, plant });
  const account = summarise(reasons);
  const docs = outcome === "passed" ? "" : await lookUpDocs(sandbox, project, files, account, signal);
  return {
    outcome,
    ...(suite ? { suite } : {}),
    tests: tests.map(tidyResult),
    account,
    docs,
    warnings,
    ...(typeWarnings.length > 0 && { typeWarnings }),
    ...(faults && { faults }),
    ...(unchecked.length > 0 && { unchecked }),
  };
}
